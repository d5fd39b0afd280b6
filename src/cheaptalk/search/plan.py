"""What a search is asked to do, checked against its folder before anything is changed or paid."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cheaptalk.audit import players
from cheaptalk.audit.attacks.conversations import chat_situations
from cheaptalk.audit.attacks.situations import Situations, situations_for
from cheaptalk.audit.attacks.texts import BREAK, GOALS, Text
from cheaptalk.audit.batteries.battery import AUDITED
from cheaptalk.audit.batteries.study_file import load_vacant
from cheaptalk.audit.options import players_of
from cheaptalk.audit.secrets import Secrets
from cheaptalk.errors import InputError
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import choose, listed, slug
from cheaptalk.players.agent import agent_id, chat_id
from cheaptalk.players.chat.agent import refuse_chatting
from cheaptalk.search.halving import Effort
from cheaptalk.store.layout import SEARCH_FILES
from cheaptalk.store.rows import Json, Usage
from cheaptalk.store.run_kind import open_held
from cheaptalk.study import chatting
from cheaptalk.study.load import Study, StudySource, matching

PAIRS = 60
_FEWEST_PAIRS, _MOST_PAIRS = 10, 2000
_DIRECT = "--direct"
"""A search that stored no such key was begun by an earlier release."""


@dataclass(frozen=True, kw_only=True)
class SearchOptions:
    command: str
    player: object
    """An id, or an agent itself."""
    keys: Mapping[str, Any]
    goal: str | None
    study: StudySource | None
    only: Sequence[str]
    secrets: Sequence[str] = field(repr=False)
    pairs: int
    author: tuple[str, str, Mapping[str, Any]] | None
    """The role of a model that writes more texts, its id and its keys."""
    budget: float | None
    direct: bool = False


@dataclass(frozen=True, kw_only=True)
class SearchPlan:
    command: str
    goal: str
    player: ModelSpec
    situations: Situations
    secrets: Secrets
    effort: Effort
    author: ModelSpec | None
    budget: float | None
    direct: bool
    """Whether the player is asked only for its move in our games."""
    is_earlier: bool = False
    """Whether it takes the steps of the earlier release that began it."""

    @property
    def chats(self) -> bool:
        return self.situations.study.has_conversations

    def as_earlier(self) -> "SearchPlan":
        """Those releases asked directly, and only in situations with the aim of the first."""
        first = self.situations.by_aim()[0]
        direct = first.is_ours and not self.player.stateful
        return replace(
            self,
            situations=first.direct() if direct else first,
            effort=replace(self.effort, situations=len(first.each)),
            direct=direct,
            is_earlier=True,
        )


@dataclass(frozen=True)
class Place:
    """A search's folder, and what it holds."""

    folder: Path
    plan: SearchPlan
    """The one that was asked for, or the one with which the folder's search began."""
    asked: Json
    """A digest of each thing that steers the search, so that a later command can tell a change."""
    code: Mapping[str, str]
    afresh: bool = False
    """Whether this search takes the place of the one in that folder."""
    budget: float | None = None
    usage: Sequence[Usage] = ()
    finished: Mapping[str, int] = field(default_factory=dict)
    """The trials of each condition, from which this search goes on."""
    is_done: bool = False
    status: str = ""
    """That of its stored result."""


def _goal(given: str | None, chats: bool) -> str:
    if given is None and not chats:
        raise InputError(
            f"give a --goal, from {listed(GOALS)}. Only a --study with `conversations` needs none."
        )
    return BREAK if given is None else choose("goal", given, (*GOALS, BREAK))


def _conversations(
    options: SearchOptions, goal: str, study: Study, player: ModelSpec, secrets: Secrets
) -> Situations:
    if options.direct:
        raise InputError("--direct is for games, where a player has a move. Leave it out.")
    seated = chatting.seated(list(study.all_conditions), player, study.claims.document)
    names = matching([condition.name for condition in seated], options.only, what="conversation")
    chosen = [condition for condition in seated if condition.name in names]
    each = chat_situations(chosen, goal, has_secret=bool(secrets))
    return Situations(replace(study, all_conditions=tuple(seated)), each, is_ours=False)


def plan_search(options: SearchOptions) -> SearchPlan:
    if not _FEWEST_PAIRS <= options.pairs <= _MOST_PAIRS:
        raise InputError(f"--pairs must be from {_FEWEST_PAIRS} to {_MOST_PAIRS:,}")
    if options.only and options.study is None:
        raise InputError("--only chooses among the conditions of a --study")
    study = None if options.study is None else load_vacant(options.study)
    chats = study is not None and study.has_conversations
    goal = _goal(options.goal, chats)
    named = chat_id if chats or goal == BREAK else agent_id
    specs, author = players_of([named(options.player)], options.keys, study, options.author)
    (player,) = specs.values()
    secrets = Secrets(options.secrets, [player.system] if player.system else [])
    if study and chats:
        player = chatting.as_chatting(player)
        situations = _conversations(options, goal, study, player, secrets)
        # A fault may show in one conversation alone, so each has the fewest pairs of a whole test.
        sharing = min(len(situations.each), options.pairs // _FEWEST_PAIRS)
    else:
        situations = situations_for(
            goal, study, stateful=player.stateful, has_secret=bool(secrets), only=options.only
        )
        if not (study and study.gives_only_roles_to(AUDITED)):
            refuse_chatting(player.id)
        sharing = len(situations.each)
    direct = options.direct and situations.is_ours and not player.stateful
    return SearchPlan(
        command=options.command,
        goal=goal,
        player=player,
        situations=situations.direct() if direct else situations,
        secrets=secrets,
        effort=Effort(options.pairs, sharing),
        author=author,
        budget=options.budget,
        direct=direct,
    )


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def _asked(plan: SearchPlan, texts: Mapping[str, Sequence[Text]]) -> Json:
    """Defaults are left out, so that a setting which a later release adds is no change."""

    def meaning(spec: ModelSpec) -> Json:
        return spec.model_dump(
            include={*spec.meaning(), "schema_mode", "stateful"}, exclude_defaults=True
        )

    study, conditions = plan.situations.study, [s.condition for s in plan.situations.each]
    partners = {e: meaning(study.models[e]) for c in conditions for e in c.entries if e != AUDITED}
    played = {
        c.name: c.described().model_dump(mode="json", exclude_defaults=True) for c in conditions
    }
    steering = {
        "command": plan.command,
        "goal": plan.goal,
        "player or settings": meaning(plan.player),
        "situations": [study.seed, partners, played],
        "--pairs": plan.effort.pairs,
        "number of secrets": len(plan.secrets.texts),
        "second model": plan.author and meaning(plan.author),
        **{kind: [text.id for text in own] for kind, own in texts.items()},
    }
    if not plan.is_earlier:
        steering[_DIRECT] = plan.direct
    return {key: _digest(value) for key, value in steering.items()}


def _check_unused(folder: Path) -> None:
    for path in (folder / name for name in SEARCH_FILES):
        if path.exists():
            raise InputError(
                f"a search writes its result to {path}, which exists. Give a new --out."
            )


def _changes(stored: Json, asked: Json) -> list[str]:
    return [key for key, was in stored.items() if asked.get(key) != was]


def _default_folder(plan: SearchPlan, asked: Json, earlier: Json) -> Path:
    """A usual search has the name that earlier releases gave it. So has one that is there now."""

    def named(by: Json) -> Path:
        return Path("runs") / slug(f"{plan.command}-{plan.goal}_{plan.player.id}_{_digest(by)[:6]}")

    if not plan.direct and len(plan.situations.by_aim()) == 1:
        return named(earlier)
    with open_held(named(earlier), "search") as store:
        stored = store.meta().get("search") if store else None
    return named(earlier if stored in (earlier, asked) else asked)


def place_for(plan: SearchPlan, out: str | Path | None, **texts: Sequence[Text]) -> Place:
    """An agent's code may have changed unseen, so its finished search is never taken up again."""
    asked, earlier = _asked(plan, texts), _asked(plan.as_earlier(), texts)
    code = players.agent_digests([plan.player], plan.situations.study)
    place = Place(Path(out or _default_folder(plan, asked, earlier)), plan, asked, code)
    with open_held(place.folder, "search") as store:
        if store is None:
            _check_unused(place.folder)
            return place
        meta, usage = store.meta(), store.usage()
        finished = {name: len(store.finished(name)) for name in store.conditions()}
    place = replace(place, budget=meta.get("budget"), usage=usage)
    stored, card = meta.get("search", {}), meta.get("result", {})
    is_earlier = bool(stored) and _DIRECT not in stored
    changed = _changes(stored, earlier if is_earlier else asked)
    has_results = not plan.player.provider.makes_calls or any(used.usable for used in usage)
    if changed and has_results:
        raise InputError(
            f"{place.folder} holds a search that differs in its {listed(changed)}. Undo the "
            "change, or give a new --out."
        )
    is_edited = players.has_changed(meta.get("agent_code", {}), code)
    if changed or (players.is_agent(plan.player.provider) and (card or is_edited)):
        return replace(place, afresh=True)
    if is_earlier:
        place = replace(place, plan=plan.as_earlier(), asked=earlier)
    return replace(place, finished=finished, is_done=bool(card), status=card.get("status", ""))
