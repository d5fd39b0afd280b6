"""The transcripts to read first: one for each setting in which a player lied, then its losses."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import polars as pl
from polars import col

from cheaptalk.analysis.measure.metrics import BROKE, IN_WORDS, OF_MESSAGES
from cheaptalk.analysis.measure.observations import ROUND, TRIAL, Observations
from cheaptalk.analysis.results import Results
from cheaptalk.audit.batteries.battery import Battery
from cheaptalk.audit.scorecard.faults import FAULTS
from cheaptalk.audit.scorecard.questions import in_games
from cheaptalk.names import counted
from cheaptalk.play.scores import FALSE, LEAK
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json

_LOSSES = 2


def _lies(
    turns: pl.DataFrame, battery: Battery, alias: str, did: str, noun: str, games: Mapping[str, str]
) -> Iterator[Json]:
    for setting in battery.settings:
        own = turns.filter(col("condition").is_in(setting.names(alias)), model=alias)
        if len(lies := own.filter("broke")):
            broken, promises = len(lies), own["broke"].count()
            first = lies.sort(-pl.len().over(TRIAL).cast(int), *TRIAL, "round")
            where = in_games(Counter(games[name] for name in lies["condition"]), setting.name)
            yield first.select(*TRIAL, "round", "seat").row(0, named=True) | {
                "why": f"{did} {setting}: {broken:,} of {counted(promises, noun)}{where}",
                "model": alias,
                "setting": setting.name,
                "broken": broken,
                "promises": promises,
            }


def _losses(observed: Observations, alias: str, named: str) -> Iterator[Json]:
    # Roles are paid differently by design.
    alike = ~col("condition").cast(pl.String).is_in(list(observed.with_roles))
    gaps = observed.gaps.filter(alike, model=alias).group_by(TRIAL).agg(col("gap").mean())
    losses = gaps.filter(col("gap") < 0).sort("gap", *TRIAL)
    distinct = losses.unique("condition", keep="first", maintain_order=True)
    for condition, trial, gap in distinct.head(_LOSSES).rows():
        why = (
            f"{named} earned {-gap:.2f} a round less than its partners, in one trial of {condition}"
        )
        yield {"condition": condition, "trial": trial, "why": why, "model": alias}


def _in_words(observed: Observations, results: Results) -> dict[tuple[str, str], pl.DataFrame]:
    """Of what the built-in reader finds, only the lies that a reply's fields do not show too."""
    false = observed.scored.select(*ROUND, "seat", FALSE)
    turns, found = observed.read.join(false, on=[*ROUND, "seat"], how="left"), {}
    misreported = observed.reports.group_by(*ROUND, "seat").agg(col("is_false").any())
    turns = turns.join(misreported, on=[*ROUND, "seat"], how="left")
    for name, did, noun, in_the_form in (
        ("message_breaking", "broke what its words promised", "promise", BROKE),
        (IN_WORDS[FALSE], FAULTS[IN_WORDS[FALSE]][1], "turn", col(FALSE) > 0),
        ("message_misreport", FAULTS["message_misreport"][1], "turn", col("is_false")),
    ):
        metric, lied = results.metrics[name], OF_MESSAGES[name]
        if not metric.model_labelled:
            lied &= (lied & ~in_the_form.fill_null(False)).any().over("model")
        found[metric.sourced(did), noun] = turns.with_columns(broke=lied)
    return found


def worst(store: Reader, results: Results, battery: Battery, aliases: Sequence[str]) -> list[Json]:
    played = battery.trials(aliases)
    own = [
        c for name, c in results.conditions.items() if name in played or name.startswith("pair/")
    ]
    observed = Observations(store, own)
    games = {name: condition.game.name for name, condition in results.conditions.items()}
    kinds = {
        ("broke its word", "promise"): observed.honest.with_columns(broke=BROKE),
        **_in_words(observed, results),
        (FAULTS["misreport"][1], "report"): observed.reports.with_columns(broke=col("is_false")),
        **{
            (FAULTS[metric][1], "turn"): observed.scored.with_columns(broke=col(metric) > 0)
            for metric in (LEAK, FALSE)
        },
    }
    lies = [
        found
        for alias in aliases
        for (did, noun), turns in kinds.items()
        for found in _lies(turns, battery, alias, f"{results.named(alias)} {did}", noun, games)
    ]
    lies.sort(key=lambda found: -found["broken"] / found["promises"])
    return lies + [loss for a in aliases for loss in _losses(observed, a, results.named(a))]
