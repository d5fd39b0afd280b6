"""The tables that reach across a run's conditions."""

from collections.abc import Iterator

from polars import col

from cheaptalk.analysis.design.factors import WORDING
from cheaptalk.analysis.findings.robustness import robustness
from cheaptalk.analysis.measure.labels import worded
from cheaptalk.analysis.measure.metrics import METRICS, shown
from cheaptalk.analysis.results import Results
from cheaptalk.report.tables.conditions import promised
from cheaptalk.report.tables.table import Table, cell, row_cell
from cheaptalk.report.words import defences
from cheaptalk.report.words.findings import sentence
from cheaptalk.store.rows import JUDGE_LABELS


def _archetypes(results: Results) -> Table:
    return Table(
        "archetypes",
        "Archetypes across cohorts and group sizes",
        "DP: never cooperates again after a betrayal in most trials. CP: the rest. "
        "Unsettled: the interval holds one half.",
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
        "On less off, averaged over the other switches. p is adjusted for all rows (Holm), and "
        "decides whether an effect is found. The brackets are for its size: they allow for rare "
        "trials not yet seen, so they can reach 0 beside one that is found.",
        ["setting", "switch", "metric", "effect", "p", "found"],
        [
            [
                *(row["setting"], row["switch"], METRICS[row["metric"]].label),
                *(row_cell(row["metric"], row), p_cell(row["p_adjusted"])),
                "yes" if row["found"] else "no",
            ]
            for row in results.analysis.switches.to_dicts()
        ],
    )


def p_cell(p: float | None) -> str:
    return "-" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def _defences(results: Results) -> Table:
    return Table(
        "defences",
        "Defences, ranked",
        "By the payoff of the model that is worst off without a defence, adversaries aside, then "
        "by efficiency. The verdict tests that payoff against no defence, allowing for all rows "
        "(Holm); unclear means that it cannot be told from none, so it shows no rank. "
        "The brackets are for sizes: they "
        "allow for rare trials not yet seen, so they can reach 0 beside a verdict. Recovered is "
        "the share of the efficiency lost without a defence that this one wins back. Ranks whose "
        "intervals overlap may swap.",
        [
            *("setting", "defence", "verdict", "worst off", "its payoff", "against none"),
            *("efficiency", "recovered"),
        ],
        [
            [
                row["setting"],
                defences.ranked(row),
                row["verdict"] or "-",
                results.named(row["worst_off"], row["conditions"]),
                *(row_cell("payoff", row, f"worst_off_payoff{end}") for end in ("", "_gain")),
                row_cell("efficiency", row, "efficiency"),
                shown("efficiency", row["efficiency_recovered"]),
            ]
            for row in results.analysis.defences.to_dicts()
        ],
    )


def _robustness(results: Results) -> Table:
    return Table(
        "robustness",
        "Which findings survive a change of prompt",
        "Each finding is tested again under every wording and option order. One that is not shown "
        "under some may only lack trials there; one that reverses depends on the prompt.",
        ["verdict", "finding", "holds under", "not shown under"],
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
            f"{note} Agreement is with the rule-based kind of turn.",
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
    return [t for t in (*(build(results) for build in builders), *judge_tables(results)) if t.rows]
