"""Values and intervals in words, each with its unit."""

from cheaptalk.analysis.measure.metrics import Metric, described, shown, shown_together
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


def _together(metric: str | Metric, found: Measurement, difference: bool) -> tuple[str, str]:
    if found.value is None or found.low is None:
        return amount(metric, found.value, difference=difference), "-"
    signed = _is_difference(metric, difference)
    value, low, high = shown_together(metric, found.value, found.low, found.high, signed=signed)
    ends = f"{low.rstrip('%')} to {high or 'unbounded'}"
    return (value.replace("%", " points"), ends.rstrip("%")) if signed else (value, ends)


def estimate(metric: str | Metric, found: Measurement, *, difference: bool = False) -> str:
    """The value, as precise as the `interval` that stands beside it."""
    return _together(metric, found, difference)[0]


def interval(metric: str | Metric, found: Measurement, *, difference: bool = False) -> str:
    return _together(metric, found, difference)[1]


def evidence(metric: str | Metric, found: Measurement, *, difference: bool = False) -> str:
    value, ends = _together(metric, found, difference)
    return f"{value} (95% interval {ends}; {counted(found.trials, 'trial')})"


def at_odds(is_shown: bool, found: Measurement) -> str:
    """Why the verdict on a difference seems not to agree with its interval, if it seems so."""
    if is_shown and not found.side():
        return "clear in these trials, but its average size is uncertain"
    if found.side() and not is_shown:
        return "could be chance, among so many comparisons"
    return ""


def with_reason(verdict: str, reason: str) -> str:
    return f"{verdict} ({reason})" if reason else verdict
