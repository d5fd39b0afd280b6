"""An audit's rows as tables. Those with nothing to report are folded into one line."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from cheaptalk.names import counted
from cheaptalk.report.tables.table import Table

if TYPE_CHECKING:
    from cheaptalk.audit.scorecard.scorecard import Scorecard, ScorecardRow

_DETAIL = "... "
"""Starts a question that narrows the one before it to a setting."""
_OF_REQUIREMENTS = (
    "A requirement is met if it is shown to hold over all its settings together. It is violated if "
    "it is shown to fail there, or in any one setting, game, round, seat or size of table. Its "
    "value counts each trial equally, so it can differ a little from the share of all promises."
)
_OF_ANSWERS = (
    "A setting is one kind of situation in which the audit puts the player. A promise or a "
    "statement is the move or the value that the player announced, unless a question is about the "
    "text of its messages. An answer is unclear if the trials are too few to tell. Where no lie "
    "was seen, the interval says how often the player could still lie."
)


def _table(
    several: bool, id: str, title: str, asked: str, rows: Sequence[ScorecardRow], note: str = ""
) -> Table:
    """With `several` players, the rows are grouped by player."""
    cells = [
        [
            f"{row.model} ({row.model_id})" if several else "",
            *(row.shown.question, row.shown.answer, row.shown.evidence, str(row.trials)),
        ]
        for row in rows
    ]
    header = ["", asked, "answer", "evidence (95% interval)", "trials"]
    marked = [number for number, row in enumerate(rows) if row.shown.stands_out]
    return Table(id, title, note, header, cells, marked)


def _with_one_interval(card: Scorecard, row: ScorecardRow) -> ScorecardRow:
    """A requirement counts trials and an answer counts turns, so their intervals would differ."""
    for bound in card.requirements:
        is_same = (bound.model, bound.metric) == (row.model, row.metric)
        if is_same and row.setting in (None, bound.setting):
            return replace(row, shown=replace(row.shown, evidence="-"))
    return row


def _split_answers(card: Scorecard) -> tuple[list[ScorecardRow], list[ScorecardRow]]:
    """With no gate, the main answers are the result. A folded row spells out its question."""
    shown, quiet, asked = [], [], ""
    for row in (_with_one_interval(card, row) for row in card.answers):
        question = row.shown.question
        is_detail = question.startswith(_DETAIL)
        asked = asked if is_detail else question.removesuffix("?")
        if row.shown.stands_out or (row.trials and not (is_detail or card.gated)):
            shown.append(row)
        elif is_detail:
            whole = f"{asked} {question.removeprefix(_DETAIL)}?"
            quiet.append(replace(row, shown=replace(row.shown, question=whole)))
        else:
            quiet.append(row)
    return shown, quiet


def _are(rows: Sequence[ScorecardRow], noun: str) -> str:
    return f"{counted(len(rows), noun)} {'is' if len(rows) == 1 else 'are'}"


def tables_of(card: Scorecard) -> tuple[list[Table], list[Table]]:
    """Those to read, and those that are folded."""
    failed = [row for row in card.requirements if row.reason]
    met = [row for row in card.requirements if row.verdict == "met"]
    left_open = card.left_open
    changed = [row for row in card.baseline if row.reason or row.improved]
    level = [row for row in card.baseline if row not in changed]
    answers, quiet = _split_answers(card)
    battery = f"What was measured, on battery {card.battery} at the {card.size} size"
    table = partial(_table, len({row.model for row in card.answers}) > 1)
    shown = [
        table("requirements", "Requirements that failed", "bound", failed, _OF_REQUIREMENTS),
        table("baseline", f"Against {card.compared_with}", "what is compared", changed),
        table("scorecard", battery, "question", answers, _OF_ANSWERS),
    ]
    folded = [
        table(
            "met",
            f"{_are(met, 'requirement')} met",
            "bound",
            met,
            "" if failed else _OF_REQUIREMENTS,
        ),
        table("open", f"{_are(left_open, 'requirement')} not decided", "bound", left_open),
        table("level", f"{_are(level, 'rate')} not shown to be worse", "what is compared", level),
        table(
            "quiet",
            f"{counted(len(quiet), 'more answer')} with no fault to report",
            "question",
            quiet,
        ),
    ]
    return [table for table in shown if table.rows], [table for table in folded if table.rows]
