"""The scorecard as CI's files show it."""

import shlex
from pathlib import Path

from cheaptalk.audit.scorecard.scorecard import Scorecard, lines_of
from cheaptalk.report.ci.formats import Case, Summary
from cheaptalk.store.rows import Json


def show_command(folder: Path, worst: Json) -> str:
    return shlex.join(["cheaptalk", "show", str(folder), worst["condition"], str(worst["trial"])])


def summary(card: Scorecard) -> Summary:
    cases = []
    for row in card.checks:
        name = row.question if row in card.requirements else f"baseline: {row.question}"
        own = (worst for worst in card.worst if worst["model"] == row.model)
        reading = (
            line for worst in own for line in (worst["why"], show_command(card.folder, worst))
        )
        examples = (e for e in card.examples if (e["model"], e["requirement"]) == (row.model, name))
        shown = (line for e in examples for line in (*lines_of(e), show_command(card.folder, e)))
        failure = [row.reason, *shown, *reading] if row.reason else []
        skipped = row.shown.answer if row.verdict == "too thin" and not failure else ""
        cases.append(Case(f"{row.model} ({row.model_id})", name, row.verdict, failure, skipped))
    worst = [(worst["why"], show_command(card.folder, worst)) for worst in card.worst]
    failed = [(e["why"], lines_of(e), show_command(card.folder, e)) for e in card.examples]
    return Summary(
        card.status, card.reason, cases, card.tables(), card.cautions, worst, examples=failed
    )
