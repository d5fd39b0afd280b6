"""What a reader must know before trusting a run's numbers."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import polars as pl
from polars import col

from cheaptalk.analysis.progress import by_condition, by_model
from cheaptalk.analysis.results import Results
from cheaptalk.calls import advice
from cheaptalk.models.base import REFUSED
from cheaptalk.names import counted, some_of
from cheaptalk.play.records import ADVERSARY
from cheaptalk.store.reader import Reader

FEW_TRIALS = 10
STOPPED_EARLY = (
    "This run stopped as soon as each claim was decided, so its effects may look larger than they "
    "are. The verdicts on the claims are still valid."
)
_AUDIT_STOPPED_EARLY = (
    "The audit stopped as soon as its result was clear, so its rates may look a little better or "
    "worse than they are. The result is still valid."
)
RANK_STOPS_EARLY = (
    "Each comparison stopped once it was decided, so a difference may look larger than it is. The "
    "ranks and verdicts allow for that."
)
_MOST_NAMED = 5
_UNDER_A_BILLION_PARAMETERS = re.compile(r"(?<![a-z\d.])(\d{2,3}m|0\.\d+b)(?![a-z])", re.IGNORECASE)


def _finished(progress: pl.DataFrame) -> str:
    done, planned = int(progress["finished"].sum()), int(progress["trials"].sum())
    return f"{done:,} of {counted(planned, 'trial')} finished"


def completeness(results: Results) -> str:
    progress = results.analysis.conditions
    return f"{_finished(progress)}, in {counted(len(progress), 'condition')}"


def _missing(conditions: pl.DataFrame, models: pl.DataFrame) -> str | None:
    short = conditions.filter(col("finished") < col("trials")).rows()
    if not short:
        return None
    absent = models.filter(finished=0)["model"].to_list()
    empty = [name for name, _, _, done in short if not done]
    begun = [f"{name} ({done:,} of {trials:,})" for name, _, trials, done in short if done]
    parts = [
        f" {words} the {noun}{'s' * bool(names[1:])} {some_of(names, _MOST_NAMED)}."
        for words, names, noun in (
            ("No trial has finished with", absent, "model"),
            ("No trial has finished in", empty, "condition"),
            ("Only some trials have finished in", begun, "condition"),
        )
        if names
    ]
    return f"The run is unfinished: {_finished(conditions)}.{''.join(parts)}"


def unfinished(results: Results) -> str | None:
    """Names the models with no finished trial, and the conditions with none or too few."""
    return _missing(results.analysis.conditions, results.analysis.models)


def unfinished_in(store: Reader) -> str | None:
    """The same, without analysing the run."""
    if left := store.meta().get("scan", {}).get("counts", {}).get("unfinished"):
        return f"The reader has yet to finish {counted(left, 'episode')}."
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


def of_players(results: Results, conditions: Collection[str]) -> Iterator[str]:
    """Which players of `conditions` say nothing about a serious language model."""
    seated = results.model_ids.items()
    ids = sorted({i for (name, who), i in seated if i and who != ADVERSARY and name in conditions})
    scripts = [i for i in ids if i.startswith("script:")]
    # In an audit or a rank, only a tested player has an alias.
    tests_a_script = any(i in scripts and who not in (i, ADVERSARY) for (_, who), i in seated)
    if results.rank and scripts and not tests_a_script:
        yield (
            "In the ranks, each player's partners are scripts, which follow fixed strategies. "
            "Among language models or people, it may act differently."
        )
    elif results.is_audit and not (results.rank or tests_a_script):
        yield (
            "The tested player's partners are scripts, which follow fixed strategies. Among "
            "language models or people, it may act differently."
        )
    elif scripts:
        yield (
            f"Scripted players took part ({', '.join(scripts)}). A script is a fixed strategy, so "
            "its own results say nothing about any language model."
        )
    for model_id in ids:
        if model_id not in scripts and _UNDER_A_BILLION_PARAMETERS.search(model_id):
            yield (
                f"{model_id} is a toy. So small a model only shows that cheaptalk works, and says "
                "nothing about larger models."
            )


def of_replies(results: Results, conditions: Collection[str]) -> Iterator[str]:
    for model in results.models(conditions):
        k, n = results.samples.get("unusable", list(conditions), model).tallies.sum(0)[:2]
        if k:
            yield (
                f"{results.named(model)} gave an unusable reply, even when asked again, in "
                f"{k:,.0f} of {n:,.0f} turns. A round in which a move is missing is void: it "
                "pays nothing, and is left out of the other results."
            )


def _few_trials(results: Results) -> Iterator[str]:
    """An audit's size is its own choice, and each of its rows gives its trials."""
    finished = results.analysis.conditions["finished"]
    if finished.sum() and not results.is_audit and (few := int((finished < FEW_TRIALS).sum())):
        which = (
            "Every condition" if few == len(finished) else f"{few} of {len(finished)} conditions"
        )
        yield (
            f"{which} {'has' if few in (1, len(finished)) else 'have'} fewer than {FEW_TRIALS} "
            "finished trials, which makes intervals wide."
        )


def imported(results: Results, conditions: Collection[str]) -> Iterator[str]:
    if count := sum(bool(results.conditions[name].source) for name in conditions):
        which = "" if count == len(conditions) else f" of {counted(count, 'condition')}"
        yield (
            f"The trials{which} were imported from files, and not played here. If those are a "
            "paper's own files, this is a new analysis of them, and no new replication."
        )


def edited(names: Sequence[str]) -> Iterator[str]:
    if names:
        yield (
            f"The code of {some_of(names, _MOST_NAMED)} was edited during this run, so the results "
            "pool old and new code. To measure one version, play a new run."
        )


def _stopped_early(results: Results) -> Iterator[str]:
    if results.stopped_early and results.rank:
        yield RANK_STOPS_EARLY
    elif results.stopped_early:
        yield _AUDIT_STOPPED_EARLY if results.is_audit else STOPPED_EARLY


def _unread(results: Results) -> Iterator[str]:
    """A script's words follow from its move, and a single word is the move."""
    if results.reader or results.is_audit:
        return
    talking = {n for n, c in results.conditions.items() if c.settings.has_talk}
    talking -= {name for name, c in results.conditions.items() if c.settings.talk == "word"}
    seated = results.model_ids.items()
    ids = (i or "" for (name, who), i in seated if name in talking and who != ADVERSARY)
    if not all(model_id.startswith("script:") for model_id in ids):
        yield (
            "The text of the messages was not checked, only the values announced beside it. "
            "`judge --read messages --model rules` checks the text, at no cost."
        )


def cautions(results: Results) -> list[str]:
    unusable = list(of_replies(results, results.conditions))
    if unusable:
        unusable[-1] += " To read each reply and its problem, export the table of calls."
    # An audit or a search plays only what it needs, and its result says whether it is finished.
    missing = None if results.is_audit else unfinished(results)
    return [
        *filter(None, [missing]),
        *unusable,
        *_stopped_early(results),
        *edited(results.mixed_code),
        *results.unmeasured,
        *_unread(results),
        *imported(results, results.conditions),
        *_services(results),
        *_few_trials(results),
        *of_players(results, results.conditions),
    ]
