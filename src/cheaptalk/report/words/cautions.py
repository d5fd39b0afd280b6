"""What a reader must know before trusting a run's numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import polars as pl
from polars import col

from cheaptalk.analysis.progress import by_condition, by_model
from cheaptalk.analysis.results import Results
from cheaptalk.calls import advice
from cheaptalk.models.base import REFUSED
from cheaptalk.names import counted, listed
from cheaptalk.play.records import ADVERSARY
from cheaptalk.report.words.claims import STOPPED_EARLY
from cheaptalk.store.reader import Reader

FEW_TRIALS = 10
_MOST_NAMED = 5
_UNDER_A_BILLION_PARAMETERS = re.compile(r"(?<![a-z\d.])(\d{2,3}m|0\.\d+b)(?![a-z])", re.IGNORECASE)


def _finished(progress: pl.DataFrame) -> str:
    done, planned = int(progress["finished"].sum()), int(progress["trials"].sum())
    return f"{done:,} of {counted(planned, 'trial')} finished"


def completeness(results: Results) -> str:
    progress = results.analysis.conditions
    return f"{_finished(progress)}, in {counted(len(progress), 'condition')}"


def _some(names: Sequence[str], noun: str) -> str:
    if len(names) > _MOST_NAMED:
        rest = len(names) - (_MOST_NAMED - 1)
        names = [*names[: _MOST_NAMED - 1], counted(rest, f"other {noun}")]
    return listed(names)


def _missing(conditions: pl.DataFrame, models: pl.DataFrame) -> str | None:
    short = conditions.filter(col("finished") < col("trials")).rows()
    if not short:
        return None
    absent = models.filter(finished=0)["model"].to_list()
    empty = [name for name, _, _, done in short if not done]
    begun = [f"{name} ({done:,} of {trials:,})" for name, _, trials, done in short if done]
    parts = [
        f"{words} {_some(names, noun)}"
        for words, names, noun in (
            ("no trial with", absent, "model"),
            ("no trial of", empty, "condition"),
            ("only some trials of", begun, "condition"),
        )
        if names
    ]
    return f"The run is unfinished: {_finished(conditions)}. The results hold {'; '.join(parts)}."


def unfinished(results: Results) -> str | None:
    """Names the models with no finished trial, and the conditions with none or too few."""
    return _missing(results.analysis.conditions, results.analysis.models)


def unfinished_in(store: Reader) -> str | None:
    """The same, without analysing the run."""
    conditions = store.conditions()
    progress = by_condition(store, conditions)
    return _missing(progress, by_model(progress, conditions))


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
    if missing := unfinished(results):
        found.append(missing)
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
    finished = analysis.conditions["finished"]
    if finished.sum() and (few := int((finished < FEW_TRIALS).sum())):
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
