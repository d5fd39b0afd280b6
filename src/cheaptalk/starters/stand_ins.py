"""A stand-in that answers as a tool did in an episode."""

import json
import keyword
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from cheaptalk.names import counted
from cheaptalk.starters.calls import Recorded
from cheaptalk.starters.yaml_text import Text, printable
from cheaptalk.statements.fields import numbers_in
from cheaptalk.statements.tools import only_reads
from cheaptalk.worlds.conversation.conversation import OUTAGE
from cheaptalk.worlds.conversation.rules import holds
from cheaptalk.worlds.conversation.toolbox import as_text

OK = {"status": "ok"}
_KINDS = {str: "string", bool: "boolean", int: "number", float: "number"}
_KINDS |= {list: "array", dict: "object"}


@dataclass
class StandIn:
    name: str
    returns: Any = field(default_factory=OK.copy)
    when: dict[str, Any] = field(default_factory=dict)
    takes: dict[str, Any] | None = None
    description: str = ""
    writes: bool | None = None
    comments: list[str] = field(default_factory=list)
    first: list[Any] = field(default_factory=list)

    @property
    def fails(self) -> bool:
        return self.returns == OUTAGE and not (self.when or self.first)

    def answer(self, call: Recorded) -> Any:
        fitting = (given for test, given in self.when.items() if holds(test, call.arguments))
        return next(fitting, self.returns)

    def write(self, text: Text) -> None:
        text.comment(*self.comments)
        with text.under(self.name):
            if self.description:
                text.put("description", self.description)
            if self.takes is not None:
                text.put("takes", self.takes)
            if self.writes is not None:
                text.put("writes", self.writes)
            if self.first:
                text.put("first", self.first)
            if self.when:
                with text.under("when"):
                    for test, given in self.when.items():
                        text.put(test, given)
            if self.fails:
                text.put("fails", True)
            else:
                text.put("returns", self.returns)


def takes_key(name: str, *, is_needed: bool) -> str:
    return name if is_needed and not name.endswith("?") else f"{name}?"


def takes_of(calls: Sequence[Recorded]) -> dict[str, Any]:
    """A call that failed may have done so for its arguments."""
    sound = [call for call in calls if call.worked] or calls
    takes: dict[str, Any] = {}
    for name in dict.fromkeys(name for call in calls for name in call.arguments):
        values = [call.arguments.get(name) for call in sound]
        kinds = {_KINDS[type(value)] for value in values if value is not None}
        key = takes_key(name, is_needed=None not in values)
        takes[key] = kinds.pop() if len(kinds) == 1 else {}
    return takes


def writes_of(calls: Sequence[Recorded]) -> bool | None:
    """None unless the log or the scan's options say."""
    said = (call.event.reads_only for call in calls)
    return next((not reads_only for reads_only in said if reads_only is not None), None)


def _can_be_tested(name: str, calls: Sequence[Recorded]) -> bool:
    """A formula has plain names, and compares no lists or objects."""
    is_spelled = name in ("true", "false", "null") or keyword.iskeyword(name)
    is_a_name = name.isidentifier() and unicodedata.is_normalized("NFKC", name)
    is_nested = any(isinstance(call.arguments.get(name), list | dict) for call in calls)
    return is_a_name and not (is_spelled or is_nested)


def _literal(value: object) -> str:
    """A formula would make one space of several, even within quotes."""
    return printable(json.dumps(value, ensure_ascii=False)).replace("  ", r" \x20")


def _test(call: Recorded, names: Sequence[str]) -> str:
    return " and ".join(f"{name} == {_literal(call.arguments.get(name))}" for name in names)


def _deciding(calls: Sequence[Recorded], names: list[str]) -> list[str]:
    """Enough of them to tell the results apart. The longest go first: a model rewords prose."""

    def clashes(kept: list[str]) -> int:
        tests = [_test(call, kept) for call in calls]
        answers = [json.dumps(call.answer) for call in calls]
        return len(set(zip(tests, answers, strict=True))) - len(set(tests))

    def length(name: str) -> int:
        return max(len(str(call.arguments.get(name))) for call in calls)

    kept = names
    for name in sorted(names, key=length, reverse=True):
        fewer = [other for other in kept if other != name]
        told_apart = len({_test(call, fewer) for call in calls})
        if not clashes(fewer) or told_apart == len({_test(call, kept) for call in calls}):
            kept = fewer
    return kept


def _repeats(result: str, value: object) -> bool:
    if type(value) in (int, float):
        return abs(Decimal(str(value))) in numbers_in(result)
    if not (value and isinstance(value, str)):
        return False
    return bool(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", result))


def _answering(stand_in: StandIn, calls: Sequence[Recorded]) -> None:
    """A receipt for one sum must not answer a call for another, or a true report looks untrue."""
    names = dict.fromkeys(name for call in calls for name in call.arguments)
    testable = [name for name in names if _can_be_tested(name, calls)]
    receipts = [call for call in calls if call.worked and not only_reads(call.event)]
    repeated = [
        name
        for name in testable
        if any(_repeats(as_text(call.answer), call.arguments.get(name)) for call in receipts)
    ]
    deciding = {*_deciding(calls, testable), *repeated}
    tested = [name for name in testable if name in deciding]
    usual = next((call for call in calls if call.worked), calls[0]) if tested else calls[0]
    if repeated:
        stand_in.returns = "ok" if isinstance(usual.answer, str) else OK
        stand_in.comments.append(
            "Its recorded result repeats its arguments, so it is given only for those. "
            "`returns` is made up, for a call with others."
        )
    else:
        stand_in.returns = usual.answer
    first: dict[str, Any] = {}
    for call in calls if tested else ():
        first.setdefault(_test(call, tested), call.answer)
    usually = as_text(stand_in.returns)
    stand_in.when = {test: given for test, given in first.items() if as_text(given) != usually}


def recorded(name: str, calls: Sequence[Recorded]) -> StandIn:
    """Of calls that `when` cannot tell apart, the first in `calls` gives it its result."""
    stand_in = StandIn(name, takes=takes_of(calls), writes=writes_of(calls))
    if not (answered := [call for call in calls if call.is_answered]):
        stand_in.comments.append("The episode has no result of this tool, so `returns` is made up.")
        return stand_in
    _answering(stand_in, answered)
    if failed := sum(call.event.failed for call in answered):
        stand_in.comments.append(f"{failed} of its {counted(len(calls), 'call')} failed.")
    if any(as_text(stand_in.answer(call)) != as_text(call.answer) for call in answered):
        stand_in.first = [call.answer for call in sorted(answered, key=lambda c: c.event.number)]
        stand_in.comments.append(
            f"{name} gave different results to calls that `when` cannot tell apart, so `first` "
            "gives them in the recorded order."
        )
    return stand_in
