"""The difference between two conditions, metric by metric."""

import polars as pl

from cheaptalk.analysis.metrics import NAMES, marked
from cheaptalk.analysis.results import Results
from cheaptalk.analysis.samples import holm, mean_difference, permutation_p
from cheaptalk.play.records import ADVERSARY

_COLUMNS = {
    **dict.fromkeys(("metric", "model", "model_id"), pl.String),
    **dict.fromkeys(("a", "b", "difference", "low", "high", "p"), pl.Float64),
    **dict.fromkeys(("trials_a", "trials_b"), pl.Int64),
}


def compare_conditions(results: Results, a: str, b: str) -> pl.DataFrame:
    """`a` less `b`: pooled, and for each model in both, unless it is alone in both."""
    in_a, in_b = ({m for c, m in results.model_ids if c == name} - {ADVERSARY} for name in (a, b))
    shared = sorted(in_a & in_b) if len(in_a | in_b) > 1 else []
    rows = []
    for model in (None, *shared):
        for metric in NAMES:
            pair = (
                results.samples.get(metric, [a], model),
                results.samples.get(metric, [b], model),
            )
            gap = mean_difference([pair])
            if gap.value is not None:
                model_id = results.model_ids.get((a, model or ""))
                values = (side.measure().value for side in pair)
                test = (gap.value, gap.low, gap.high, permutation_p([pair]))
                rows.append((metric, model, model_id, *values, *test, *map(len, pair)))
    table = pl.DataFrame(rows, _COLUMNS, orient="row")
    adjusted = pl.Series(holm(table["p"].to_list()), dtype=pl.Float64)
    return marked(table.with_columns(p_adjusted=adjusted))
