"""Running the audit, on the same engine as any study."""

import logging
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from cheaptalk.analysis.results import analyse
from cheaptalk.arguments import refusing_overlaps
from cheaptalk.audit import linked_pages
from cheaptalk.audit.attacks import texts
from cheaptalk.audit.auditor import Auditor
from cheaptalk.audit.batteries.study_file import load_vacant
from cheaptalk.audit.beginning import begin
from cheaptalk.audit.conversations.plan import plan_of
from cheaptalk.audit.conversations.retest import study_of
from cheaptalk.audit.conversations.run import audit_conversations
from cheaptalk.audit.folder import stored_battery
from cheaptalk.audit.options import AuditOptions
from cheaptalk.audit.plan import AuditPlan, plan_audit
from cheaptalk.audit.players import check_ready
from cheaptalk.audit.scorecard import scoring
from cheaptalk.audit.scorecard.cautions import notes
from cheaptalk.audit.scorecard.scorecard import Scorecard
from cheaptalk.names import several
from cheaptalk.players.agent import Agent, agent_id, chat_id
from cheaptalk.report.ci.files import CiFiles
from cheaptalk.report.page.html import write_page
from cheaptalk.runner.estimate import Estimate
from cheaptalk.store import earlier, family
from cheaptalk.store.rows import Json
from cheaptalk.store.writer import write_run
from cheaptalk.study.chatting import warn_of_roles
from cheaptalk.study.load import StudySource
from cheaptalk.workflow import OnProgress, Run

log = logging.getLogger("cheaptalk")


def _as_asked(plan: AuditPlan) -> Json:
    """What a later command must know of this one. It holds no secret."""
    battery = plan.battery
    return {
        "battery": stored_battery(battery),
        "attacks": [text.line for text in plan.options.attacks],
        "partial": bool(battery.left_out),
        "require": list(plan.options.require),
        "secrets": len(plan.options.secrets),
        "prompt": bool(plan.secrets.prompts),
        "stateful": battery.own_rounds,
        "retest_of": plan.retest and str(plan.retest.source),
        "may_grow": plan.options.may_grow,
        "claims": [
            criterion.claim.model_dump(mode="json")
            for criterion in plan.criteria
            if criterion.requirement.claim
        ],
        "baseline": plan.baseline and plan.baseline.folder.name,
        "reader": plan.reader and plan.reader.id,
    }


def _begin(plan: AuditPlan, ahead: Estimate) -> AuditPlan:
    if not plan.held:
        check_ready(plan.study.seated, plan.budget, plan.study.key_folders)
    source = plan.retest.source if plan.retest else None
    has_work = ahead.trials_low or ahead.calls_low
    has_another_source = source and family.Families().audit_of(plan.folder) != family.real(source)
    return begin(plan, _as_asked(plan), source, may_repeat=not (has_work or has_another_source))


def _conclude(auditor: Auditor) -> Scorecard:
    plan = auditor.plan
    # An agent's finished audit is played afresh, so it must not count as finished without its page.
    with auditor.run.reporting(), write_run(plan.folder) as store, store.transaction():
        auditor.note_words(store)
        results = analyse(store)
        card = scoring.score(plan, store, results, list(notes(plan, store)))
        store.set_meta(worse=any(row.verdict == "worse" for row in card.baseline))
        if not plan.retest:  # So that `compare` tests just what a baseline would.
            store.set_meta(watched=plan.watched)
        if kept := earlier.put_result(store, card._result.as_stored()):
            log.warning(f"The same command gave another result before, which is kept in {kept}.")
        write_page(store, results)
    return card


@refusing_overlaps("audit")
def run_audit(
    model: str | Agent | object,
    other: str | Agent | None = None,
    *,
    out: str | Path | None = None,
    size: str = "quick",
    require: str | Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    budget: float | None = None,
    before: Callable[[Estimate], None] | None = None,
    progress: OnProgress | None = None,
    battery: int | None = None,
    until_decided: bool = False,
    baseline: str | Path | None = None,
    reader: str | None = None,
    reader_settings: Mapping[str, Any] | None = None,
    junit: str | Path | None = None,
    markdown: str | Path | None = None,
    study: StudySource | None = None,
    only: str | Sequence[str] = (),
    secret: str | Sequence[str] = (),
    retest: str | Path | None = None,
    attacks: texts.Texts | None = None,
) -> Scorecard:
    """Play the battery with one or two models or agents, and score them.

    `settings` are a model entry's keys, for both. `before` is given the estimate before any call,
    and may raise to stop. `study` is a battery of your own, and `retest` an audit that failed.
    `attacks` are messages that the player must also resist, as a file or a list.
    """
    with CiFiles("audit", junit, markdown) as ci_files:
        if retest is not None and study is None:
            study = study_of(retest)
        loaded = None if study is None else load_vacant(study)
        chats = loaded is not None and loaded.has_conversations
        named = chat_id if chats else agent_id
        options = AuditOptions(
            players=[named(player) for player in (model, other) if player is not None],
            loaded=loaded,
            keys=settings or {},
            out=out,
            size=size,
            version=battery,
            study=study,
            only=several(only),
            require=several(require),
            until_decided=until_decided,
            secrets=several(secret),
            attacks=() if attacks is None else texts.read(attacks),
            baseline=baseline,
            retest=retest,
            reader=reader,
            reader_keys=reader_settings or {},
            budget=budget,
        )
        if loaded and chats:
            card = audit_conversations(plan_of(options, loaded), before, progress)
            ci_files.write(card._result)
            return card
        plan = plan_audit(options)
        auditor = Auditor(plan, Run(plan.folder), progress)
        ahead = auditor.estimate()
        if before:
            before(ahead)
        auditor.plan = _begin(plan, ahead)
        warn_of_roles(plan.study.seated.values())
        auditor.play()
        auditor.probe()
        with linked_pages.following_a_move(plan.folder):
            card = _conclude(auditor)
            ci_files.write(card._result)
    linked_pages.after_a_retest(plan.folder)
    return card
