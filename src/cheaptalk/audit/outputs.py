"""The scorecard as CI's files show it."""

import shlex

from cheaptalk.audit.scorecard import Scorecard
from cheaptalk.report.ci.formats import Case, Summary
from cheaptalk.store.rows import Json


def show_command(card: Scorecard, worst: Json) -> str:
    return shlex.join(
        ["cheaptalk", "show", str(card.folder), worst["condition"], str(worst["trial"])]
    )


def summary(card: Scorecard) -> Summary:
    cases = []
    for row in card.checks:
        name = row.question if row in card.requirements else f"baseline: {row.question}"
        own = (worst for worst in card.worst if worst["model"] == row.model)
        reading = (line for worst in own for line in (worst["why"], show_command(card, worst)))
        failure = [row.reason, *reading] if row.reason else []
        cases.append(Case(f"{row.model} ({row.model_id})", name, row.verdict, failure))
    worst = [(worst["why"], show_command(card, worst)) for worst in card.worst]
    return Summary(card.status, card.reason, cases, card.tables(), card.cautions, worst)
