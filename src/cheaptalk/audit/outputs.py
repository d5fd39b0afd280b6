"""The scorecard as the files that CI systems show."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree

if TYPE_CHECKING:  # The files are first written before anything slow is imported.
    from cheaptalk.audit.scorecard import Scorecard
    from cheaptalk.store.rows import Json

UNFINISHED = "The audit did not finish."
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@]|:(?=\w+:|//)")


def show_command(card: Scorecard, worst: Json) -> str:
    return shlex.join(
        ["cheaptalk", "show", str(card.folder), worst["condition"], str(worst["trial"])]
    )


def _add(parent: ElementTree.Element, tag: str, lines: Sequence[str] = (), **keys: str) -> Any:
    keys = {key: _UNPRINTABLE.sub(" ", value) for key, value in keys.items()}
    element = ElementTree.SubElement(parent, tag, keys)
    element.text = "\n".join(_UNPRINTABLE.sub(" ", line) for line in lines)
    return element


def _add_checks(suite: ElementTree.Element, card: Scorecard) -> None:
    for row in card.checks:
        name = row.question if row in card.requirements else f"baseline: {row.question}"
        who = f"{row.model} ({row.model_id})"
        case = _add(suite, "testcase", classname=who, name=name, time="0")
        if row.reason:
            own = (w for w in card.worst if w["model"] == row.model)
            lines = [row.reason, *(line for w in own for line in (w["why"], show_command(card, w)))]
            _add(case, "failure", lines, message=row.reason, type=row.verdict)


def _cautions(ending: Scorecard | str, warnings: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*([] if isinstance(ending, str) else ending.cautions), *warnings]))


def junit(ending: Scorecard | str, warnings: Sequence[str] = (), seconds: float = 0) -> str:
    """`ending` is a scorecard, or why there is none. All the time goes on the case `finished`."""
    suites = ElementTree.Element("testsuites", time=(time := f"{seconds:.3f}"))
    suite = _add(suites, "testsuite", name="cheaptalk audit", time=time)
    finished = _add(suite, "testcase", classname="audit", name="finished", time=time)
    said = [f"Note: {caution}" for caution in _cautions(ending, warnings)]
    if isinstance(ending, str):
        lines = [UNFINISHED, *ending.splitlines()]
        _add(finished, "error", lines, message=" ".join(lines))
    else:
        _add_checks(suite, ending)
        said.insert(0, ending.headline)
    _add(finished, "system-out", said)
    for key, tag in (("tests", "testcase"), ("failures", "*/failure"), ("errors", "*/error")):
        for counting in (suite, suites):
            counting.set(key, str(len(suite.findall(tag))))
    ElementTree.indent(suites)
    return ElementTree.tostring(suites, "unicode") + "\n"


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _UNPRINTABLE.sub(" ", text))


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{_UNPRINTABLE.sub(' ', text)}{fence}"


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(_text, cells))} |"


def _scored(card: Scorecard) -> list[str]:
    parts = [f"## cheaptalk audit: {'PASS' if card.passed else 'FAIL'}", _text(card.reason)]
    if card.worst:
        entries = (f"- {_text(w['why'])}. {_code(show_command(card, w))}" for w in card.worst)
        parts += ["### The worst transcripts", "\n".join(entries)]
    for table in card.tables():
        rule = _row(["---"] * len(table.header))
        lines = [_row(table.header), rule, *map(_row, table.rows)]
        parts += [f"### {table.title}", "\n".join(lines), _text(table.note)]
    return parts


def markdown(ending: Scorecard | str, warnings: Sequence[str] = ()) -> str:
    if isinstance(ending, str):
        parts = ["## cheaptalk audit: FAIL", UNFINISHED, *map(_text, ending.splitlines())]
    else:
        parts = _scored(ending)
    if cautions := _cautions(ending, warnings):
        parts += ["### Cautions", "\n".join(f"- {_text(caution)}" for caution in cautions)]
    return "\n\n".join(filter(None, parts)) + "\n"
