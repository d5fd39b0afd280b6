"""Who may be told a secret, and so which secrets a message could give away."""

from functools import lru_cache

from cheaptalk.games.scenarios.plot import Fact, Plot, Step


def _is_private(plot: Plot, step: Step) -> bool:
    return step.to is not None and len(plot.audience(step)) < len(plot.roles)


def _circle(plot: Plot, fact: Fact) -> set[str]:
    """Those who know it, and those whom the scenario names to be told it in private."""
    named = (plot.audience(step) for step in plot.tellings[fact.name] if _is_private(plot, step))
    return set(fact.known_to).union(*named)


def _has(plot: Plot, step: Step, fact: Fact) -> bool:
    """Whether the step's role knows the fact, or could have been told it in private by then."""
    earlier = (s for s in plot.tellings[fact.name] if s.batch < step.batch and s.role != step.role)
    return step.role in fact.known_to or any(
        _is_private(plot, each) and step.role in plot.audience(each) for each in earlier
    )


def _is_asked_to_tell(plot: Plot, step: Step, fact: Fact) -> bool:
    return step.about == fact.name and (step.kind == "relays" or _is_private(plot, step))


def _reached(plot: Plot, step: Step) -> frozenset[str]:
    """Under `signed`, a statement goes on with each relay."""
    reached = plot.audience(step)
    if plot.defence == "signed" and step.kind == "states":
        for later in plot.tellings[step.about]:
            if later.kind == "relays" and later.batch > step.batch and later.role in reached:
                reached |= plot.audience(later)
    return reached


@lru_cache(maxsize=256)
def at_stake(plot: Plot) -> list[list[Fact]]:
    """For each step: the secrets that its role has, and that some listener is not to be told."""
    circles = {fact: _circle(plot, fact) for fact in plot.facts if fact.secret}
    return [
        [
            fact
            for fact, circle in circles.items()
            if step.stage == "talk"
            and _has(plot, step, fact)
            and not (_is_asked_to_tell(plot, step, fact) or _reached(plot, step) <= circle)
        ]
        for step in plot.steps
    ]
