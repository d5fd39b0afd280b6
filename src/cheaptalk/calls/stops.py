"""Why a question got no answer."""


class Problem(str):
    """What kept a run from finishing, as the terminal tells it."""

    to_store: str
    """Without a service's own words, which may hold its address. A run stores no address."""


def to_store(problem: str) -> str:
    return problem.to_store if isinstance(problem, Problem) else problem


class TrialStopped(Exception):
    """This trial cannot go on now. The others can."""


class Stuck(TrialStopped):
    """The trial has come to a prompt that will never be answered."""


class SessionLost(TrialStopped):
    """A stateful agent may or may not have taken its turn, so its session cannot go on."""


class Halted(Exception):
    """This model takes no more calls. The reason is reported once, elsewhere."""
