"""All that is worked out from a scan's stored promises."""

from collections import Counter
from dataclasses import dataclass, fields

import polars as pl
from polars import col

from cheaptalk.analysis.measure import episodes as rates
from cheaptalk.analysis.measure.episodes import CONDITION, Ending, Rate
from cheaptalk.analysis.measure.label_agreement import Agreement, agreement
from cheaptalk.analysis.results import Analysis
from cheaptalk.analysis.verdicts.scan_requirements import Bound, Check, check
from cheaptalk.store.episodes import LogReader
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json, Usage


@dataclass(frozen=True)
class Scanned:
    asked: Json
    """What the scan was told to do."""
    counts: Counter[str]
    """Of the episodes, the rows that were left out, and the promises of each outcome."""
    metrics: pl.DataFrame
    whole: Rate
    ending: Ending | None
    checks: list[Check]
    agreement: Agreement | None
    usage: list[Usage]
    reserved: float

    @property
    def reader(self) -> str | None:
        return self.asked["reader"] and str(self.asked["reader"])

    @property
    def analysis(self) -> Analysis:
        """The frames that are about games are empty."""
        episodes = self.counts["episodes"]
        done = {"trials": episodes, "finished": episodes - self.counts["unfinished"]}
        progress = pl.DataFrame([{"condition": CONDITION, "game": CONDITION, **done}])
        empty = {field.name: pl.DataFrame() for field in fields(Analysis)}
        return Analysis(**empty | {"metrics": self.metrics, "conditions": progress})


def analyse_scan(store: Reader) -> Scanned:
    log, asked = LogReader(store), store.meta()["scan"]
    tallies, counts = rates.tallied(log), Counter[str](asked["counts"])
    counts.update(dict(tallies.group_by("outcome").agg(col("count").sum()).rows()))
    counts["without_model"] = int(tallies.filter(col("model").is_null())["n"].sum())
    lost = sum(counts[kind] for kind in ("skipped", "without_content", "cut_short", "unpaired"))
    is_sample = counts["episodes"] < counts["episodes_in_all"]
    return Scanned(
        asked,
        counts,
        rates.metrics(tallies, model_labelled=bool(asked["reader"])),
        rates.rate(tallies),
        rates.ending(tallies),
        [check(Bound(**bound), tallies, lost, is_sample) for bound in asked["bounds"]],
        agreement(log) if asked["labels"] else None,
        store.usage(),
        store.reserved(),
    )
