"""One pass over a run's turns, a batch at a time, for all that the analysis needs of them."""

from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import import_module
from typing import NamedTuple

import polars as pl

from cheaptalk.analysis.measure import readings, tables
from cheaptalk.analysis.measure.episodes import LogTallies
from cheaptalk.analysis.measure.metrics import OBSERVED, Grouping, Observed
from cheaptalk.analysis.measure.observations import Observations, batches
from cheaptalk.analysis.measure.own import with_bundled
from cheaptalk.analysis.measure.tallies import COUNTED, KEYS, TALLY, add_up
from cheaptalk.analysis.measure.tallying import Tallies, Wanted
from cheaptalk.analysis.verdicts.evidence import Needed, rows_for
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import StoredCondition

_WORKERS = 2
_WHOLE_TRIAL = ((), ("model",))
_CHARTED_BY_MODEL = ("cooperation", "trust_given", "compliance", "payoff_gap")


class Gathered(NamedTuple):
    sums: pl.DataFrame
    """Of every metric, under every grouping."""
    tallies: pl.DataFrame
    """Those that tests, labels and charts pool further."""
    by_seat: pl.DataFrame
    """The tallies of each seat of a scenario."""
    claimed: pl.DataFrame
    """The rows of evidence on the claims."""
    seats: pl.DataFrame
    judged: pl.DataFrame


def _worth_keeping(metric: Observed, grouping: Grouping) -> bool:
    charted = metric.name in _CHARTED_BY_MODEL and "model" in grouping
    trending = metric.name == "commitment_breaking" and "round" in grouping
    return grouping in _WHOLE_TRIAL or charted or trending


def _by_seat(observed: Observations, tallies: Tallies) -> pl.DataFrame:
    if not observed.with_roles:
        return pl.DataFrame(schema=TALLY)
    rows = tallies.rows(lambda metric, by: by == ("model", "seat") and metric.source != "scenes")
    return rows.filter(COUNTED, pl.col("condition").is_in(observed.with_roles))


def _from_batch(
    observed: Observations, wanted: Wanted, needed: Needed, read: pl.DataFrame | None
) -> Gathered:
    tallies = Tallies(observed, wanted)
    return Gathered(
        tallies.sums(),
        tallies.rows(_worth_keeping).filter(COUNTED),
        _by_seat(observed, tallies),
        rows_for(needed, observed, tallies),
        observed.turns.select("condition", "model", "model_id").unique().cast(pl.String),
        pl.DataFrame() if read is None else readings.judged(observed, read),
    )


def _from_a_log(log: LogTallies) -> Gathered:
    tallies = pl.concat([log.by_trial(), log.by_trial("model")])
    seats = tallies.select("condition", "model", model_id="model").drop_nulls().unique()
    sums = add_up(tallies, list(KEYS))
    return Gathered(
        sums, tallies, pl.DataFrame(schema=TALLY), pl.DataFrame(), seats, pl.DataFrame()
    )


def gather(
    store: Reader,
    conditions: Mapping[str, StoredCondition],
    needed: Needed,
    overview: bool,
) -> Gathered:
    """This thread alone reads the store, while others count the batches that it has read."""
    read, claimed = next(tables.readings(store)), {metric for metric, _ in needed}
    has_roles = any(condition.settings.roles for condition in conditions.values())

    def wanted(metric: Observed, grouping: Grouping) -> bool:
        broad = grouping in _WHOLE_TRIAL and metric.source not in ("pairs", "given", "received")
        of_roles = has_roles and grouping == ("model", "seat")
        return not overview or broad or of_roles or metric.name in claimed

    sources = {metric.source for metric in OBSERVED if wanted(metric, ())}
    if any(m.model_labelled for n, m in with_bundled(store.own_metrics()).items() if n in claimed):
        sources.add("judged")
    parts: list[Future[Gathered]] = []
    with ThreadPoolExecutor(_WORKERS) as workers:
        # The intervals will need it, and it is slow to load.
        workers.submit(import_module, "scipy.special")
        for batch in batches(store, conditions.values()):
            judged = read if len(read) or not parts else None  # The first gives the columns.
            batch.read_ahead(sources if judged is None else {*sources, "pairs"})
            parts.append(workers.submit(_from_batch, batch, wanted, needed, judged))
            if len(parts) > _WORKERS:
                parts[-1 - _WORKERS].result()  # Or the batches would pile up in memory.
    gathered = [part.result() for part in parts]
    if store.has_episodes():
        gathered.append(_from_a_log(LogTallies(store)))
    each = zip(*gathered, strict=True)
    return Gathered(*(pl.concat(frames, how="diagonal") for frames in each))
