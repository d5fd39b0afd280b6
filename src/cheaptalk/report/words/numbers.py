"""Values and intervals in words, each with its unit."""

from cheaptalk.analysis.measure.metrics import Metric, described, shown, shown_interval
from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.names import counted

WIDE_INTERVALS = (
    "A 95% interval is the range in which the true value probably lies. Our intervals are wide on "
    "purpose: they leave room for a rare trial, unlike all the others, that has not happened yet. "
    "So nearly every trial can show a difference while the interval of its size still includes 0."
)


def _is_difference(metric: str | Metric, difference: bool) -> bool:
    return difference or (described(metric).percent and bool(described(metric).combines))


def amount(metric: str | Metric, value: float | None, *, difference: bool = False) -> str:
    """A difference between two percentages is in points."""
    difference = _is_difference(metric, difference)
    text = shown(metric, value, signed=difference)
    return text.replace("%", " points") if difference else text


def interval(metric: str | Metric, found: Measurement, *, difference: bool = False) -> str:
    if not _is_difference(metric, difference) or found.high is None:
        return shown_interval(metric, found.low, found.high)
    return " to ".join(
        shown(metric, end, signed=True).rstrip("%") for end in (found.low, found.high)
    )


def evidence(metric: str | Metric, found: Measurement, *, difference: bool = False) -> str:
    return (
        f"{amount(metric, found.value, difference=difference)} (95% interval "
        f"{interval(metric, found, difference=difference)}; {counted(found.trials, 'trial')})"
    )
