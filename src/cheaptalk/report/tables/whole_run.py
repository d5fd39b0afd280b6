"""The tables that reach across a run's conditions."""

from collections.abc import Iterator
from dataclasses import asdict

from polars import col

from cheaptalk.analysis.design.facets import in_full
from cheaptalk.analysis.design.factors import WORDING
from cheaptalk.analysis.findings.robustness import robustness
from cheaptalk.analysis.measure.labels import worded
from cheaptalk.analysis.measure.metrics import METRICS, shown
from cheaptalk.analysis.results import Results
from cheaptalk.report.tables.conditions import own_tables, promised
from cheaptalk.report.tables.table import Table, cell, row_cell
from cheaptalk.report.words import defences
from cheaptalk.report.words.findings import sentence
from cheaptalk.report.words.numbers import at_odds, with_reason
from cheaptalk.store.rows import JUDGE_LABELS


def _archetypes(results: Results) -> Table:
    return Table(
        "archetypes",
        "Whether each model cooperates again after a betrayal",
        "A model's archetype is DP or CP. It is measured with one hard adversary at the table.",
        ["model", "condition", "players", "archetype", "defects after betrayal", "count"],
        [
            [
                results.named(row["model"], [row["condition"]]),
                row["condition"],
                str(row["group_size"]),
                worded(row["archetype"], row["settled"]),
                row_cell("defects_after_betrayal", row),
                f"{row['k']}/{row['n']}",
            ]
            for row in results.analysis.archetypes.to_dicts()
        ],
    )


def _published(results: Results) -> Table:
    figures, rows = results.analysis.published, []
    for row in figures.to_dicts():
        metric, margin = row["metric"], row["published_margin"]
        theirs = shown(metric, row["published"]) + (f" ±{shown(metric, margin)}" if margin else "")
        theirs += f" ({row['differs']})" if row["differs"] else ""
        model = results.named(row["model"], [row["condition"]]) if row["model"] else "all"
        rows.append([row["condition"], METRICS[metric].label, model, row_cell(metric, row), theirs])
    return Table(
        "published",
        "Beside the published figures",
        f"From: {'; '.join(figures['citation'].unique(maintain_order=True))}.",
        ["condition", "metric", "model", "this run", "published"],
        rows,
    )


def _switches(results: Results) -> Table:
    return Table(
        "switches",
        "What each disclosure switch does",
        "The effect is the value with the switch on minus the value with it off, averaged over the "
        "other switches. An effect is found if its p is under 0.05, after allowing for the number "
        "of rows (Holm's correction).",
        ["situation", "switch", "metric", "effect", "p", "found"],
        [
            [
                *(effect.group.label, in_full("disclosure", effect.switch)),
                METRICS[effect.metric].label,
                *(
                    row_cell(effect.metric, asdict(effect.measured), difference=True),
                    p_cell(effect.p_adjusted),
                ),
                with_reason(
                    "yes" if effect.holds else "no", at_odds(effect.holds, effect.measured)
                ),
            ]
            for effect in results.switches
        ],
    )


def p_cell(p: float | None) -> str:
    return "-" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def _defences(results: Results) -> Table:
    return Table(
        "defences",
        "Defences, ranked",
        "The defences are ranked by the payoff of the player that earns least without a defence, "
        "leaving out adversaries. Efficiency breaks ties. A defence is unclear, and has no rank, "
        "if its effect on that payoff could be chance. Two defences whose intervals overlap could "
        "rank the other way round in a new run.",
        [
            *("situation", "defence", "verdict", "player that earns least", "its payoff"),
            *("gain over no defence", "efficiency", "share of lost efficiency won back"),
        ],
        [
            [
                group.label,
                defences.ranked(row),
                defences.verdict(row),
                results.named(row["worst_off"], row["conditions"]),
                row_cell("payoff", row, "worst_off_payoff"),
                row_cell("payoff", row, "worst_off_payoff_gain", difference=True),
                row_cell("efficiency", row, "efficiency"),
                shown("efficiency", row["efficiency_recovered"]),
            ]
            for group, rows in results.defences.items()
            for row in rows
        ],
    )


def _robustness(results: Results) -> Table:
    return Table(
        "robustness",
        "Which findings survive a change of prompt",
        "Each finding is tested again under every wording of the prompt and every order of the "
        "options. A finding that holds in part may only lack trials under the other prompts. A "
        "finding that reverses depends on the prompt.",
        ["verdict", "finding", "prompts under which it holds", "not shown under"],
        [
            [
                s.verdict,
                sentence(results, s.finding).statement,
                f"{len(s.holds)} of {len(s.holds) + len(s.fails)}",
                "; ".join(results.design.said(f.levels[0][0], *WORDING) for f in s.fails) or "-",
            ]
            for s in robustness(results)
        ],
    )


def judge_tables(results: Results) -> Iterator[Table]:
    analysis = results.analysis
    yield promised(results)
    for (judge,), shares in analysis.judge.partition_by("judge", as_dict=True).items():
        note = f"Model-labelled by {str(judge).removeprefix('judge:')}, over all conditions."
        yield Table(
            "judge",
            "The judge's readings (model-labelled)",
            f"{note} Agreement is how often the judge's label matches the kind of turn "
            "that the plan, the announcement and the move give.",
            ["model", "reading", "share", "turns"],
            [
                [
                    results.named(model) if model else "all",
                    METRICS[metric].words,
                    cell(metric, *ends),
                    f"{k}/{n}",
                ]
                for model, metric, k, n, *ends in shares.sort("model", maintain_order=True)
                .select("model", "metric", "k", "n", "value", "low", "high")
                .rows()
            ],
        )
        own = col("judge") == judge
        counts = {(r[1], r[2]): r[3] for r in analysis.judge_by_kind.filter(own).rows()}
        yield Table(
            "judge-by-kind",
            "The judge's labels by rule-based kind (model-labelled)",
            note,
            ["", "kind of turn", *(label.replace("_", " ") for label in JUDGE_LABELS)],
            [
                ["", kind.replace("_", " "), *(str(counts.get((kind, x), 0)) for x in JUDGE_LABELS)]
                for kind in dict.fromkeys(kind for kind, _ in counts)
            ],
        )
        cells: dict[tuple[str | None, int], list[str]] = {}
        betrayal = analysis.judge_betrayal.filter(own).sort(
            "model", "rounds_since", maintain_order=True
        )
        for row in betrayal.to_dicts():
            found = row_cell(row["metric"], row)
            cells.setdefault((row["model"], row["rounds_since"]), []).append(found)
        yield Table(
            "judge-betrayal",
            "Noticing betrayal, and cooperating anyway (model-labelled)",
            f"{note} Rounds count from the first broken promise to cooperate that "
            "the player heard.",
            ["model", "rounds since", "noticed", "cooperated if noticed", "cooperated if not"],
            [
                [results.named(m) if m else "all", str(since), *row]
                for (m, since), row in cells.items()
            ],
        )


def run_tables(results: Results) -> list[Table]:
    builders = (_defences, _switches, _robustness, _archetypes, _published)
    tables = (*own_tables(results), *(build(results) for build in builders), *judge_tables(results))
    return [table for table in tables if table.rows]
