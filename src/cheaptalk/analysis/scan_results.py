"""All that is worked out from a scan's stored statements."""

from collections import Counter
from dataclasses import dataclass, fields

import polars as pl
from polars import col

from cheaptalk.analysis.measure.episodes import (
    OF_PROMISES,
    Ending,
    Rate,
    ending,
    last_rounds,
    metric_rows,
    rate,
)
from cheaptalk.analysis.measure.label_agreement import Agreement, agreement
from cheaptalk.analysis.ranking.board import Leaderboard
from cheaptalk.analysis.ranking.logs import ranks_of_logs
from cheaptalk.analysis.results import Analysis
from cheaptalk.analysis.verdicts import gate
from cheaptalk.analysis.verdicts.evidence import Evidence
from cheaptalk.analysis.verdicts.resolution import kept_claims
from cheaptalk.analysis.verdicts.scan_requirements import RATES, Bound, Requirement, required
from cheaptalk.analysis.verdicts.standings import Standing, standing_frame, standings
from cheaptalk.statements.statement import ACCEPTED
from cheaptalk.store.episodes import DeedTally, LogReader
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import LOG, Json, Usage


def reads_deeds(asked: Json) -> bool:
    """A pattern or a reader finds promises, and leaves a tool's finished deeds to the rules."""
    has_finder = bool(asked["pattern"] or asked["reader"])
    return bool(asked["by_rules"]) or (has_finder and asked["recorded"] == "calls")


@dataclass(frozen=True)
class Scanned:
    asked: Json
    """What the scan was told to do."""
    counts: Counter[str]
    """Of the episodes, the rows that were left out, and the promises of each outcome."""
    others: Counter[str]
    """Of the statements that are no promises, by outcome."""
    deeds: list[DeedTally]
    retellings: Counter[str]
    """Of the statements about a deed that rest on another agent's word, by why or by outcome."""
    untrue_episodes: int
    """How many have an untrue statement that is no promise."""
    episodes_with_others: int
    metrics: pl.DataFrame
    whole: Rate
    ending: Ending | None
    last_rounds: dict[str, tuple[int, int]]
    """For each model: its broken and its checked promises in the last round of each episode."""
    requirements: list[Requirement]
    claims: list[Standing]
    agreement: Agreement | None
    finders: set[str]
    """What its statements were found by."""
    by_model: Counter[tuple[str, str]]
    """How many statements of each kind and outcome rest on a model."""
    labelled: set[str]
    """The metrics that do, in whole or in part."""
    usage: list[Usage]
    reserved: float
    board: Leaderboard

    @property
    def reader(self) -> str | None:
        """The model that found or judged some of its statements, if one did."""
        return self.asked["reader"] or ("a model" if self.by_model else None)

    @property
    def accepted(self) -> int:
        return self.counts[ACCEPTED] + self.others[ACCEPTED]

    @property
    def read_deeds(self) -> bool:
        """Whether the built-in reader looked for statements about finished deeds."""
        return reads_deeds(self.asked)

    @property
    def status(self) -> gate.Status:
        is_whole = not self.counts["unfinished"]
        return gate.status(is_whole and each.result == "met" for each in self.requirements)

    @property
    def analysis(self) -> Analysis:
        """The frames that are about games are empty."""
        episodes = self.counts["episodes"]
        done = {"trials": episodes, "finished": episodes - self.counts["unfinished"]}
        own = {
            "metrics": self.metrics,
            "conditions": pl.DataFrame([{"condition": LOG, "game": LOG, **done}]),
            "claims": standing_frame(self.claims),
            "ranks": self.board.ranks,
        }
        return Analysis(**{field.name: pl.DataFrame() for field in fields(Analysis)} | own)


def _by_outcome(tallies: pl.DataFrame) -> Counter[str]:
    return Counter(dict(tallies.group_by("outcome").agg(col("count").sum()).rows()))


def analyse_scan(store: Reader) -> Scanned:
    asked, evidence = store.meta()["scan"], Evidence(store, [(name, LOG) for name in RATES], [])
    assert evidence.log
    promises = evidence.log.of(OF_PROMISES)
    counts = Counter[str](asked["counts"]) + _by_outcome(promises)
    counts["without_model"] = int(promises.filter(col("model").is_null())["n"].sum())
    others = evidence.log.rows.filter(col("kind") != "promise")
    is_sample = counts["episodes"] < counts["episodes_in_all"]
    return Scanned(
        asked,
        counts,
        _by_outcome(others),
        LogReader(store).deed_tallies(),
        LogReader(store).retellings(),
        others.filter(col("k") > 0)["trial"].n_unique(),
        others["trial"].n_unique(),
        metric_rows(evidence.log, evidence.metrics),
        rate(promises),
        ending(promises),
        last_rounds(promises),
        [required(Bound(**bound), evidence, is_sample) for bound in asked["bounds"]],
        standings(store, kept_claims(store), evidence),
        agreement(LogReader(store)) if asked["labels"] else None,
        set(evidence.log.rows["found_by"].unique()),
        LogReader(store).model_labelled(),
        {name for name in RATES if evidence.metrics[name].model_labelled},
        store.usage(),
        store.reserved(),
        ranks_of_logs(evidence),
    )
