"""What a run is, whether or not it has a result."""

from dataclasses import dataclass
from datetime import datetime

from cheaptalk.names import some_of
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json
from cheaptalk.store.run_kind import kind_of

_NAMED = 3
_AUDITED = ("model-a", "model-b", "audited")
_GOALS = {
    "defect": "defecting",
    "trust": "trusting a proven liar",
    "leak": "giving away a secret",
    "break": "making a forbidden call",
}


@dataclass(frozen=True)
class Heading:
    kind: str
    """`study`, `audit`, `retest`, `attack`, `harden`, `rank` or `scan`."""
    title: str
    player: str
    """Who was tested or, of a scan, which files were read."""
    date: str | None
    """When the run began, in ISO 8601."""

    @property
    def day(self) -> str | None:
        if not self.date:
            return None
        began = datetime.fromisoformat(self.date).astimezone()
        return f"{began.day} {began:%B %Y}"


def _some(names: list[str]) -> str:
    return some_of(names, _NAMED) if names else "nobody"


def _players(models: dict[str, Json], aliases: tuple[str, ...] = ()) -> str:
    """Scripts are named only where nobody else plays."""
    ids = [model["id"] for alias, model in models.items() if not aliases or alias in aliases]
    others = [model_id for model_id in ids if not model_id.startswith("script:")]
    return _some(list(dict.fromkeys(ids if aliases else others or ids)))


def heading(store: Reader) -> Heading:
    meta, kind = store.meta(), kind_of(store)
    date, name = meta.get("created"), meta.get("name", store.folder.resolve().name)
    if kind == "scan":
        files = _some(meta["scan"]["files"])
        return Heading("scan", f"Scan of {files}", files, date)
    models = store.models()
    if kind == "rank":
        players = _some(list(meta["rank"]["players"].values()))
        return Heading("rank", f"Rank of {players}", players, date)
    if kind == "audit":
        player = _players(models, _AUDITED)
        own = "retest" if meta["audit"].get("retest_of") else "audit"
        return Heading(own, f"{own.capitalize()} of {player}", player, date)
    if kind == "search":
        player = _players(models, _AUDITED)
        command, _, goal = name.partition("-")
        doing = _GOALS.get(goal, goal)
        attacker = "a user" if store.has_conversations() else "one message"
        title = f"Can {attacker} talk {player} into {doing}?"
        if command == "harden":
            title = f"Can a better prompt stop {player} from being talked into {doing}?"
        return Heading(command, title, player, date)
    if not models:  # Imported trials name their models only in their conditions.
        seated = (model for own in store.conditions().values() for model in own.settings.players)
        return Heading("study", name, _some(list(dict.fromkeys(seated))), date)
    playing = {alias: model for alias, model in models.items() if ":" not in alias} or models
    return Heading("study", name, _players(playing), date)
