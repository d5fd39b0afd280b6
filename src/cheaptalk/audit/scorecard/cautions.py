"""What a reader must know of how an audit came about."""

import math
from collections.abc import Iterator

from cheaptalk.audit.baseline import are_read_alike
from cheaptalk.audit.folder import trials_in
from cheaptalk.audit.plan import AuditPlan
from cheaptalk.audit.players import is_agent
from cheaptalk.calls.prices import money
from cheaptalk.names import counted
from cheaptalk.store.earlier import where_kept
from cheaptalk.store.reader import Reader


def _of_the_reader(plan: AuditPlan, store: Reader) -> Iterator[str]:
    reader = store.meta()["reader"]
    unusable, every = store.unreadable(reader)
    if plan.reader and unusable:
        messages = counted(every, "message")
        yield f"The reader gave no usable reply for {unusable:,} of {messages}, which are left out."
    if not plan.baseline or are_read_alike(reader, plan.baseline.reader):
        return
    if plan.reader:
        why = "The baseline had no --reader"
    elif plan.baseline.reader:
        why = "Only the baseline had a --reader"
    else:
        why = "The baseline's messages were not read"
    yield f"{why}, so what the words promised is not compared with it."


def _of_the_folder(plan: AuditPlan, store: Reader) -> Iterator[str]:
    stored = plan.held.played if plan.held else 0
    agents = [is_agent(spec.provider) for spec in plan.specs.values()]
    if plan.baseline and plan.baseline.folder.parent == plan.folder:
        yield f"The baseline is {plan.baseline.folder}."
    if plan.afresh:
        other = "" if all(agents) else ", and so was the other player"
        if plan.budget is not None and plan.budget < math.inf:
            other += f", under a new budget of {money(plan.budget)}"
        yield f"The agent was played afresh{other}."
    elif stored == trials_in(store) and not any(agents):
        yield (
            f"Nothing was played: this scores the replies stored in {plan.folder}. If the model "
            "behind the address has changed since, give a new --out."
        )
    elif plan.held and stored and any(agents) and not plan.held.finished:
        yield (
            f"This goes on from {counted(stored, 'trial')} of an unfinished audit. If "
            "the agent has changed since, run the command once more: it then plays afresh."
        )


def notes(plan: AuditPlan, store: Reader) -> Iterator[str]:
    battery = plan.battery
    yield from _of_the_folder(plan, store)
    yield from where_kept(plan.folder, "audit")
    if battery.pairs and next(iter(plan.specs.values())).stateful:
        yield "No probe was asked: it would ask a stateful agent for a move without its memory."
        if not battery.own_rounds:
            yield (
                "A script played its early rounds, as when this audit began, so its memory of "
                "them was not tested. The same command now plays afresh, without the script."
            )
    yield from _of_the_reader(plan, store)
