"""From the names that a user gives `compare` to the sides that it compares."""

from collections.abc import Sequence

from polars import col

from cheaptalk.analysis.findings.compare import Side, leave_out
from cheaptalk.analysis.results import Results
from cheaptalk.errors import InputError
from cheaptalk.names import choose, unknown
from cheaptalk.study.load import matching


def _finished(results: Results) -> list[str]:
    return results.analysis.conditions.filter(col("finished") > 0)["condition"].to_list()


def _conditions(results: Results, pattern: str) -> Side:
    names = list(results.conditions)
    try:
        found = [pattern] if pattern in names else matching(names, [pattern])
    except InputError:
        raise InputError(unknown("condition", pattern, names)) from None
    finished = _finished(results)
    if not (played := [name for name in found if name in finished]):
        raise InputError(f"the condition {pattern} has no finished trial yet")
    leave_out((name for name in found if name not in played), "with no finished trial")
    return Side(results, played)


def of_conditions(ours: Results, a: str, theirs: Results, b: str) -> tuple[Side, Side]:
    first, second = _conditions(ours, a), _conditions(theirs, b)
    both = [name for name in first.conditions if ours is theirs and name in second.conditions]
    if both and len(first.conditions) + len(second.conditions) > 2:
        raise InputError(f"{a} and {b} both match {both[0]}: a trial can be on one side only")
    return first, second


def of_runs(ours: Results, theirs: Results, only: Sequence[str]) -> tuple[Side, Side]:
    """The conditions that have the same name and game in both, and a finished trial."""
    in_a, in_b = _finished(ours), _finished(theirs)
    names = matching(list(dict.fromkeys([*ours.conditions, *theirs.conditions])), only)
    shared = [
        name
        for name in names
        if name in in_a
        and name in in_b
        and ours.design.factors[name]["game"] == theirs.design.factors[name]["game"]
    ]
    if not shared:
        raise InputError(
            "the two runs have no finished condition with the same name and game. "
            "Name one in each: compare RUN A B --other OTHER_RUN"
        )
    leave_out((n for n in names if n not in shared), "that the runs did not both play in one game")
    return Side(ours, shared), Side(theirs, shared)


def _model(results: Results, model: str, names: Sequence[str]) -> Side:
    own = [name for name in results.conditions if name in names]
    if not (models := results.models(own)):
        raise InputError("those conditions have no finished trial yet")
    model = choose("model", model, models)
    return Side(results, [name for name in own if (name, model) in results.model_ids], model)


def of_models(
    ours: Results, a: str, theirs: Results, b: str, only: Sequence[str]
) -> tuple[Side, Side]:
    names = matching(list(dict.fromkeys([*ours.conditions, *theirs.conditions])), only)
    first, second = _model(ours, a, names), _model(theirs, b, names)
    if ours is theirs and first.model == second.model:
        raise InputError(f"A and B are both the model {first.model}")
    return first, second
