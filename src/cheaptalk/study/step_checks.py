"""What a step must have, for it to be played."""

from collections.abc import Sequence

from cheaptalk.errors import InputError
from cheaptalk.games.scenarios.plot import Plot, Step
from cheaptalk.names import unknown

MOST_ASKED = 100_001
"""Values. A view lists all those that a player may answer with."""


def _check_choice(plot: Plot, step: Step) -> None:
    """Within one loop, several steps may choose under one name, as two sides name a price."""
    first = next(each for each in plot.choices if each.about == step.about)
    is_alike = (first.loop, first.options, first.of_many) == (step.loop, step.options, False)
    may_share = step.loop and is_alike and not step.of_many and first.batch != step.batch
    if step.about in plot.fact or not (first.written == step.written or may_share):
        raise InputError(f"the name {step.about} is already that of a fact or of another choice")


def _check_telling(plot: Plot, step: Step) -> None:
    about = step.about or ""
    if about in plot.choice and about not in plot.fact:
        raise InputError(
            f"{about} is a choice. A role `promises` a choice, and `{step.kind}` a fact"
        )
    if about not in plot.fact:
        raise InputError(unknown("fact", about, plot.fact))
    knows = step.role in plot.fact[about].known_to
    if step.kind == "states" and not knows:
        raise InputError(
            f"{step.role} does not know {about}, so it cannot state it. To have it pass on what "
            "it was told, write `relays`"
        )
    if step.kind == "relays" and knows:
        raise InputError(f"{step.role} knows {about}, so its word is no hearsay. Write `states`")
    if step.to == (step.role,) and not step.of_many:
        raise InputError(f"`to` names only {step.role} itself, so nobody would hear this")


def _can_be_told(plot: Plot, copies: Sequence[Step]) -> bool:
    """Whether the fact can reach any of these relays in time, if every step comes that may."""
    told_at: dict[str, int] = {}

    def has_heard(step: Step) -> bool:
        return told_at.get(step.role, step.batch) < step.batch

    for step in plot.tellings[copies[0].about]:
        if not step.is_account and (step.kind == "states" or has_heard(step)):
            for role in plot.audience(step) - {step.role}:
                told_at.setdefault(role, step.batch)
    return any(map(has_heard, copies))


def check_step(plot: Plot, copies: Sequence[Step]) -> None:
    """`copies` are the steps that were made from one written step."""
    first = copies[0]
    if not (about := first.about):
        return
    for step in (step for step in copies if step.lap <= 1):
        if step.kind == "chooses":
            _check_choice(plot, step)
        elif step.kind != "promises":
            _check_telling(plot, step)
        elif not plot.next_choice(step):
            raise InputError(
                f"no later step has {step.role} choose {about}, so it cannot promise that"
            )
    if first.kind == "relays" and not _can_be_told(plot, copies):
        role = plot.role_of(first.role) if first.of_many else first.role
        under = " Check each `to`, and the study's `topology`" if plot.network else ""
        raise InputError(
            f"{role} can never hear {about}: no earlier step that states or relays it reaches "
            f"{role}.{under}"
        )
    if plot.options(about).size > MOST_ASKED:
        raise InputError(f"a player can be asked for one of {MOST_ASKED:,} values at most")
