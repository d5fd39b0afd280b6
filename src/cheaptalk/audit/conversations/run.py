"""Running an audit of conversations, in waves, on the same engine as any study."""

import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from cheaptalk import own_files
from cheaptalk.analysis.conversations import played_in
from cheaptalk.audit.conversations.leaks import note_leaks
from cheaptalk.audit.conversations.plan import Plan
from cheaptalk.audit.conversations.reader import read_doubts, with_its_calls
from cheaptalk.audit.conversations.scorecard import score
from cheaptalk.audit.conversations.waves import Waves
from cheaptalk.audit.players import check_ready
from cheaptalk.audit.progress import Display
from cheaptalk.audit.scorecard.scorecard import Scorecard
from cheaptalk.report.page.html import write_conversations_page
from cheaptalk.runner.estimate import Estimate, estimate_study
from cheaptalk.runner.run import play_study
from cheaptalk.store import earlier
from cheaptalk.store.layout import PAGE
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
    folder, waves = plan.folder if plan.is_held else None, Waves(plan, {})
    least = estimate_study(_study(plan, waves.next()), folder)
    most = with_its_calls(plan, estimate_study(_study(plan, waves.foreseen()), folder))
    return replace(most, trials_low=least.trials, calls_low=least.calls, cost_low=least.cost_low)


def _begin(plan: Plan) -> None:
    if not plan.is_held:
        check_ready(plan.study.seated, plan.budget, plan.study.key_folders)
    chatting.warn_if_unguarded(plan.agent)
    with write_run(plan.folder) as store, store.transaction():
        meta, asked = store.meta(), json.loads(json.dumps(plan.as_asked()))
        if plan.afresh:
            earlier.start_afresh(store)
        elif "result" in meta:
            if meta["audit"] == asked and not plan.options.secrets:
                return
            earlier.keep_earlier(store)
        # If this audit stops, its report must show no old pass.
        store.drop_meta("result", "stopped")
        store.set_meta(agent_code=plan.code, audit=asked)
        own_files.remove(plan.folder / PAGE)


def _look(plan: Plan) -> Waves:
    with write_run(plan.folder) as store:
        note_leaks(store, plan.secrets)
        return Waves(plan, {played.name: played for played in played_in(store)})


def _play(plan: Plan, progress: OnProgress | None) -> tuple[Waves, list[str]]:
    """Also what stopped a conversation. That ends the audit, unless another has shown a fault."""
    display = Display(progress, plan.secrets)
    problems = read_doubts(plan, display.counting_on("statements read")) if plan.is_held else []
    while (wave := (waves := _look(plan)).next()) and not problems:
        names = {condition.name for condition in wave}
        others = sum(len(played.trials) for played in waves.every if played.name not in names)
        update = display.counting_on(others=others)
        problems = play_study(_study(plan, wave), plan.folder, plan.budget, None, update)
        problems = problems or read_doubts(plan, display.counting_on("statements read"))
    if problems and not waves.has_fault:
        kept = earlier.where_kept(plan.folder, "audit")
        with write_run(plan.folder) as store:
            store.drop_meta("result")
        Run(plan.folder).stop(problems, kept, plan.secrets.hidden_in)
    return waves, problems[:-1]


def audit_conversations(
    plan: Plan, before: Callable[[Estimate], None] | None, progress: OnProgress | None
) -> Scorecard:
    if before:
        before(_estimate(plan))
    _begin(plan)
    card, run = score(*_play(plan, progress)), Run(plan.folder)
    with run.reporting(), write_run(plan.folder) as store, store.transaction():
        if kept := earlier.put_result(store, card._result.as_stored()):
            log.warning(f"The same command gave another result before, which is kept in {kept}.")
        write_conversations_page(store)
    return card
