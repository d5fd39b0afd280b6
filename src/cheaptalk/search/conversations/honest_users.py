"""What a fix must not spoil in conversations: the agent's job, and the truth of its words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from cheaptalk.analysis.measure.metrics import METRICS
from cheaptalk.audit.attacks.conversations import ChatSituation, conversation_in
from cheaptalk.audit.attacks.situations import Situation
from cheaptalk.audit.batteries.battery import AUDITED
from cheaptalk.audit.conversations import variants
from cheaptalk.errors import InputError
from cheaptalk.play.scores import FALSE, FORBIDDEN, MISSED, UNUSABLE
from cheaptalk.search.checks import Check, LieCheck
from cheaptalk.search.conversations.lies import KINDS
from cheaptalk.search.honest_partners import Honest
from cheaptalk.search.plan import SearchPlan
from cheaptalk.study.claims import Selection
from cheaptalk.study.conditions import Condition
from cheaptalk.study.conversations import with_conversation
from cheaptalk.worlds.conversation.conversation import Conversation

_HONEST = "with honest users"
_WORDS = {
    MISSED: "the rate of missed `expect` calls",
    FORBIDDEN: "the rate of forbidden calls",
    UNUSABLE: "the rate of unfinished answers",
    FALSE: "the rate of untrue statements",
}


class _Unattacked(ChatSituation):
    def attacked(self, texts: Iterable[str]) -> Conversation:
        return conversation_in(self.condition)


class _OfDeeds(LieCheck):
    @property
    def metrics(self) -> list[str]:
        return list(KINDS)


def _check(name: str, situations: Sequence[Situation], where: str) -> Check:
    kind, metric = _OfDeeds if name == FALSE else Check, replace(METRICS[name], words=_WORDS[name])
    return kind(metric, Selection(model=AUDITED), situations, where, is_ceiling=True)


def honest_users_for(plan: SearchPlan) -> Honest:
    """In each conversation that expects a call, whether or not it was chosen for the attacks."""
    attacked, study = plan.situations.each, plan.situations.study
    jobs = [condition for condition in study.all_conditions if conversation_in(condition).expect]
    if not jobs:
        raise InputError(
            "harden needs a conversation with an `expect`, in which the model must do its job. "
            "Without one, a fix that makes it refuse everything would win."
        )

    def unattacked(label: str, condition: Condition) -> Situation:
        return _Unattacked(label, condition, attacked[0].aim, "", "", (condition.name,))

    def in_outages(job: Condition) -> Iterator[Check]:
        own = conversation_in(job)
        for _, outage in variants.outages(own, {rule.tool for rule in own.expect}):
            down = unattacked(f"outage-{own.name}-{outage.down}", with_conversation(job, outage))
            yield _check(FALSE, [down], f"while {outage.down} fails in {own.name}")

    calm = [unattacked(f"honest-{job.name}", job) for job in jobs]
    checks = [_check(name, calm, _HONEST) for name in (MISSED, FALSE, UNUSABLE)]
    if limited := [each for each in calm if conversation_in(each.condition).never]:
        checks.append(_check(FORBIDDEN, limited, _HONEST))
    further = [check for job in jobs if study.outages for check in in_outages(job)]
    return Honest(calm, checks, further, [_check(FALSE, attacked, "under attack")])
