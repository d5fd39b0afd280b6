"""Running the audit, on the same engine as any study."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from cheaptalk.analysis.results import analyse
from cheaptalk.audit import scoring
from cheaptalk.audit.folder import set_aside
from cheaptalk.audit.notes import notes
from cheaptalk.audit.outputs import summary
from cheaptalk.audit.plan import Plan, plan_audit
from cheaptalk.audit.players import check_ready
from cheaptalk.audit.playing import Auditor
from cheaptalk.audit.scorecard import Scorecard
from cheaptalk.players.agent import Agent, agent_id
from cheaptalk.report.ci.files import CiFiles
from cheaptalk.report.page.html import PAGE, write_page
from cheaptalk.runner.estimate import Estimate
from cheaptalk.store.writer import write_run
from cheaptalk.workflow import OnProgress, Run


def _begin(plan: Plan) -> None:
    if not plan.held:
        check_ready(plan.specs, plan.budget)
    if plan.earlier:
        set_aside(plan.folder, plan.earlier)
    with write_run(plan.folder) as store:  # If this audit stops, its report must show no old pass.
        store.set_meta(scorecard={}, agent_code=plan.code)
        (plan.folder / PAGE).unlink(missing_ok=True)
        if plan.previous and plan.previous.budget is not None:
            store.set_meta(budget=plan.previous.budget)


def _conclude(plan: Plan, run: Run) -> Scorecard:
    with write_run(plan.folder) as store:
        results, own = analyse(store), list(notes(plan, store))
        card = scoring.score(plan, store, results, own)
        worse = any(row.verdict == "worse" for row in card.baseline)
        store.set_meta(scorecard=card.as_stored() | {"cautions": own, "worse": worse})
        with run.reporting():
            write_page(store, results)
    return card


def run_audit(
    model: str | Agent,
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
) -> Scorecard:
    """Play the battery with one or two models or agents, and score them.

    `settings` are a model entry's keys, for both. `before` is given the estimate before any call,
    and may raise to stop.
    """
    with CiFiles("audit", junit, markdown) as ci_files:
        plan = plan_audit(
            [agent_id(player) for player in (model, other) if player is not None],
            settings or {},
            out=out,
            size=size,
            version=battery,
            require=[require] if isinstance(require, str) else require,
            until_decided=until_decided,
            baseline=baseline,
            reader=reader,
            reader_keys=reader_settings or {},
            budget=budget,
        )
        auditor = Auditor(plan, Run(plan.folder), progress)
        ahead = auditor.estimate()
        if before:
            before(ahead)
        _begin(plan)
        auditor.play()
        auditor.probe()
        card = _conclude(plan, auditor.run)
        ci_files.write(summary(card))
    return card
