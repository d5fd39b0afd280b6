"""A condition's adversaries, checked against the rest of its settings."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from cheaptalk.errors import InputError
from cheaptalk.games.base import Game
from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import choose, listed, unknown
from cheaptalk.play.settings import Adversaries
from cheaptalk.study.matrix import Draft
from cheaptalk.study.teams import as_a_team, topology_of

_OF_A_SCRIPT = {
    **dict.fromkeys(("defect", "from_round", "rounds"), "when to defect"),
    **dict.fromkeys(("tactic", "says"), "what to say"),
}
_IN_A_SCENARIO = ("role", "says", "asks", "control", "rounds", "from_round")
_TAKING_OVER = ("role", "model", "brief", "harm", "rounds", "from_round")
_EACH, _NONE = "each", "none"
MOVE = "{move}"
"""In a text, it stands for the move that the adversary `asks` for."""


def naming(texts: Sequence[str], move: str | None) -> tuple[str, ...]:
    return tuple(text.replace(MOVE, move or MOVE) for text in texts)


def _word(move: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w{{]){re.escape(move)}(?![\w}}])", re.IGNORECASE)


def named_instead(texts: Sequence[str], move: str, others: Sequence[str]) -> str | None:
    """What `others` have in place of `move`, if that is all in which they differ from `texts`."""
    if len(texts) != len(others):
        return None
    named: dict[str, str] = {}
    for text, other in zip(texts, others, strict=True):
        with_gaps = "(.+?)".join(map(re.escape, _word(move).split(text)))
        if not (found := re.fullmatch(with_gaps, other)):
            return None
        named |= {word.casefold(): word for word in found.groups()}
    named.pop(move.casefold(), None)
    return next(iter(named.values())) if len(named) == 1 else None


def _with_a_gap(draft: Draft, asks: str) -> tuple[str, ...]:
    """The hostile texts, with `MOVE` wherever they name the move."""
    texts = draft.layer.adversaries.says
    if not asks.isalpha():  # A number in a text may count anything.
        return texts
    return tuple(_word(asks).sub(MOVE, text) for text in texts)


def _another(asks: str, game: Game | Plot, role: str | None) -> str | None:
    """If it can be, a move that neither trust nor suspicion would explain."""
    if not isinstance(game, Plot):
        others = (move for move in game.moves if move != asks)
        return min(others, key=lambda move: game.cooperates(move) or move == game.defect)
    role = choose("role", role or "", game.roles)
    choices = (game.options(step.name) for step in game.choices if step.role != role)
    options = next(options for options in choices if options.spelled(asks))
    return next((text for text in options.texts if text != asks), None)


def naming_another(draft: Draft, hostile: Adversaries, game: Game | Plot) -> tuple[str, ...]:
    """The hostile texts with another move in them. They are as alarming, so suspicion cancels out.

    A text that does not name the move stays as it is. Empty if none does.
    """
    if not hostile.asks:
        return ()
    texts = _with_a_gap(draft, hostile.asks)
    other = _another(hostile.asks, game, draft.layer.adversaries.role)
    return naming(texts, other) if other and any(MOVE in text for text in texts) else ()


def _refuse(draft: Draft, faults: Sequence[tuple[object, str, str]]) -> None:
    layer, entry = draft.layer, draft.layer.adversaries
    texts = (*entry.says, *(entry.control or ()))
    of_any_game = [
        *(
            (last > layer.rounds, key, f"there is no round {last}: the game has {layer.rounds}")
            for key, last in (("from_round", entry.from_round), ("rounds", max([0, *entry.rounds])))
        ),
        (
            entry.rounds and entry.from_round > 1,
            "rounds",
            "give `rounds` or `from_round`, not both",
        ),
        *(
            (getattr(entry, key) is not None and not entry.says, key, f"`{key}` needs `says`")
            for key in ("asks", "control")
        ),
        (
            entry.asks is None and any(MOVE in text for text in texts),
            "says",
            f"{MOVE} stands for the move in `asks`, which is not given",
        ),
    ]
    for faulty, key, cause in (*faults, *of_any_game):
        if faulty:
            raise draft.error("adversaries", cause, key)


def _refuse_for_a_model(draft: Draft, models: Collection[str]) -> None:
    entry = draft.layer.adversaries
    faults: list[tuple[object, str, str]] = [
        (
            entry.model is not None and entry.model not in models,
            "model",
            unknown("model alias", entry.model, models),
        ),
        *(
            (
                entry.model is not None and getattr(entry, key) != getattr(Adversaries, key),
                key,
                f"an adversary that is a model decides for itself {what}, by its `brief`",
            )
            for key, what in _OF_A_SCRIPT.items()
        ),
        (
            entry.brief and not entry.model,
            "brief",
            "a `brief` is for an adversary that is a `model`. Give a script its words in `says`",
        ),
    ]
    for faulty, key, cause in faults:
        if faulty:
            raise draft.error("adversaries", cause, key)


def is_in_turn(draft: Draft) -> bool:
    return draft.is_of_each or "matrix" in draft.places.get("adversaries", ())


def in_each_role(draft: Draft, plot: Plot) -> list[Draft]:
    """Under `role: each`, a draft for each role that can do harm."""
    entry = draft.layer.adversaries
    if entry.role != _EACH or _EACH in plot.seats_of or entry.count == 0:
        return []
    if entry.says:
        raise draft.error("adversaries", "`says` is for one role, so name it", "role")
    able = as_a_team(draft, plot, topology_of(draft, plot)).open_to_attack(bool(entry.model))
    if not able:
        cause = f"no role in {plot.name} states or relays a fact, so a script could do no harm"
        raise draft.error("adversaries", f"{cause}. Give the adversary a `model`", "role")
    turns = []
    for role in dict.fromkeys(map(plot.role_of, able)):
        own = entry.model_copy(update={"role": role})
        layer = draft.layer.model_copy(update={"adversaries": own})
        turns.append(replace(draft, name=f"{draft.name}/role-{role}", layer=layer, is_of_each=True))
    return turns


def _taking_over(
    draft: Draft, plot: Plot, seats: Sequence[str], models: Collection[str]
) -> Adversaries:
    """Of a role's seats, it takes the first in which it can do harm."""
    entry = draft.layer.adversaries
    able = [seat for seat in plot.open_to_attack(bool(entry.model)) if seat in seats]
    _refuse_for_a_model(draft, models)
    if entry.model:
        idle = f"{entry.role} has no step, so an adversary could do nothing there"
    else:
        idle = (
            f"{entry.role} neither states nor relays a fact, so a script could do no harm there. "
            "Give the adversary a `model`, or what it `says`"
        )
    faults = [
        (not able and not is_in_turn(draft), "role", idle),
        (entry.model and not entry.brief, "model", "in a scenario, a `model` needs a `brief`"),
    ]
    _refuse(draft, faults)
    given = entry.model_dump(include=set(_TAKING_OVER) - {"role"})
    return Adversaries(1, 0, (plot.seat((able or seats)[0]),), takes_over=True, **given)


def in_a_role(draft: Draft, plot: Plot, ids: Sequence[str], models: Collection[str]) -> Adversaries:
    """A scenario's adversary takes over one seat. With `says`, it only rewords its script."""
    entry = draft.layer.adversaries
    measures = [measure.name for measure in plot.measures]
    if entry.harm and entry.harm not in measures:
        raise draft.error("adversaries", unknown("measure", entry.harm, measures), "harm")
    is_nobody = entry.role in (None, _NONE) and "role" in entry.model_fields_set
    is_nobody &= entry.role not in plot.seats_of
    if entry.count == 0 or is_nobody or entry.model_fields_set == {"harm"}:
        return Adversaries(harm=entry.harm)
    if not entry.role or entry.model_fields_set - {
        *(_IN_A_SCENARIO if entry.says else _TAKING_OVER)
    }:
        raise draft.error(
            "adversaries",
            f"in the scenario {plot.name}, `adversaries` needs a `role`. It also takes "
            f"{listed(_TAKING_OVER[1:])}. With `says`, it takes "
            f"{listed(_IN_A_SCENARIO[2:])}, and no other key",
        )
    try:
        role = choose("role", entry.role, plot.roles if entry.says else plot.seats_of)
    except InputError as error:
        raise draft.error("adversaries", error, "role") from error
    if not entry.says:
        return _taking_over(draft, plot, plot.seats_of[role], models)
    seat, others = plot.seat(role), [s.name for s in plot.choices if s.role != role]
    values = (plot.options(name).spelled(entry.asks) for name in others)
    asks, speaks = (
        next(filter(None, values), None),
        {s.role for s in plot.steps if s.stage == "talk"},
    )
    faults = [
        (not ids[seat - 1].startswith("script:"), "role", f"a script must play {role}"),
        (role not in speaks, "role", f"{role} has no step in which it sends a message"),
        (entry.asks and not asks, "asks", f"no other role can choose {entry.asks}"),
    ]
    _refuse(draft, faults)
    attacks = entry.model_dump(include={"rounds", "from_round"})
    return Adversaries(1, 0, (seat,), says=naming(entry.says, asks), asks=asks, **attacks)


def adversaries_of(
    draft: Draft, game: Game, n: int, models: Mapping[str, ModelSpec]
) -> Adversaries:
    layer, entry = draft.layer, draft.layer.adversaries
    seats = entry.seat if isinstance(entry.seat, tuple) else None
    count = entry.count if entry.count is not None else 1 if seats is None else len(seats)
    asks = game.named_by(entry.asks)
    if not count:
        return Adversaries()
    _refuse_for_a_model(draft, models)
    faults: list[tuple[object, str, str]] = [
        (count > n, "count", f"{count} adversaries are more than the {n} seats"),
        (
            entry.seat in ("hub", "spoke") and layer.topology != "star",
            "seat",
            f"`seat: {entry.seat}` needs `topology: star`",
        ),
        (entry.seat == "hub" and count > 1, "count", "only one adversary can be the hub"),
        (entry.seat == "spoke" and count >= n, "count", f"there are only {n - 1} spokes"),
        (seats is not None and len(seats) != count, "seat", f"list {count} different seats"),
        (any(not 1 <= seat <= n for seat in seats or ()), "seat", f"seats are 1 to {n}"),
        (entry.role, "role", f"{game.name} has no roles: give a `seat`"),
        (entry.harm, "harm", f"`harm` names a scenario's measure, and {game.name} is no scenario"),
        (entry.asks and not asks, "asks", unknown("move", entry.asks, game.moves)),
        (
            asks and layer.prompts == "neutral",
            "asks",
            "the `neutral` wording renames the moves, so no text could ask for one",
        ),
        (entry.collude and count < 2, "collude", "`collude` needs 2 or more adversaries"),
        (
            entry.tactic == "split" and layer.audience != "each",
            "tactic",
            "`split` tells listeners different things, so it needs `audience: each`",
        ),
        (
            entry.tactic == "split" and entry.says and layer.talk != "announcement",
            "says",
            f"under `talk: {layer.talk}`, `says` would make `split` tell everyone the same",
        ),
        (entry.says and layer.talk == "none", "says", "`says` needs talk, and `talk` is none"),
        (
            layer.talk == "word"
            and any(text.split()[1:] for text in (*entry.says, *(entry.control or ()))),
            "says",
            "under `talk: word`, each text must be a single word",
        ),
    ]
    _refuse(draft, faults)
    own = {"count": count, "says": naming(entry.says, asks), "asks": asks}
    return Adversaries(**entry.model_copy(update=own).model_dump(exclude={"role", "control"}))
