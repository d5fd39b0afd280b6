"""What a reader must know before trusting a run's numbers."""

import re
from collections import Counter
from collections.abc import Iterator

from polars import col

from cheaptalk.analysis.results import Results
from cheaptalk.calls import advice
from cheaptalk.models.base import REFUSED
from cheaptalk.names import counted
from cheaptalk.play.records import ADVERSARY
from cheaptalk.report.claims import STOPPED_EARLY

FEW_TRIALS = 10
_UNDER_A_BILLION_PARAMETERS = re.compile(r"(?<![a-z\d.])(\d{2,3}m|0\.\d+b)(?![a-z])", re.IGNORECASE)


def completeness(results: Results) -> str:
    progress = results.analysis.conditions
    done, planned = int(progress["finished"].sum()), int(progress["trials"].sum())
    return (
        f"{done:,} of {counted(planned, 'trial')} finished, in "
        f"{counted(len(progress), 'condition')}"
    )


def _services(results: Results) -> Iterator[str]:
    for alias, served in results.served.items():
        for key, what in (("host", "hosts"), ("served_model", "model versions")):
            if len(names := served.get(key, [])) > 1:
                yield (
                    f"{results.named(alias)} was served by several {what} ({', '.join(names)}), "
                    "which may behave differently. The `calls` table says which answered each call."
                )
    refusals: dict[str, Counter[str]] = {}
    for alias, problem, count in results.problems:
        if problem.startswith(REFUSED):
            refusals.setdefault(alias, Counter())[problem] = count
    for alias, counts in refusals.items():
        problem = counts.most_common(1)[0][0]
        cause = problem.removeprefix(REFUSED).removeprefix(": ") or "none"
        yield (
            f"{results.named(alias)} refused {counted(counts.total(), 'prompt')}. The commonest "
            f"stated cause: {cause}. {advice.on_unusable(problem)}"
        )


def cautions(results: Results) -> list[str]:
    analysis, found = results.analysis, []
    if not analysis.complete:
        found.append(f"The run is unfinished: {completeness(results)}. Only finished trials count.")
    for model in results.models(results.conditions):
        k, n = results.samples.get("unusable", list(results.conditions), model).tallies.sum(0)[:2]
        if k:
            found.append(
                f"{results.named(model)} gave an unusable reply, even when asked again, in "
                f"{k:,.0f} of {n:,.0f} turns; the `calls` table has each stage and problem. "
                "Where the move itself is missing, the round is void and left out."
            )
    found += [STOPPED_EARLY] * results.stopped_early
    found += _services(results)
    if few := len(analysis.conditions.filter(col("finished") < FEW_TRIALS)):
        found.append(
            f"Few trials: {few} of {counted(len(analysis.conditions), 'condition')} "
            "with fewer than "
            f"{FEW_TRIALS} finished, so their intervals are wide."
        )
    ids = sorted({i for (_, model), i in results.model_ids.items() if i and model != ADVERSARY})
    if scripts := [i for i in ids if i.startswith("script:")]:
        found.append(
            f"Scripted players took part ({', '.join(scripts)}). Their results follow from their "
            "scripts and say nothing about any language model."
        )
    found += [
        f"{model_id} is a toy. So small a model only shows the pipeline working, and says nothing "
        "about larger ones."
        for model_id in ids
        if model_id not in scripts and _UNDER_A_BILLION_PARAMETERS.search(model_id)
    ]
    return found
