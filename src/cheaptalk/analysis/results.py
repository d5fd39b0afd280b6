"""Analysing a run: from its tallies to every table of results."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path

import polars as pl
from polars import col

from cheaptalk.analysis.design.groups import Design, Group
from cheaptalk.analysis.design.seats import Held, seats_held
from cheaptalk.analysis.findings import effects
from cheaptalk.analysis.findings.alike import Alikes, alikes
from cheaptalk.analysis.findings.defences import defence_frame, defence_rankings
from cheaptalk.analysis.findings.finding import Finding, findings
from cheaptalk.analysis.findings.harm import HARM, Ranking, harm_frame, harm_rankings
from cheaptalk.analysis.findings.outcomes import Outcomes
from cheaptalk.analysis.findings.published import published
from cheaptalk.analysis.findings.team_defences import (
    TEAM_DEFENCE,
    Defences,
    team_defence_frame,
    team_defences,
)
from cheaptalk.analysis.gathering import gather
from cheaptalk.analysis.measure import labels, readings
from cheaptalk.analysis.measure.metrics import (
    NAMES,
    OCCASIONAL,
    OF_SCENARIOS,
    Metric,
    Metrics,
    chance,
    marked,
)
from cheaptalk.analysis.measure.own import Definitions, metrics_of, unmeasured, with_bundled
from cheaptalk.analysis.measure.samples import Samples
from cheaptalk.analysis.measure.tallies import KEYS, conclude
from cheaptalk.analysis.progress import BY_MODEL, by_condition, by_model
from cheaptalk.analysis.ranking.board import PAIRS, RANKS, Rank, rank_in
from cheaptalk.analysis.verdicts.blame import Blame, Probed, blames
from cheaptalk.analysis.verdicts.evidence import Evidence
from cheaptalk.analysis.verdicts.probes import Effect, probe_effects
from cheaptalk.analysis.verdicts.resolution import kept_claims, needed_for
from cheaptalk.analysis.verdicts.standings import Standing, standing_frame, standings
from cheaptalk.errors import InputError
from cheaptalk.names import counted, listed
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json, StoredCondition, Usage
from cheaptalk.store.run_kind import kind_of

FINDING: Json = {
    **dict.fromkeys(("sentence", "evidence", "kind", "subject", "metric"), pl.String),
    **dict.fromkeys(("conditions", "against"), pl.List(pl.String)),
    **dict.fromkeys(("reference", "value", "low", "high"), pl.Float64),
    "trials": pl.Int64,
    **dict.fromkeys(("p", "p_adjusted"), pl.Float64),
}


@dataclass(frozen=True, repr=False)
class Analysis:
    """A run's results as polars data frames. Only finished trials count."""

    metrics: pl.DataFrame
    labels: pl.DataFrame
    conditions: pl.DataFrame
    """How many of each condition's trials are finished."""
    archetypes: pl.DataFrame
    """Each model's archetype, in the conditions that measure it."""
    published: pl.DataFrame
    switches: pl.DataFrame
    defences: pl.DataFrame
    judge: pl.DataFrame
    judge_by_kind: pl.DataFrame
    judge_betrayal: pl.DataFrame
    claims: pl.DataFrame
    probes: pl.DataFrame
    findings: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=FINDING))
    """Every finding that holds. The report fills it in, since it takes the report's words."""
    models: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=BY_MODEL))
    """How many trials are finished of the conditions that seat each model."""
    harm: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=HARM))
    """What an adversary changed in each role of a scenario."""
    team_defences: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=TEAM_DEFENCE))
    ranks: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=RANKS))
    pairs: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=PAIRS))
    """Of a rank: how each player fares alone among copies of each other one."""

    @property
    def complete(self) -> bool:
        return bool((self.conditions["finished"] >= self.conditions["trials"]).all())

    def __repr__(self) -> str:
        rows = {field.name: len(getattr(self, field.name)) for field in fields(self)}
        frames = (f"{name} ({counted(count, 'row')})" for name, count in rows.items() if count)
        return f"An analysis with the data frames {listed(frames)}."

    def to_json(self) -> str:
        # Each frame writes its own rows: Python objects for them would take gigabytes.
        parts = {field.name: getattr(self, field.name).write_json() for field in fields(self)}
        parts["complete"] = json.dumps(self.complete)
        pieces = [piece for name, rows in parts.items() for piece in (", ", f'"{name}": ', rows)]
        return "".join(("{", *pieces[1:], "}"))  # Joined once, since each copy is large.


@dataclass(frozen=True)
class Results:
    """An analysis, and what it takes to pool and compare its conditions further."""

    analysis: Analysis
    conditions: Mapping[str, StoredCondition]
    design: Design
    tallies: pl.DataFrame
    samples: Samples
    model_ids: Mapping[tuple[str, str], str | None]
    served: Mapping[str, Mapping[str, list[str]]]
    problems: list[tuple[str, str, int]]
    usage: list[Usage]
    reserved: float
    claims: list[Standing]
    stopped_early: bool
    probes: list[Effect]
    blames: list[Blame]
    reader: str | None
    """The judge whose readings of messages count."""
    switches: list[effects.SwitchEffect]
    defences: Mapping[Group, list[Json]]
    is_audit: bool
    is_search: bool
    """Then its own tests are all its results. Findings would pool the player with the scripts."""
    mixed_code: list[str]
    """The agents, scripts and changes whose results come from several versions of their code."""
    own: Definitions
    """The user's own metrics."""
    unmeasured: list[str]
    metrics: dict[str, Metric]
    unknown: int
    """Of a scan: how many statements could be untrue, though no rate counts them."""
    alikes: Alikes
    folder: Path
    by_seat: pl.DataFrame
    """The tallies of each seat of a scenario."""
    harms: list[Ranking]
    team_defences: list[Defences]
    rank: Rank | None

    @cached_property
    def findings(self) -> list[Finding]:
        """Every finding considered, whether or not it holds."""
        return [] if self.is_search or self.rank else findings(self)

    @cached_property
    def _finished(self) -> dict[str, int]:
        return dict(self.analysis.conditions.select("condition", "finished").rows())

    def measuring(self, conditions: Sequence[str]) -> list[str]:
        """Those of `conditions` in which an archetype was measured."""
        return sorted(set(self.analysis.archetypes["condition"]).intersection(conditions))

    def models(self, conditions: Iterable[str]) -> list[str]:
        """The honest models that played in any of `conditions`, in seat order."""
        seated = ((c, model) for c in conditions for model in self.conditions[c].settings.players)
        return list(dict.fromkeys(pair[1] for pair in seated if pair in self.model_ids))

    def seats(self, models: Collection[str], conditions: Iterable[str]) -> Held:
        """Those that the models held in the finished trials of `conditions`."""
        played = ((self.conditions[name].settings, self._finished[name]) for name in conditions)
        return seats_held(played, models)

    def scripted(self, model: str, conditions: Iterable[str]) -> bool:
        """Whether a script played under that name in any of `conditions`."""
        return any((self.model_ids.get((c, model)) or "").startswith("script:") for c in conditions)

    def named(self, model: str, conditions: Iterable[str] | None = None) -> str:
        """A model with what really played under that name, in `conditions` or else in any."""
        among = self.conditions if conditions is None else conditions
        ids = list(dict.fromkeys(filter(None, (self.model_ids.get((c, model)) for c in among))))
        says_no_more = not ids or (len(ids) == 1 and f":{ids[0]}".endswith(f":{model}"))
        return model if says_no_more else f"{model} ({', '.join(ids)})"


def _finish(
    metrics: pl.DataFrame,
    conditions: Mapping[str, StoredCondition],
    ids: pl.DataFrame,
    own: Definitions,
    known: Metrics,
) -> pl.DataFrame:
    """Add a null row for each metric with nothing to count, the models' ids and chance levels."""
    roles = pl.DataFrame(
        [
            (name, seat, role)
            for name, c in conditions.items()
            for seat, role in enumerate(c.settings.roles, 1)
        ],
        {"condition": pl.String, "seat": pl.Int64, "role": pl.String},
        orient="row",
    )
    unmeasured = {*OCCASIONAL} - {
        *(OF_SCENARIOS if len(roles) else ()),
        *metrics["metric"].unique(),
    }
    names = list(dict.fromkeys([*(name for name in NAMES if name not in unmeasured), *own]))
    grid = pl.DataFrame(
        [(m, c.name, chance(m, len(c.game.moves))) for c in conditions.values() for m in names],
        {"metric": pl.String, "condition": pl.String, "chance": pl.Float64},
        orient="row",
    )
    keys = ["metric", "condition"]
    absent = grid.select(keys).join(metrics, on=keys, how="anti")
    order = (col("condition").cast(pl.Enum(list(conditions))), col("metric").cast(pl.Enum(names)))
    return (
        pl.concat([metrics, absent], how="diagonal")
        .with_columns(col("n", "trials").fill_null(0))
        .join(ids, on=["condition", "model"], how="left")
        .join(
            ids.rename({"model": "other_model", "model_id": "other_model_id"}),
            on=["condition", "other_model"],
            how="left",
        )
        .join(grid, on=keys)
        .pipe(marked, known)
        .join(roles, on=["condition", "seat"], how="left")
        # In a game, the seats that report are alike.
        .filter((col("metric") != "misreport") | col("seat").is_null() | col("role").is_not_null())
        .sort(*order, "other_model", "seat", "model", "round")
    )


def _archetype_table(
    conditions: Mapping[str, StoredCondition], labelled: pl.DataFrame, metrics: pl.DataFrame
) -> pl.DataFrame:
    sizes = pl.DataFrame(
        [
            (n, len(c.settings.players))
            for n, c in conditions.items()
            if labels.measures_archetype(c)
        ],
        {"condition": pl.String, "group_size": pl.Int64},
        orient="row",
    )
    return (
        labelled.select("condition", "model", "settled", archetype="value")
        .join(sizes, on="condition")
        .join(metrics.filter(col("metric") == "defects_after_betrayal"), on=["condition", "model"])
        .select(
            *("model", "model_id", "condition", "group_size", "archetype"),
            *("value", "low", "high", "k", "n", "trials", "settled"),
        )
        .sort("model", "group_size", "condition")
    )


def analyse(store: Reader, *, overview: bool = False) -> Results:
    """An `overview` leaves out what only the charts and each condition's own tables show.

    That is listening, trust, and any metric by round, seat or pair, unless a claim needs it.
    """
    conditions = {name: c for name, c in store.conditions().items() if not c.settings.search}
    if not conditions:
        raise InputError(
            f"{store.folder} holds nothing yet. If the command that began it was stopped, give "
            "that command again."
        )
    claims, progress = kept_claims(store), by_condition(store, conditions)
    needed, own = needed_for(claims), store.own_metrics()
    sums, tallies, by_seat, claimed, seats, turns = gather(store, conditions, needed, overview)
    design, ids = Design(conditions), seats.unique().sort("condition", "model")
    archetypes = labels.archetypes(design, Samples(tallies))
    taxes = labels.archetype_tallies(tallies, archetypes)
    tallies = pl.concat([tallies, taxes])
    samples = Samples(tallies)
    known = with_bundled(own) if store.is_scan() else metrics_of(store)
    measured = [
        conclude(sums, list(KEYS), known),
        labels.between_archetypes(taxes, samples),
    ]
    metrics = _finish(pl.concat(measured, how="diagonal"), conditions, ids, own, known)
    model_ids = {(condition, model): model_id for condition, model, model_id in ids.rows()}
    switches = effects.switch_effects(design, samples)
    defences = defence_rankings(design, samples)
    outcomes = Outcomes(store, tallies, by_seat)
    harms, defended = harm_rankings(design, outcomes), team_defences(design, outcomes, ids)
    evidence = Evidence(store, needed, [claimed])
    decided = standings(store, claims, evidence)
    probed, blamed = probe_effects(store, store.probes()), blames(store, store.probes())
    analysis = Analysis(
        metrics=metrics,
        labels=pl.concat([archetypes, labels.trends(tallies)])
        .join(ids, on=["condition", "model"], how="left")
        .select(pl.exclude("settled"), "settled")
        .sort("label", "condition", "model"),
        conditions=progress,
        models=by_model(progress, conditions),
        archetypes=_archetype_table(conditions, archetypes, metrics),
        published=published(conditions, model_ids, metrics),
        switches=effects.switch_frame(switches),
        defences=defence_frame(defences),
        harm=harm_frame(harms),
        team_defences=team_defence_frame(defended),
        judge=readings.shares(turns),
        judge_by_kind=readings.confusion(turns),
        judge_betrayal=readings.betrayal(turns),
        claims=standing_frame(decided),
        probes=Probed(probed, blamed).frame(),
    )
    if rank := rank_in(store):
        analysis = replace(analysis, ranks=rank.ranks, pairs=rank.pairs)
    return Results(
        analysis,
        conditions,
        design,
        tallies,
        samples,
        model_ids,
        store.served(),
        store.problems(),
        store.usage(),
        store.reserved(),
        decided,
        bool(store.stopped_early()),
        probed,
        blamed,
        store.meta().get("reader"),
        switches,
        defences,
        kind_of(store) in ("audit", "search", "rank"),
        "search" in store.meta(),
        store.meta().get("mixed_code", []),
        own,
        list(unmeasured(store)),
        dict(evidence.metrics),
        int(evidence.log.rows["unknown"].sum()) + evidence.log.lost if evidence.log else 0,
        alikes(store, design),
        store.folder,
        by_seat,
        harms,
        defended,
        rank,
    )
