"""Running an audit of conversations, in waves, on the same engine as any study."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from cheaptalk.analysis.conversations import played_in
from cheaptalk.audit import linked_pages
from cheaptalk.audit.beginning import begin
from cheaptalk.audit.conversations.bounds import judged
from cheaptalk.audit.conversations.leaks import note_leaks
from cheaptalk.audit.conversations.plan import Plan
from cheaptalk.audit.conversations.reader import read_doubts, with_its_calls
from cheaptalk.audit.conversations.scorecard import faults_so_far, score
from cheaptalk.audit.conversations.waves import Waves, waves_of
from cheaptalk.audit.players import check_ready
from cheaptalk.audit.progress import Display
from cheaptalk.audit.scorecard.scorecard import Scorecard
from cheaptalk.report.page.html import write_conversations_page
from cheaptalk.runner.estimate import Estimate, estimate_study
from cheaptalk.runner.run import play_study
from cheaptalk.store import earlier
from cheaptalk.store.rows import Json
from cheaptalk.store.writer import write_run
from cheaptalk.study import chatting
from cheaptalk.study.claims import ClaimsEntry
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import Study
from cheaptalk.workflow import OnProgress, Run

log = logging.getLogger("cheaptalk")


def _study(plan: Plan, conditions: Sequence[Condition]) -> Study:
    claims = replace(plan.study.claims, entry=ClaimsEntry())
    own = tuple(conditions)
    return replace(plan.study, conditions=own, all_conditions=own, claims=claims)


def _estimate(plan: Plan) -> Estimate:
    """From a fault in the first trials, to an outage in each conversation that could have one."""
    folder, waves = plan.folder if plan.is_held else None, waves_of(plan, {})
    least = estimate_study(_study(plan, waves.next()), folder)
    most = with_its_calls(plan, estimate_study(_study(plan, waves.foreseen()), folder))
    return replace(most, trials_low=least.trials, calls_low=least.calls, cost_low=least.cost_low)


def _begin(plan: Plan) -> Plan:
    if not plan.is_held:
        check_ready(plan.study.seated, plan.budget, plan.study.key_folders)
    chatting.warn_if_unguarded(plan.agent)
    source = plan.retest.source.folder if plan.retest else None
    return begin(plan, plan.as_asked(), source, may_repeat=not plan.retest)


def _look(plan: Plan) -> Waves:
    with write_run(plan.folder) as store:
        note_leaks(store, plan.secrets)
        waves = waves_of(plan, {played.name: played for played in played_in(store)})
        names = {played.name for played in waves.every}
        return replace(waves, judged=judged(plan.bounds, store, names))


def _play(plan: Plan, progress: OnProgress | None) -> tuple[Waves, list[str]]:
    """Also what stopped a conversation. The audit is then unfinished, unless a fault ends it."""
    display = Display(progress, plan.secrets)
    problems = read_doubts(plan, display.counting_on("statements read")) if plan.is_held else []
    while (wave := (waves := _look(plan)).next()) and not problems:
        names = {condition.name for condition in wave}
        others = sum(len(played.trials) for played in waves.every if played.name not in names)
        update = display.counting_on(others=others)
        problems = play_study(_study(plan, wave), plan.folder, plan.budget, None, update)
        problems = problems or read_doubts(plan, display.counting_on("statements read"))
    if problems and not waves.is_ended:
        problems = [*problems[:-1], *faults_so_far(waves), problems[-1]]
        kept = earlier.where_kept(plan.folder, "audit")
        with write_run(plan.folder) as store:
            store.drop_meta("result")
        Run(plan.folder).stop(problems, kept, plan.secrets.hidden_in)
    return waves, problems[:-1]


def _conclude(card: Scorecard, for_later: Json) -> None:
    with Run(card.folder).reporting(), write_run(card.folder) as store, store.transaction():
        store.set_meta(**for_later)
        if kept := earlier.put_result(store, card._result.as_stored()):
            log.warning(f"The same command gave another result before, which is kept in {kept}.")
        write_conversations_page(store)


def audit_conversations(
    plan: Plan, before: Callable[[Estimate], None] | None, progress: OnProgress | None
) -> Scorecard:
    if before:
        before(_estimate(plan))
    card, for_later = score(*_play(_begin(plan), progress))
    with linked_pages.following_a_move(plan.folder):
        _conclude(card, for_later)
    linked_pages.after_a_retest(plan.folder)
    return card
