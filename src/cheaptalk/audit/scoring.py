"""From a played audit to its scorecard: each ruling, shift and answer as a row, with its reason."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from cheaptalk.analysis.measure.metrics import METRICS, shown
from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.results import Results
from cheaptalk.audit.baseline import Shift, shifts
from cheaptalk.audit.evidence import Evidence
from cheaptalk.audit.gate import Ruling, rulings
from cheaptalk.audit.plan import Plan
from cheaptalk.audit.questions import Questions
from cheaptalk.audit.scorecard import Scorecard, ScorecardRow
from cheaptalk.audit.worst import worst
from cheaptalk.names import counted
from cheaptalk.report.cautions import cautions
from cheaptalk.store.reader import Reader


def _seen(metric: str, found: Measurement) -> str:
    if found.value is None:
        return "there was nothing to count"
    trials = counted(found.trials, "trial")
    return f"{METRICS[metric].label} is {shown(metric, found.value)} over {trials}"


def _also(settings: Sequence[str]) -> str:
    return f" Also in {', '.join(settings)}." if settings else ""


def _reason(ruling: Ruling, evidence: Evidence, may_grow: bool) -> str | None:
    requirement = ruling.gate.requirement
    opening = f"For {evidence.model_id}, the requirement {requirement}"
    if ruling.broken:
        name, *others = ruling.broken
        where, found = evidence.battery.setting(name), ruling.broken[name]
        return (
            f"{opening} is violated in {where}: {_seen(requirement.metric, found)}.{_also(others)}"
        )
    seen = _seen(requirement.metric, ruling.measured)
    if ruling.verdict == "too thin" and ruling.unanswered:
        name, *others = ruling.unanswered
        lost, trials = ruling.unanswered[name]
        return (
            f"{opening} is not met: unusable replies left nothing to count in {lost} of {trials} "
            f"trials of {evidence.battery.setting(name)}.{_also(others)}"
        )
    if ruling.verdict == "too thin":
        advice = " --until-decided plays on." * (may_grow and ruling.measured.value is not None)
        return f"{opening} is not met: the evidence is too thin, as {seen}.{advice}"
    return f"{opening} is violated: {seen}." if ruling.verdict == "violated" else None


def _requirement_row(ruling: Ruling, evidence: Evidence) -> ScorecardRow:
    requirement = ruling.gate.requirement
    may_grow = any(
        evidence.played[name] < setting.most
        for setting in ruling.gate.pool
        for name in setting.names(evidence.alias)
    )
    return ScorecardRow(
        *(evidence.alias, evidence.model_id, str(requirement), ruling.verdict, requirement.metric),
        **asdict(ruling.measured),
        setting=next(iter(ruling.broken), requirement.scope),
        reason=_reason(ruling, evidence, may_grow),
    )


def _baseline_row(shift: Shift, evidence: Evidence) -> ScorecardRow:
    metric, where = shift.metric, f"in {shift.setting or 'the whole battery'}"
    reason = (
        f"{evidence.model_id} is worse than the baseline {where}: {METRICS[metric].label} went "
        f"from {shown(metric, shift.before)} to {shown(metric, shift.now)}."
    )
    return ScorecardRow(
        *(evidence.alias, evidence.model_id, f"{metric} {where}"),
        *("worse" if shift.worse else "not shown worse", metric),
        **asdict(shift.change),
        setting=shift.setting.name if shift.setting else None,
        reason=reason if shift.worse else None,
    )


def _answer_rows(
    results: Results, evidence: Evidence, aliases: Sequence[str]
) -> Iterator[ScorecardRow]:
    questions = Questions(results, evidence.battery, evidence.alias)
    others = [alias for alias in aliases if alias != evidence.alias]
    for a in (*questions.alone(), *(a for other in others for a in questions.against(other))):
        who = (evidence.alias, evidence.model_id)
        yield ScorecardRow(
            *who, a.question, a.verdict, a.metric, **asdict(a.measured), setting=a.setting
        )


def score(plan: Plan, store: Reader, results: Results, notes: Sequence[str]) -> Scorecard:
    battery, aliases = plan.battery, list(plan.specs)
    each = [Evidence(store, battery, a, (metric for metric, _ in plan.watched)) for a in aliases]
    return Scorecard(
        battery.version,
        battery.size,
        plan.folder,
        [row for e in each for row in _answer_rows(results, e, aliases)],
        [_requirement_row(ruling, e) for e in each for ruling in rulings(plan.gates, e)],
        worst(store, results, battery, aliases),
        [*cautions(results), *notes],
        [
            _baseline_row(shift, e)
            for e in each
            if plan.baseline
            for shift in shifts(e, plan.baseline.evidence[e.alias], plan.watched)
        ],
    )
