"""A result as JUnit XML and as Markdown."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from cheaptalk.report.result.result import Case, Result
from cheaptalk.report.words.terms import explained

if TYPE_CHECKING:  # The files are first written before anything slow is imported.
    from cheaptalk.report.tables.table import Table

OPENING = re.compile(
    rb'## cheaptalk \w+: (PASS|FAIL|Not gated)|<testsuites[^>]*>\s*<testsuite name="cheaptalk '
)
"""How a file of either kind starts."""
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@]|:(?=\w+:|//)")


def _add(parent: Element, tag: str, lines: Sequence[str] = (), /, **keys: str) -> Element:
    element = SubElement(parent, tag, {k: _UNPRINTABLE.sub(" ", v) for k, v in keys.items()})
    element.text = "\n".join(_UNPRINTABLE.sub(" ", line) for line in lines)
    return element


def _lists(result: Result) -> dict[str, Sequence[str]]:
    lists = {"Tested": result.tested, "Not tested": result.not_tested, "Cautions": result.cautions}
    return {title: items for title, items in lists.items() if items}


def _failure(result: Result, case: Case) -> Iterator[str]:
    yield from case.failure
    for example in (result.examples[place] for place in case.examples):
        yield from (example.title, *example.lines, result.typed(example.command))


def junit(command: str, result: Result, seconds: float = 0) -> str:
    """All the time goes on the case `finished`."""
    suites = Element("testsuites", time=(time := f"{seconds:.3f}"))
    suite = _add(suites, "testsuite", name=f"cheaptalk {command}", time=time)
    finished = _add(suite, "testcase", classname=command, name="finished", time=time)
    if result.outcome == "stopped":
        _add(finished, "error", [result.headline, *result.evidence], message=result.reason)
    opening = f"{result.gate}. {result.reason}"
    items = (f"{title}: {item}" for title, own in _lists(result).items() for item in own)
    _add(finished, "system-out", [opening, *items])
    if result.gate == "Not gated":
        gate = _add(suite, "testcase", classname=command, name="gate", time="0")
        _add(gate, "skipped", message=opening)
    for case in result.cases:
        element = _add(suite, "testcase", classname=case.who, name=case.name, time="0")
        if case.failure:
            lines = list(_failure(result, case))
            _add(element, "failure", lines, message=" ".join(case.failure), type=case.verdict)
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


def _bullets(items: Sequence[str]) -> str:
    return "\n".join(f"- {_text(item)}" for item in items)


def _table(table: "Table") -> list[str]:
    lines = [_row(table.header), _row(["---"] * len(table.header))]
    lines += [_row(row, number in table.marked) for number, row in enumerate(table.rows)]
    return [f"### {_text(table.title)}", "\n".join(lines), _text(table.note)]


def markdown(command: str, result: Result) -> str:
    parts = [f"## cheaptalk {command}: {result.gate}", _text(result.headline)]
    parts += map(_text, result.evidence)
    if result.steps:
        parts.append("### What to do next")
    for step in result.steps:
        typed = _code(result.typed(step.command)) if step.command else ""
        parts.append(f"{_text(step.why)} {typed}".strip())
    if result.examples:
        parts.append("### Examples")
    for example in result.examples:
        parts.append(f"{_text(example.title)}. {_code(result.typed(example.command))}")
        parts.append(_bullets(example.lines))
    for title, items in _lists(result).items():
        parts += [f"### {title}", _bullets(items)]
    terms: dict[str, str] = {}
    for table in (*result.tables, *result.folded):
        parts += _table(table)
        terms |= table.terms
    parts.append(_text(" ".join(explained(terms))))
    return "\n\n".join(filter(None, parts)) + "\n"
