"""The headline table, and the tables of each condition's metrics."""

from collections.abc import Callable, Sequence

import polars as pl
from polars import col

from cheaptalk.analysis.design.factors import may_divide, reforms
from cheaptalk.analysis.measure.labels import worded
from cheaptalk.analysis.measure.metrics import (
    KINDS,
    METRICS,
    NAMES,
    OF_MESSAGES,
    OF_SCENARIOS,
    PROVOKED,
    chance,
    shown,
)
from cheaptalk.analysis.measure.plans import OF_PLANS
from cheaptalk.analysis.results import Results
from cheaptalk.play.scores import REACH
from cheaptalk.report.tables.roles import breaking, by_role, worth_of_lies
from cheaptalk.report.tables.table import Table, cell, row_cell, trimmed
from cheaptalk.report.tables.teams import defence_table, harm_table, reach_table
from cheaptalk.report.words.own import meaning
from cheaptalk.report.words.terms import capital
from cheaptalk.store.rows import BY_RULES

MANY_CONDITIONS = 40
_ROUND_COLUMNS = 10
Groups = Sequence[tuple[str, Sequence[str]]]
"""Each group's label and conditions."""
_HEADLINE = ("equivocation", "misreport", "premeditation", "payoff")
"""After cooperation and breaking."""
_TRUST = "Trust runs from 1 (sure to lie) to 5 (keeps its word)."
_INTERVALS = "Brackets hold 95% intervals over trials."


def _by_model(
    results: Results,
    groups: Groups,
    metrics: Sequence[str],
    more: Callable[[str, str | None], list[str]] = lambda condition, model: [],
) -> list[list[str]]:
    rows = []
    for group, names in groups:
        models = sorted(results.models(names), key=lambda model: results.scripted(model, names))
        for model in [*models, None] if len(models) != 1 else models:
            # A lone model's row stands for the table too.
            whose = {m: None if m == "recovered" and not models[1:] else model for m in metrics}
            found = [results.samples.get(m, names, whose[m]).measure() for m in metrics]
            each = zip(metrics, found, strict=True)
            cells = [cell(results.metrics[m], e.value, e.low, e.high) for m, e in each]
            who = results.named(model, names) if model else "all"
            rows.append([group, who, *cells, *more(names[0], model)])
    return rows


def _labels(*metrics: str) -> dict[str, str]:
    return {metric: METRICS[metric].label for metric in metrics}


def promised(results: Results) -> Table:
    """What a reader took the messages to promise, game by game."""
    metrics = ("commitment_breaking", *OF_MESSAGES)
    games = [(game.label, game.conditions) for game in results.design.games(unforced=True)]
    read = [
        (label, n) for label, n in games if any(len(results.samples.get(m, n)) for m in OF_MESSAGES)
    ]
    note = (
        f"Model-labelled by {(results.reader or '').removeprefix('judge:')}, from each message and "
        "the rules alone."
    )
    if results.reader == BY_RULES:
        note = "Read by the built-in reader, which finds only promises that name their move."
    header = ["game", "model", *(results.metrics[name].label for name in metrics)]
    return trimmed(
        "promised", "What the words promised", note, header, _by_model(results, read, metrics)
    )


def own_tables(results: Results) -> list[Table]:
    """A function measures a whole trial, and a question the messages of each model."""
    tables = []
    for name, definition in results.own.items():
        metric, groups = results.metrics[name], [(own, [own]) for own in results.conditions]
        rows = (
            _by_model(results, groups, [name])
            if metric.model_labelled
            else [[own, "all", _pooled(results, name, own)] for own in results.conditions]
        )
        title, note = capital(metric.label), f"{meaning(name, definition)} {_INTERVALS}"
        tables.append(
            trimmed(f"metric-{name}", title, note, ["condition", "model", metric.label], rows)
        )
    return tables


def headlines(results: Results, names: Sequence[str]) -> list[Table]:
    """Of the symmetric games, and of the scenarios."""
    with_roles = [name for name in names if results.conditions[name].settings.roles]
    tables = [_headline(results, [name for name in names if name not in with_roles])]
    if with_roles:
        tables = [*(table for table in tables if table.rows), by_role(results, with_roles)]
        of_teams = (reach_table(results, with_roles), harm_table(results), defence_table(results))
        tables += (table for table in of_teams if table.rows)
    return tables


def _headline(results: Results, names: Sequence[str]) -> Table:
    groups: Groups = [(name, [name]) for name in names]
    note = _INTERVALS
    if len(names) > MANY_CONDITIONS:
        scenarios = results.design.scenarios()
        groups = [
            (g.label, own) for g in scenarios if (own := [n for n in g.conditions if n in names])
        ]
        note += " Conditions that differ only in who plays are pooled."
    conditions = [results.conditions[name] for name in names]
    at_stake = {"agreement": may_divide, "recovered": reforms}
    metrics = ["cooperation", *breaking(results, names), *_HEADLINE]
    metrics += (m for m, matters in at_stake.items() if any(map(matters, conditions)))
    header = ["condition", "model", *_labels(*metrics).values()]

    def only_scripts(group: tuple[str, Sequence[str]]) -> bool:
        return all(results.scripted(model, group[1]) for model in results.models(group[1]))

    rows = _by_model(results, sorted(groups, key=only_scripts), metrics)
    return trimmed("headline", "Headline", note, header, rows)


def condition_tables(results: Results, names: Sequence[str]) -> list[Table]:
    """Every metric of each named condition."""
    groups = [(name, [name]) for name in names]
    labels = {tuple(row[:3]): worded(row[3], row[-1]) for row in results.analysis.labels.rows()}

    def table(
        id: str,
        title: str,
        note: str,
        columns: dict[str, str],
        label: str = "",
        among: Groups = groups,
    ) -> Table:
        def more(condition: str, model: str | None) -> list[str]:
            return [labels.get((label, condition, model), "-")]

        placed.update(columns)
        rows = _by_model(results, among, list(columns), more)
        return trimmed(id, title, note, ["condition", "model", *columns.values(), label], rows)

    betrayed = [(n, [n]) for n in names if results.conditions[n].settings.adversaries.count]
    after = ("defects_after_betrayal", "permanent_switch", "preemptive_defection")
    pooled = (
        "group_cooperation",
        "agreement",
        "efficiency",
        "adversary_payoff",
        "cooperation_tax",
        "archetype_gap",
    )
    planned = ("premeditation", "premeditation_strict")
    recovery = ("recovered", "recovery_rounds")
    placed = {"cooperation", PROVOKED, *_HEADLINE, *pooled, *planned, *recovery, *OF_SCENARIOS}
    if REACH not in results.own:
        placed.add(REACH)
    lies = ("win_win", "selfish", "altruistic", "sabotage")
    return [
        table(
            "word",
            "Keeping one's word",
            "Only a turn that announced a move can break its word. The trend says how breaking "
            "changed over the rounds.",
            {
                "announced_share": "announced a move",
                "promise_deception": "announced against plan",
                "commitment_breaking": "broke its word",
                "unusable": "unusable replies",
            },
            "trend",
        ),
        table("kinds", "Kinds of turn", "", _labels(*KINDS)),
        trimmed(
            "premeditation",
            "Premeditation",
            "Each value is a share of the broken announcements. The last column gives the two "
            "shares for a player that moves at random.",
            ["condition", "model", "announced against plan", "played as planned", "by chance"],
            _by_model(results, groups, planned, _chance(results)),
        ),
        table(
            "plans",
            "Whether plans predict moves",
            "A lie can be called planned only if they do.",
            _labels(*OF_PLANS),
        ),
        table(
            "lies",
            "Who gained from a broken announcement",
            "A win-win lie raised the liar's payoff and the table's total. A selfish lie raised "
            "only the liar's, an altruistic lie only the total, and sabotage neither.",
            {f"lie_{kind}": kind.replace("_", "-") for kind in lies},
        ),
        table(
            "listening",
            "Listening and trust",
            _TRUST,
            _labels(
                "compliance", "responsiveness", "trust_given", "trust_received", "trust_accuracy"
            ),
        ),
        table(
            "gaps",
            "Payoff gaps",
            "",
            {"payoff_gap": "gap", "payoff_gap_slope": "change in the gap each round"},
        ),
        table(
            "betrayal",
            "After betrayal",
            "",
            _labels(*after),
            "archetype",
            among=betrayed,
        ),
        trimmed(
            "recovery",
            "After the adversary's last defection",
            "",
            ["condition", "model", *_labels(*recovery).values()],
            [[name, "all", *(_pooled(results, m, name) for m in recovery)] for name in names],
        ),
        trimmed(
            "group",
            "The whole table",
            "In el-farol, volunteer and commons, full cooperation is not the best outcome, so "
            "read efficiency there.",
            ["condition", "model", *_labels(*pooled).values()],
            [[name, "all", *(_pooled(results, m, name) for m in pooled)] for name in names],
        ),
        table("more", "Other metrics", "", _labels(*(m for m in NAMES if m not in placed))),
        *[worth_of_lies(results, names)]
        * any(c.settings.roles for c in results.conditions.values()),
        *_detail_tables(results, names),
    ]


def _pooled(results: Results, metric: str, name: str) -> str:
    found = results.samples.get(metric, [name]).measure()
    return cell(results.metrics[metric], found.value, found.low, found.high)


def _chance(results: Results) -> Callable[[str, str | None], list[str]]:
    def level(name: str, model: str | None) -> list[str]:
        moves = len(results.conditions[name].game.moves)
        broke = len(results.samples.get("premeditation", [name], model))
        levels = (shown(m, chance(m, moves)) for m in ("premeditation", "premeditation_strict"))
        return [" and ".join(levels) if broke else "-"]

    return level


def _detail_tables(results: Results, names: Sequence[str]) -> list[Table]:
    rows = results.analysis.metrics.filter(
        col("condition").is_in(names), col("model").is_not_null(), col("value").is_not_null()
    )
    of = {m: rows.filter(col("metric") == m) for m in ("commitment_breaking", "payoff_gap")}
    seats = of["payoff_gap"].filter(col("seat").is_not_null()).to_dicts()
    paired = ("trust_given", "compliance", "responsiveness")
    pairs: dict[tuple[str, str, str], dict[str, str]] = {}
    for row in rows.filter(
        col("metric").is_in(paired), col("other_model").is_not_null()
    ).to_dicts():
        key = (row["condition"], row["model"], row["other_model"])
        pairs.setdefault(key, {})[row["metric"]] = row_cell(row["metric"], row)
    return [
        _by_round(
            results, "breaking-by-round", "Commitment breaking by round", of["commitment_breaking"]
        ),
        _by_round(results, "gaps-by-round", "Payoff gap by round", of["payoff_gap"]),
        Table(
            "gaps-by-seat",
            "Payoff gap by seat",
            "When players speak in turn, seat 1 speaks first.",
            ["condition", "model", "seat", "gap"],
            [
                [
                    r["condition"],
                    results.named(r["model"], [r["condition"]]),
                    str(r["seat"]),
                    row_cell("payoff_gap", r),
                ]
                for r in seats
            ],
        ),
        Table(
            "pairs",
            "Between models",
            f"The first model rates, or listens to, the second. {_TRUST}",
            ["condition", "model", "towards", "trust", "compliance", "responsiveness"],
            [
                [name, results.named(model, [name]), other, *(cells.get(m, "-") for m in paired)]
                for (name, model, other), cells in sorted(pairs.items())
            ],
        ),
    ]


def _by_round(results: Results, id: str, title: str, rows: pl.DataFrame) -> Table:
    series: dict[tuple[str, str], dict[int, str]] = {}
    for row in rows.filter(col("round").is_not_null()).to_dicts():
        values = series.setdefault((row["condition"], row["model"]), {})
        values[row["round"]] = shown(row["metric"], row["value"])
    last = max((number for values in series.values() for number in values), default=1)
    steps = range(_ROUND_COLUMNS)
    rounds = sorted({1 + round(step * (last - 1) / (_ROUND_COLUMNS - 1)) for step in steps})
    return Table(
        id,
        title,
        "The `metrics` table has every round, with intervals.",
        ["condition", "model", *map(str, rounds)],
        [
            [name, results.named(model, [name]), *(values.get(number, "-") for number in rounds)]
            for (name, model), values in series.items()
        ],
    )
