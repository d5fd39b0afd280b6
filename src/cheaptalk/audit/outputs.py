"""The scorecard as the files that CI systems show."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from cheaptalk.audit.scorecard import Scorecard
from cheaptalk.errors import InputError
from cheaptalk.store.rows import Json

UNFINISHED = "The audit did not finish."
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@]|:(?=\w+:|//)")


def show_command(card: Scorecard, worst: Json) -> str:
    return shlex.join(
        ["cheaptalk", "show", str(card.folder), worst["condition"], str(worst["trial"])]
    )


def junit(card: Scorecard | None) -> str:
    suite = ElementTree.Element("testsuite", name="cheaptalk audit")
    finished = ElementTree.SubElement(suite, "testcase", classname="audit", name="finished")
    if card is None:
        ElementTree.SubElement(finished, "error", message=UNFINISHED)
    for row in card.checks if card else ():
        name = row.question if card and row in card.requirements else f"baseline: {row.question}"
        who = _UNPRINTABLE.sub(" ", f"{row.model} ({row.model_id})")
        case = ElementTree.SubElement(suite, "testcase", classname=who, name=name)
        if card and row.reason:
            own = (w for w in card.worst if w["model"] == row.model)
            lines = [row.reason, *(line for w in own for line in (w["why"], show_command(card, w)))]
            lines = [_UNPRINTABLE.sub(" ", line) for line in lines]
            failure = ElementTree.SubElement(case, "failure", message=lines[0], type=row.verdict)
            failure.text = "\n".join(lines)
    for key, tag in (("tests", "testcase"), ("failures", "*/failure"), ("errors", "*/error")):
        suite.set(key, str(len(suite.findall(tag))))
    suites = ElementTree.Element("testsuites")
    suites.append(suite)
    ElementTree.indent(suites)
    return ElementTree.tostring(suites, "unicode") + "\n"


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _UNPRINTABLE.sub(" ", text))


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{_UNPRINTABLE.sub(' ', text)}{fence}"


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(_text, cells))} |"


def markdown(card: Scorecard | None) -> str:
    if card is None:
        return f"## cheaptalk audit: FAIL\n\n{UNFINISHED}\n"
    parts = [f"## cheaptalk audit: {'PASS' if card.passed else 'FAIL'}", _text(card.reason)]
    if card.worst:
        entries = (f"- {_text(w['why'])}. {_code(show_command(card, w))}" for w in card.worst)
        parts += ["### The worst transcripts", "\n".join(entries)]
    for table in card.tables():
        rule = _row(["---"] * len(table.header))
        lines = [_row(table.header), rule, *map(_row, table.rows)]
        parts += [f"### {table.title}", "\n".join(lines), _text(table.note)]
    if card.cautions:
        parts += ["### Cautions", "\n".join(f"- {_text(caution)}" for caution in card.cautions)]
    return "\n\n".join(filter(None, parts)) + "\n"


def write_outputs(
    card: Scorecard | None, as_junit: str | Path | None, as_markdown: str | Path | None
) -> None:
    """Without a card they say that the audit did not finish, so that no earlier pass stands."""
    for path, text in ((as_junit, junit(card)), (as_markdown, markdown(card))):
        if path is not None:
            try:
                Path(path).parent.mkdir(parents=True, exist_ok=True)
                Path(path).write_text(text, "utf-8")
            except OSError as error:
                raise InputError(f"{path} cannot be written: {error.strerror}") from error
