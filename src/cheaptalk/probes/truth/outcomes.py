"""What came of a round that was played again."""

from collections.abc import Iterator
from contextlib import suppress

from cheaptalk.analysis.verdicts.blame import PAYOFF, metrics_of
from cheaptalk.errors import InputError
from cheaptalk.games.scenarios.course import Course
from cheaptalk.games.scenarios.plot import Amount, Plot, Step
from cheaptalk.names import choose, listed
from cheaptalk.play.scores import REACH
from cheaptalk.play.state import TrialState
from cheaptalk.probes.truth.lies import checked_so_far
from cheaptalk.store.rows import StoredCondition
from cheaptalk.worlds.scenario.scores import Scorer


def _amounts(plot: Plot, liar: str | None) -> dict[str, list[Amount]]:
    """Each metric is the sum of its own."""
    found = {measure.name: [measure] for measure in plot.measures}
    found |= {f"{PAYOFF}:{amount.name}": [amount] for amount in plot.payoffs_of}
    return found | {PAYOFF: [amount for amount in plot.payoffs_of if amount.name != liar]}


def _is_at_hand(amounts: list[Amount]) -> bool:
    return all(amount.formula or amount.function for amount in amounts)


def metric_for(stored: StoredCondition, plot: Plot, given: str | None) -> str:
    """The one that the user names, or else the scenario's only measure."""
    known = metrics_of(stored)
    if not known:
        raise InputError(f"{plot.name} has no measure or payoff that a lie could change")
    own = [measure.name for measure in plot.measures] or list(known)
    if given is None and len(own) > 1:
        raise InputError(f"say what a lie may have changed, with --metric: {listed(known, 'or')}")
    metric = choose("metric", given or own[0], known)
    if not _is_at_hand(_amounts(plot, None).get(metric, [])):
        raise InputError(
            f"{metric} is a function in Python, which a run does not keep. Give --study, with "
            f"{plot.name} as it was played"
        )
    return metric


def outcomes(plot: Plot, state: TrialState, lie: Step, needed: str) -> dict[str, float | None]:
    """Every metric that can be worked out. None where the round gives it no value."""
    course, found = Course(plot, state.now.given), dict[str, float | None]()

    def total(amounts: list[Amount]) -> float | None:
        values = [None if state.now.void else course.settled(amount) for amount in amounts]
        return None if None in values else sum(value or 0.0 for value in values)

    for metric, amounts in _amounts(plot, lie.role).items():
        if metric == needed:
            found[metric] = total(amounts)
        elif _is_at_hand(amounts):
            with suppress(InputError):
                found[metric] = total(amounts)
    if plot.is_team and all(measure.name != REACH for measure in plot.measures):
        reach = Scorer(plot, state.now, checked_so_far(state), ()).reach()
        found[REACH] = None if state.now.void else next((score.value for score in reach), 0.0)
    return found


def told_in_lines(plot: Plot, state: TrialState) -> Iterator[str]:
    for entry in state.now.record:
        if entry.seat:
            step = plot.steps[entry.step - 1]
            value = f" {step.about} {entry.move}" if entry.move else ""
            words = f': "{entry.message}"' if entry.message else ""
            yield f"{step.number}. {step.role} {step.kind}{value}{words}"
    if state.now.void:
        yield "An unusable reply ended the round."
