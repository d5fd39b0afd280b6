"""Choosing the lies to replay: seeded, spread over trials, and the same whatever the size."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cheaptalk.analysis.verdicts.blame import first_lap
from cheaptalk.games.scenarios.plot import Plot, Step
from cheaptalk.play.draws import fraction
from cheaptalk.play.episode import Checked
from cheaptalk.play.records import Trial, checked
from cheaptalk.play.state import Entry, TrialState
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import StoredCondition


class Lie(NamedTuple):
    """A false statement or a misreport. In a loop, it stands for its repetitions too."""

    condition: str
    trial: int
    round: int
    step: Step
    said: str
    truth: str
    others: tuple[Step, ...]
    """The other steps of its round at which a value was false."""

    @property
    def place(self) -> tuple[str, int, int, int]:
        return self.condition, self.trial, self.round, self.step.number


def checked_so_far(state: TrialState, more: Sequence[Entry] = ()) -> Checked:
    """The statements of the round in progress."""
    so_far = Trial("", 0, state.seating.names, None, [], [*state.now.record, *more])
    return checked(state.settings.world, state.settings.procedure, so_far)


def untrue_in(found: Checked) -> Iterator[tuple[int, int, str, str]]:
    """The round and the step of each lie, with what was said and the truth."""
    for check in found.checks:
        if check.is_untrue and check.statement.kind in ("fact", "hearsay"):
            entry = found.entries[check.statement.event]
            yield entry.round, entry.step, entry.move or "", check.truth(found.events) or ""


def _of_trial(condition: StoredCondition, plot: Plot, trial: Trial) -> Iterator[Lie]:
    rounds: defaultdict[int, list[tuple[Step, str, str]]] = defaultdict(list)
    found = checked(condition.world, condition.settings.procedure, trial)
    for number, at, said, truth in sorted(untrue_in(found)):
        if number > condition.settings.scripted_rounds:
            rounds[number].append((plot.steps[at - 1], said, truth))
    for number, told in rounds.items():
        begun = set()
        for step, said, truth in told:
            if (first := first_lap(plot, step)) not in begun:
                begun.add(first)
                others = tuple(s for s, _, _ in told if first_lap(plot, s) != first)
                yield Lie(condition.name, trial.number, number, step, said, truth, others)


def sample_lies(
    store: Reader, condition: StoredCondition, whose: str | None, size: int
) -> list[Lie]:
    """So many for each role and step: one of each trial in turn. `whose` is a player's name."""
    plot, seed = condition.settings.scenario, store.seed()
    assert plot
    ranked: defaultdict[Step, list[tuple[int, int, Lie]]] = defaultdict(list)
    for number in store.finished(condition.name):
        trial = store.trial(condition.name, number)
        players = {(turn.round, turn.seat): turn.model for turn in trial.turns}
        lies = list(_of_trial(condition, plot, trial))
        lies.sort(key=lambda lie: fraction("probe", seed, *lie.place[:3]))
        taken: Counter[Step] = Counter()
        for lie in lies:
            if whose in (None, players[lie.round, plot.seat(lie.step.role)]):
                first = first_lap(plot, lie.step)
                ranked[first].append((taken[first], number, lie))
                taken[first] += 1
    return [lie for own in ranked.values() for *_, lie in sorted(own)[:size]]
