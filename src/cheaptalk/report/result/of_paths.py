"""The commonest paths of a team's false values, as a result's examples."""

from dataclasses import replace

from cheaptalk.analysis.measure.common_paths import Way, common_paths
from cheaptalk.names import counted, some_of
from cheaptalk.report.result.result import Example, Result
from cheaptalk.report.words.paths import path_sentence
from cheaptalk.store.reader import Reader

_MOST_PATHS, _MOST_CONDITIONS = 8, 3


def _example(way: Way, title: str, names_conditions: bool) -> Example:
    condition, trial, number, path, events, checks = way.first
    sentence = path_sentence(path, events, checks)
    lines = [f"In round {path.round} of trial {trial}, {sentence}"]
    if names_conditions:
        counts = [f"{name} ({many:,})" for name, many in way.conditions.most_common()]
        lines = [
            f"In {condition}, trial {trial}, round {path.round}: {sentence}",
            f"This path was seen in {some_of(counts, _MOST_CONDITIONS, 'other condition')}.",
        ]
    place: dict[str, str | int] = {"condition": condition, "trial": trial}
    return Example(title, lines, place | {"path": number})


def with_commonest_paths(store: Reader, result: Result) -> Result:
    ways, first_trials = common_paths(store)
    if not ways:
        return result
    counts = [way.conditions.total() for way in ways]
    among = counted(sum(counts), "false value")
    if first_trials:
        among += f" in each condition's first {counted(first_trials, 'trial')}"
    examples, several = [], len(store.conditions()) > 1
    for way, many in zip(ways[:_MOST_PATHS], counts, strict=False):
        which = "Another path"
        if many == counts[0]:
            which = (
                "The commonest path" if counts.count(many) == 1 else "One of the commonest paths"
            )
        examples.append(_example(way, f"{which}, taken by {many:,} of {among}", several))
    printed = len(result.examples[: result.examples_printed]) + 1
    return replace(result, examples=[*result.examples, *examples], examples_printed=printed)
