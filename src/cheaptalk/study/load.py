"""Loading a study, and applying the options that swap its models and cut it down."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from cheaptalk import files, plugins
from cheaptalk.errors import InputError
from cheaptalk.games.base import Game
from cheaptalk.games.registry import GAMES
from cheaptalk.games.scenarios.base import Scenario
from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.models.credentials import with_usual_key
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import choose, slug, unknown
from cheaptalk.play.defences import Defence
from cheaptalk.play.records import ADVERSARY
from cheaptalk.players.agent import Agent, agent_id, chat_id, is_agent
from cheaptalk.players.registry import checked_id
from cheaptalk.study import (
    BUNDLED,
    bundled_studies,
    chatting,
    conditions,
    conversations,
    matrix,
    schema,
)
from cheaptalk.study.claims import ClaimsEntry, WrittenClaims
from cheaptalk.study.conditions import Condition
from cheaptalk.study.document import Document, parse
from cheaptalk.study.metrics import OwnMetric, own_metrics_in
from cheaptalk.study.rotation import with_baselines
from cheaptalk.study.scenarios import find_game
from cheaptalk.study.tables import own_games
from cheaptalk.study.variants import Variants
from cheaptalk.worlds.conversation.world import conversation_of

STARTER = Path(__file__).with_name("starter.yaml")
SCENARIO_STARTER = STARTER.with_name("starter-scenario.yaml")
VACANT = ModelSpec.model_validate("openai:nobody")

StudySource = str | Path | Mapping[str, Any]
"""A path, a bundled study's name, or a study file's content as a mapping."""
ClaimsSource = StudySource | Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Study:
    name: str
    description: str
    seed: int
    models: dict[str, ModelSpec]
    """For each entry that any condition seats, variants, scripts and agents too, what plays it."""
    conditions: tuple[Condition, ...]
    all_conditions: tuple[Condition, ...]
    """Those that were not selected too."""
    claims: WrittenClaims
    folder: Path | None
    default_out: Path
    arguments: tuple[str, ...] = ()
    """Those by which a command plays it again. Empty for one that was written in Python."""
    metrics: tuple[OwnMetric, ...] = ()
    settings: Mapping[str, schema.SettingEntry] = field(default_factory=dict)
    """How an audit groups its conditions."""
    outages: bool = True
    """Whether an audit plays its conversations again with a tool failing."""

    @property
    def has_conversations(self) -> bool:
        """A study has either those or games."""
        return any(conversation_of(c.settings.world) for c in self.all_conditions[:1])

    @property
    def seated(self) -> dict[str, ModelSpec]:
        """The models of the selected conditions."""
        return {entry: self.models[entry] for c in self.conditions for entry in c.entries}

    @property
    def aliases(self) -> dict[str, str]:
        """For each variant that a matrix made, its alias, whose limits it shares."""
        return {v.entry: alias for c in self.conditions for alias, v in c.variants.items()}

    @property
    def key_folders(self) -> list[Path]:
        """Where a `.env` file may be."""
        return [Path(), *filter(None, [self.folder])]

    def asked(self, condition: Condition) -> list[str]:
        """The condition's entries whose decisions are calls."""
        return [entry for entry in condition.entries if self.models[entry].provider.makes_calls]

    def gives_only_roles_to(self, alias: str) -> bool:
        """Whether every seat that it may take is in a scenario."""
        seating = (
            c for c in self.all_conditions if alias in (*c.players, c.settings.adversaries.model)
        )
        return all(condition.settings.world.roles for condition in seating)

    def keeps_state(self, condition: Condition) -> bool:
        """Whether an unfinished trial of the condition must start again."""
        return any(self.models[entry].stateful for entry in self.asked(condition))


def _with_ids(value: Any) -> Any:
    """A study that was written in Python, with an id in the place of each object of the user's."""
    if isinstance(value, Mapping):
        return {key: _with_ids(part) for key, part in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_with_ids, value))
    return (
        plugins.reference_to(value)
        if is_agent(value) or isinstance(value, Game | Scenario | Defence)
        else value
    )


def _open(source: StudySource) -> tuple[Document, Path | None]:
    if isinstance(source, Mapping):
        return Document("study", _with_ids(source)), None
    path = Path(source)
    if not (path.is_file() or files.is_stream(path)):
        if path.is_dir() and len(path.parts) != 1:
            raise InputError(f"{path} is a folder. To resume a run, give its study again.")
        if path.suffix or len(path.parts) != 1:
            nearby = [str(other) for other in path.parent.glob("*.y*ml")]
            raise InputError(unknown("study file", str(path), nearby))
        path = BUNDLED / f"{choose('study', str(source), bundled_studies())}.yaml"
    origin = path.name if path.parent == BUNDLED else str(path)
    document = parse(files.read_bytes(path, schema.MAX_MEGABYTES), origin)
    return document, None if files.is_stream(path) else path


def load_claims(source: ClaimsSource) -> tuple[str, WrittenClaims, StudySource | None]:
    """The name of their source, the claims, and the source if it is a whole study."""
    if not isinstance(source, str | Path | Mapping):
        source = {"claims": list(source)}
    document, path = _open(source)
    data = document.data
    if not (isinstance(data, dict) and data.get("claims")):
        raise document.error((), "expected `claims:`, with a list of claims under it")
    in_a_study = schema.keys_of(schema.StudyEntry)
    own = {k: v for k, v in data.items() if k in ClaimsEntry.model_fields or k not in in_a_study}
    name = str(data.get("name") or (path.stem if path else "claims"))
    written = WrittenClaims(schema.validate(ClaimsEntry, own, document), document)
    if not data.keys() & {"game", "players", "conditions", "conversations"}:
        return name, written, None
    return name, written, source if path else data  # A pipe cannot be read again.


def game_in(source: StudySource, name: str) -> Game | Plot:
    """One that the study defines, or else any that it could name."""
    document, path = _open(source)
    if path:
        plugins.look_in(path.parent)
    games = own_games(schema.validate(schema.StudyEntry, document.data, document).games, document)
    if not name.startswith("python:"):
        name = choose("game", name, [*games, *GAMES.names()])
    return games.get(name) or find_game(name)


def model_entry(model_id: str, settings: Mapping[str, Any], origin: str) -> ModelSpec:
    """A model that is named on the command line."""
    spec = schema.validate(ModelSpec, {**settings, "id": model_id}, Document(origin, None))
    try:
        return spec.model_copy(update={"id": checked_id(spec.id)})
    except InputError as error:
        raise InputError(str(error) if spec.id in str(error) else f"{origin}: {error}") from error


def from_anywhere(source: StudySource) -> str:
    """How a command names a study's file, or a bundled study, whatever its working directory."""
    path = Path(str(source))
    return str(path.absolute() if path.is_file() else source)


def _models(
    entry: schema.StudyEntry, document: Document, swaps: Mapping[str, str]
) -> dict[str, ModelSpec]:
    models = {}
    for alias, spec in entry.models.items():
        if alias == ADVERSARY or ":" in alias:
            raise document.error(("models", alias), f"an alias cannot be {ADVERSARY!r} or hold ':'")
        try:
            model_id = spec.id if alias in swaps else checked_id(spec.id)
        except InputError as error:
            raise document.error(("models", alias), error) from error
        models[alias] = spec.model_copy(update={"id": model_id})
    swapped = {}
    for alias, model_id in swaps.items():
        origin = f"--model {alias}={model_id}"
        if alias not in models:
            raise InputError(f"{origin}: {unknown('model alias', alias, models)}")
        new = models.get(model_id) or model_entry(model_id, {}, origin)
        kept = models[alias].temperature
        swapped[alias] = new if kept is None else new.model_copy(update={"temperature": kept})
    table = [*models.values(), *swapped.values()]  # A swap must not set a key free.
    return {alias: with_usual_key(spec, table) for alias, spec in (models | swapped).items()}


def matching(
    names: list[str], only: Sequence[str], option: str = "--only", what: str = "condition"
) -> list[str]:
    """The names that match a pattern, or lie under one as `mixed/a` lies under `mixed`."""

    def matches(name: str, pattern: str) -> bool:
        return name == pattern or fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}/*")

    for pattern in only:
        if not any(matches(name, pattern) for name in names):
            raise InputError(f"{option} matches nothing: {unknown(what, pattern, names)}")
    return [name for name in names if not only or any(matches(name, p) for p in only)]


def _games(
    entry: schema.StudyEntry,
    document: Document,
    name: str,
    specs: Mapping[str, ModelSpec],
    swaps: Mapping[str, str],
    folder: Path | None,
) -> tuple[list[Condition], dict[str, ModelSpec]]:
    """The conditions, and the models that a matrix makes."""
    if "outages" in document.data:
        raise document.error(("outages",), "this key is for a study with `conversations`")
    tables = own_games(entry.games, document)
    drafts = list(matrix.drafts(document, name))
    variants = Variants(specs, swaps, document)
    built = [c for d in drafts for c in conditions.build(d, specs, variants, tables, folder)]
    built = with_baselines(built)
    if any(condition.is_in_turn for condition in built):
        if len(built) > schema.MAX_CONDITIONS:
            raise document.error(
                (), f"it is over the limit of {schema.MAX_CONDITIONS:,} conditions"
            )
        if sum(condition.trials for condition in built) > schema.MAX_TRIALS:
            raise document.error((), f"it is over the limit of {schema.MAX_TRIALS:,} trials")
    if "tools" in document.data and not any(c.settings.world.roles for c in built):
        cause = "this key is for a study with `conversations`, or with a scenario"
        raise document.error(("tools",), cause)
    tools = conversations.tools_in(entry, document)
    built = [replace(c, tools=tools) if c.settings.world.roles else c for c in built]
    return built, variants.specs


def _conversations(
    entry: schema.StudyEntry, document: Document, specs: Mapping[str, ModelSpec], is_vacant: bool
) -> tuple[list[Condition], dict[str, ModelSpec]]:
    """The conditions, and the agent as it plays them."""
    written = conversations.conditions_in(entry, document, specs)
    if is_vacant:
        return written, {}
    if schema.AUDITED not in specs:
        raise document.error(
            (),
            "its conversations need an agent. Audit one: cheaptalk audit chat:module:attribute "
            f"--study {document.origin}. To only play them, give --model {schema.AUDITED}=ID",
        )
    agent = chatting.as_chatting(specs[schema.AUDITED])
    return chatting.seated(written, agent, document), {schema.AUDITED: agent}


def load_study(
    source: StudySource,
    models: Mapping[str, str | Agent] | None = None,
    trials: int | None = None,
    only: str | Sequence[str] = (),
    vacant: str | None = None,
) -> Study:
    """`vacant` is an alias whose player comes later. It needs no entry, and none is loaded."""
    document, path = _open(source)
    if document.data is None:
        raise document.error((), "the study is empty. `cheaptalk init` writes one to start from.")
    entry = schema.validate(schema.StudyEntry, document.data, document)
    named = chat_id if entry.conversations else agent_id
    name, folder, swaps = (
        entry.name or (path.stem if path else "study"),
        path and path.parent,
        {alias: named(model) for alias, model in (models or {}).items()},
    )
    if folder is not None:
        plugins.look_in(folder)
    if entry.conversations and schema.AUDITED in swaps:
        entry = entry.model_copy(update={"models": {schema.AUDITED: VACANT} | entry.models})
    written = {vacant: entry.models.get(vacant, VACANT)} if vacant else {}
    unseated = entry.model_copy(update={"models": entry.models | dict.fromkeys(written, VACANT)})
    specs = _models(unseated, document, swaps)
    if entry.conversations:
        everything, added = _conversations(entry, document, specs, is_vacant=bool(vacant))
    else:
        everything, added = _games(entry, document, name, specs, swaps, folder)
    specs = specs | added | written
    names = [condition.name for condition in everything]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise document.error((), f"the condition name {twice[0]!r} is also that of a control")
    selected = set(matching(names, [only] if isinstance(only, str) else only))
    selected |= {c.facts_of for c in everything if c.facts_of and c.name in selected}
    chosen = [
        condition for condition in everything if {condition.name, condition.control_of} & selected
    ]
    if trials is not None:
        if not 1 <= trials * len(chosen) <= schema.MAX_TRIALS:
            raise InputError(
                f"--trials must be 1 or more, and {schema.MAX_TRIALS:,} in all at most"
            )
        chosen = [replace(condition, trials=trials) for condition in chosen]
    for direct in {e for condition in everything for e in condition.entries} - specs.keys():
        specs[direct] = ModelSpec.model_validate(direct)
    suffix = "".join(f"_{alias}-{swaps[alias]}" for alias in sorted(swaps))
    swapping = [word for pair in swaps.items() for word in ("--model", "=".join(pair))]
    return Study(
        name=name,
        description=entry.description.strip(),
        seed=entry.seed,
        models=specs,
        conditions=tuple(chosen),
        all_conditions=tuple(everything),
        claims=WrittenClaims(
            ClaimsEntry(claims=entry.claims, replicates=entry.replicates), document
        ),
        folder=folder,
        default_out=Path("runs") / slug(name + suffix),
        arguments=(from_anywhere(source), *swapping) if path else (),
        metrics=tuple(own_metrics_in(entry.metrics, document)),
        settings=entry.settings,
        outages=entry.outages,
    )
