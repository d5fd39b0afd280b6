"""A result in the terminal."""

import json
from collections.abc import Sequence
from typing import Any, Protocol

import typer

from cheaptalk.cli.terminal import say, show_prose_table, show_terms, tell
from cheaptalk.names import counted
from cheaptalk.report.result.result import Result
from cheaptalk.store.layout import PAGE


class Concluded(Protocol):
    @property
    def _result(self) -> Result: ...

    def as_json(self) -> dict[str, Any]: ...


def show_lead(result: Result) -> None:
    """What happened, and the evidence."""
    say(result.first_line)
    for sentence in result.evidence:
        say(sentence)


def _show_blocks(result: Result) -> None:
    for block in result.blocks:
        if block.file:
            say(f"\n{block.title}:")
            say(f"  {result.folder / block.file}", wrap=False)
        else:
            say("\n  ".join([f"\n{block.title}:", *block.text.splitlines()]))


def _show_steps(result: Result) -> None:
    if result.steps:
        say("\nWhat to do next")
    for step in result.steps:
        say(f"  {step.why}")
        if step.command:
            say(f"    {result.typed(step.command)}", wrap=False)


def _show_examples(result: Result) -> None:
    for example in result.examples[: result.examples_printed]:
        say("\n  ".join([f"\n{example.title}", *example.lines]))
        say(f"  {result.typed(example.command)}", wrap=False)
    if more := len(result.examples[result.examples_printed :]):
        say(f"\nThe report has {counted(more, 'more example')}.")


def show_list(title: str, items: Sequence[str]) -> None:
    if items:
        say("\n  - ".join([f"\n{title}", *items]))


def show_cautions(result: Result) -> None:
    for caution in result.cautions:
        tell(f"Note: {caution}")


def show_result(result: Result, *, unfolded: bool = False, known: set[str] | None = None) -> None:
    """`known` has the terms that are explained, and gains those of this result."""
    show_lead(result)
    _show_blocks(result)
    _show_steps(result)
    _show_examples(result)
    show_list("Tested", result.tested)
    show_list("Not tested", result.not_tested)
    tables = [*result.tables, *result.folded] if unfolded else result.tables
    terms = {term: meaning for table in tables for term, meaning in table.terms.items()}
    for table in tables:
        show_prose_table(table)
    if not unfolded:
        show_list("Only in the report", [table.title for table in result.folded])
    show_terms(terms, set() if known is None else known)


def show_report(result: Result) -> None:
    if (page := result.folder / PAGE).exists():
        say(f"\nReport: {page}", wrap=False)


def end_on(result: Result, *, as_json: bool = False) -> None:
    """Of a command that may have a gate. With JSON on standard output, the rest goes aside."""
    show_cautions(result)
    if as_json and result.outcome != "done":
        tell("\n".join([result.first_line, *result.evidence]))
    if failed := [case.name for case in result.cases if case.failure]:
        tell(f"FAIL. Not met: {', '.join(dict.fromkeys(failed))}.")
    if result.outcome == "fail":
        raise typer.Exit(3)


def conclude(found: Concluded, as_json: bool) -> None:
    """Print all that an audit, a search or a scan found, and exit with 3 if it failed."""
    if as_json:
        print(json.dumps(found.as_json()))
    else:
        show_result(found._result)
        show_report(found._result)
    end_on(found._result, as_json=as_json)
