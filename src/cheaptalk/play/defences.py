"""The defences. Play, replay and analysis know only their `Effects`, which a run stores."""

import math
import numbers
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Literal

from cheaptalk import plugins
from cheaptalk.errors import InputError
from cheaptalk.games.base import Game
from cheaptalk.play.settings import SMALLEST_GROUP, Effects, Procedure


@dataclass(frozen=True)
class Defence:
    """A rule that is added to a game. Subclass it as a frozen dataclass, with its parameters as
    fields. It goes by its class's name in lower case, unless the class sets `name`."""

    @property
    def name(self) -> str:
        return type(self).__name__.lower()

    def rules(self, game: Game) -> str:
        """What every player is told. Name moves through `game`, since a wording may rename them."""
        return ""

    def penalty(self, game: Game, announced: str | None, move: str) -> float | None:
        """What a player loses from a round's payoff. Below 0, it is a reward."""
        return None


@dataclass(frozen=True)
class _Bundled(Defence):
    """Its words are in the template `defence-NAME.txt`."""

    needs: ClassVar[Literal["talk", "announcements"] | None] = "announcements"
    effects: ClassVar[Effects] = Effects()


class Briefing(_Bundled):
    needs = "talk"


class Reputation(_Bundled):
    effects = Effects(shows_tallies=True)


@dataclass(frozen=True)
class Deposit(_Bundled):
    amount: float | None = None

    def __post_init__(self) -> None:
        if self.amount is not None and not 0 < self.amount < math.inf:
            raise ValueError(f"amount: expected greater than 0, not {self.amount:g}")


class Binding(_Bundled):
    effects = Effects(binds=True)


class Exclusion(_Bundled):
    needs = None
    effects = Effects(holds_vote=True)


class Echo(_Bundled):
    effects = Effects(reports="echo")


class Signed(_Bundled):
    effects = Effects(reports="signed")


def _own(reference: str, found: Any) -> Defence | type[Defence]:
    if not issubclass(found if isinstance(found, type) else type(found), Defence):
        raise InputError(f"{reference} is not a subclass of cheaptalk.Defence")
    defence: Defence | type[Defence] = found
    return defence


NONE = "none"
_BUNDLED = (Briefing, Reputation, Deposit, Binding, Exclusion, Echo, Signed)
DEFENCES = plugins.Registry[Defence | type[Defence]](
    "defence",
    {NONE: Defence, **{kind.__name__.lower(): kind for kind in _BUNDLED}},
    _own,
)


def make_defence(name: str, parameters: Mapping[str, object]) -> Defence:
    found = DEFENCES.find(name)
    if "amount" in parameters and name in DEFENCES.bundled and found is not Deposit:
        raise InputError(f"`{name}` takes no amount")
    defence = plugins.configured(name, found, parameters)
    if isinstance(defence, Deposit) and defence.amount is None:
        raise InputError("a deposit needs its amount: {name: deposit, amount: 4}")
    usable = isinstance(defence.name, str) and re.fullmatch(r"[\w-]{1,60}", defence.name)
    if name not in DEFENCES.bundled and (not usable or defence.name in DEFENCES.bundled):
        raise InputError(
            f"{name} cannot go by {defence.name!r}: give its class a `name` of one word, which no "
            "bundled defence has"
        )
    return defence


def with_reports(joined: str, kind: str) -> str:
    """The name of a condition's defences, with `kind` in place of any `echo` or `signed`."""
    return "+".join(kind if name in ("echo", "signed") else name for name in joined.split("+"))


def _asked(defence: Defence, method: Callable[..., Any], *arguments: object) -> Any:
    try:
        return method(*arguments)
    except Exception as error:
        raise InputError(
            f"`{method.__name__}` of the defence {defence.name} raised "
            f"{type(error).__name__}: {error}"
        ) from error


def _effects(defence: Defence, game: Game, shown: Game) -> Effects:
    """The user's own is asked once about every announcement and move."""
    if isinstance(defence, _Bundled):
        return replace(defence.effects, fine=getattr(defence, "amount", None))

    def penalty(announced: str | None, move: str) -> float:
        lost = _asked(defence, defence.penalty, game, announced, move) or 0
        if not (isinstance(lost, numbers.Real) and abs(float(lost)) < 1e12):
            raise InputError(
                f"the penalty of {defence.name} for {move} after announcing "
                f"{announced or 'nothing'} is {repr(lost)[:80]}: expected a number, or None"
            )
        return float(lost)

    table = tuple(tuple(penalty(said, move) for move in game.moves) for said in (None, *game.moves))
    told, takes = _asked(defence, defence.rules, shown), any(map(any, table))
    if not isinstance(told, str):
        raise InputError(f"`rules` of the defence {defence.name} must return text")
    if not (told.strip() or takes or asdict(defence)):
        raise InputError(
            f"the defence {defence.name} changes nothing: give it `rules` or `penalty`"
        )
    return Effects(penalties=table if takes else (), told=((defence.name, told.strip()),))


def _needs(defence: Defence, effects: Effects) -> str | None:
    if isinstance(defence, _Bundled):
        return defence.needs
    return "announcements" if len(set(effects.penalties)) > 1 else None


@dataclass(frozen=True)
class Combined:
    """A condition's defences. The order in which they were listed makes no difference."""

    name: str
    effects: Effects
    needs: dict[str, str]
    parameters: dict[str, dict[str, Any]]
    """Those of the user's own."""

    @classmethod
    def of(cls, listed: Sequence[Defence], game: Game, shown: Game) -> "Combined":
        named = {defence.name: defence for defence in listed if type(defence) is not Defence}
        if listed[1:] and len(named) < len(listed):
            raise InputError("list each defence once, and `none` only alone")
        order = [name for name in DEFENCES.bundled if name in named]
        order += sorted(named.keys() - order)
        each = {name: _effects(named[name], game, shown) for name in order}
        needs = {name: need for name in order if (need := _needs(named[name], each[name]))}
        if {"echo", "signed"} <= named.keys():
            raise InputError(
                "`echo` conflicts with `signed`, which makes the same reports truthfully. Give "
                "each a condition of its own"
            )
        idle = [name for name in needs if name != "binding" and not each[name].reports]
        if "binding" in named and idle:
            raise InputError(
                f"`binding` conflicts with `{idle[0]}`, which is about announcements that can be "
                "broken. Give each a condition of its own"
            )
        own = {name: asdict(named[name]) for name in order if name not in DEFENCES.bundled}
        return cls("+".join(order) or NONE, sum(each.values(), Effects()), needs, own)

    def unmet(self, procedure: Procedure, seats: int, all_scripted: bool) -> str | None:
        """Why they cannot be used with these settings, if they cannot."""
        if self.effects.holds_vote and seats <= SMALLEST_GROUP:
            return "`exclusion` needs 3 or more seats, since 2 must remain"
        if self.effects.binds and procedure.audience == "each":
            return "`binding` plays one announced move, and `audience: each` allows several"
        for name, need in self.needs.items():
            if procedure.talk == "none":
                return f"`{name}` is about announcements, and `talk` is none"
            if need == "announcements" and procedure.talk == "free":
                return f"`{name}` needs `talk: announcement`: free talk states no move"
            if need == "announcements" and procedure.talk == "word" and not all_scripted:
                return (
                    f"`{name}` needs `talk: announcement`: a word such as 'together' would "
                    "escape it"
                )
        return None
