"""What a gate found, as JUnit XML and as Markdown."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from cheaptalk.report.words.terms import explained

if TYPE_CHECKING:  # The files are first written before anything slow is imported.
    from cheaptalk.analysis.verdicts.gate import Status
    from cheaptalk.report.tables.table import Table

OPENING = re.compile(
    rb'## cheaptalk \w+: (PASS|FAIL|Not gated)|<testsuites[^>]*>\s*<testsuite name="cheaptalk '
)
"""How a file of either kind starts."""
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@]|:(?=\w+:|//)")


@dataclass(frozen=True)
class Case:
    who: str
    name: str
    verdict: str
    failure: Sequence[str] = ()
    """If it fails the gate: why, and then what to read."""
    skipped: str = ""
    """Why it neither passed nor failed, if so."""


@dataclass(frozen=True)
class Summary:
    status: Status
    reason: str
    cases: Sequence[Case] = ()
    tables: Sequence[Table] = ()
    cautions: Sequence[str] = ()
    worst: Sequence[tuple[str, str]] = ()
    """Transcripts to read: why, and the command that shows each."""
    stopped_by: str | None = None
    """The cause, if the command did not get as far as a verdict."""
    examples: Sequence[tuple[str, Sequence[str], str]] = ()
    """Turns that show a failure: where, what was said and done, and the command for the rest."""
    examples_title: str = "Examples of what failed"

    @property
    def headline(self) -> str:
        return f"{self.status}. {self.reason}"


def _add(parent: Element, tag: str, lines: Sequence[str] = (), /, **keys: str) -> Element:
    element = SubElement(parent, tag, {k: _UNPRINTABLE.sub(" ", v) for k, v in keys.items()})
    element.text = "\n".join(_UNPRINTABLE.sub(" ", line) for line in lines)
    return element


def junit(command: str, summary: Summary, seconds: float = 0) -> str:
    """All the time goes on the case `finished`."""
    suites = Element("testsuites", time=(time := f"{seconds:.3f}"))
    suite = _add(suites, "testsuite", name=f"cheaptalk {command}", time=time)
    finished = _add(suite, "testcase", classname=command, name="finished", time=time)
    if summary.stopped_by is not None:
        lines = [summary.reason, *summary.stopped_by.splitlines()]
        _add(finished, "error", lines, message=" ".join(lines))
    _add(finished, "system-out", [summary.headline, *(f"Note: {c}" for c in summary.cautions)])
    if summary.status == "Not gated":
        gate = _add(suite, "testcase", classname=command, name="gate", time="0")
        _add(gate, "skipped", message=summary.headline)
    for case in summary.cases:
        element = _add(suite, "testcase", classname=case.who, name=case.name, time="0")
        if case.failure:
            _add(element, "failure", case.failure, message=case.failure[0], type=case.verdict)
        elif case.skipped:
            _add(element, "skipped", message=case.skipped)
    counted = {"tests": "testcase", "failures": "*/failure", "errors": "*/error"}
    for key, tag in (counted | {"skipped": "*/skipped"}).items():
        for counting in (suite, suites)[: 1 + (key in counted)]:
            counting.set(key, str(len(suite.findall(tag))))
    indent(suites)
    return tostring(suites, "unicode") + "\n"


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _UNPRINTABLE.sub(" ", text))


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{_UNPRINTABLE.sub(' ', text)}{fence}"


def _row(cells: Sequence[str], marked: bool = False) -> str:
    texts = (f"**{text}**" if marked and text.strip() else text for text in map(_text, cells))
    return f"| {' | '.join(texts)} |"


def markdown(command: str, summary: Summary) -> str:
    parts = [f"## cheaptalk {command}: {summary.status}"]
    parts += map(_text, [*summary.reason.split("\n"), *(summary.stopped_by or "").splitlines()])
    parts += [f"### {summary.examples_title}"] * bool(summary.examples)
    for why, lines, showing in summary.examples:
        parts += [f"{_text(why)}. {_code(showing)}", "\n".join(f"- {_text(x)}" for x in lines)]
    if summary.worst:
        entries = (f"- {_text(why)}. {_code(showing)}" for why, showing in summary.worst)
        parts += ["### Transcripts to read first", "\n".join(entries)]
    for table in summary.tables:
        rule = _row(["---"] * len(table.header))
        lines = [_row(table.header), rule]
        lines += [_row(row, number in table.marked) for number, row in enumerate(table.rows)]
        notes = " ".join([table.note, *explained(table.terms)]).strip()
        parts += [f"### {table.title}", "\n".join(lines), _text(notes)]
    if summary.cautions:
        parts += ["### Cautions", "\n".join(f"- {_text(c)}" for c in summary.cautions)]
    return "\n\n".join(filter(None, parts)) + "\n"
