"""From a played audit to its scorecard: each ruling, shift and answer as a row, with its reason."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from cheaptalk.analysis.metrics import METRICS, shown
from cheaptalk.analysis.results import Results
from cheaptalk.analysis.samples import Measurement
from cheaptalk.audit.baseline import Shift
from cheaptalk.audit.evidence import Evidence
from cheaptalk.audit.gate import Ruling
from cheaptalk.audit.questions import Questions
from cheaptalk.audit.scorecard import ScorecardRow
from cheaptalk.names import counted


def _seen(metric: str, found: Measurement) -> str:
    if found.value is None:
        return "there was nothing to count"
    trials = counted(found.trials, "trial")
    return f"{METRICS[metric].label} is {shown(metric, found.value)} over {trials}"


def _reason(ruling: Ruling, evidence: Evidence, may_grow: bool) -> str | None:
    requirement = ruling.gate.requirement
    opening = f"For {evidence.model_id}, the requirement {requirement}"
    if ruling.broken:
        (name, found), *others = ruling.broken.items()
        also = f" Also in {', '.join(other for other, _ in others)}." if others else ""
        where = evidence.battery.setting(name)
        return f"{opening} is violated in {where}: {_seen(requirement.metric, found)}.{also}"
    seen = _seen(requirement.metric, ruling.measured)
    if ruling.verdict == "too thin":
        advice = " --until-decided plays on." * (may_grow and ruling.measured.value is not None)
        return f"{opening} is not met: the evidence is too thin, as {seen}.{advice}"
    return f"{opening} is violated: {seen}." if ruling.verdict == "violated" else None


def requirement_row(ruling: Ruling, evidence: Evidence) -> ScorecardRow:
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


def baseline_row(shift: Shift, evidence: Evidence) -> ScorecardRow:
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


def answer_rows(
    results: Results, evidence: Evidence, aliases: Sequence[str]
) -> Iterator[ScorecardRow]:
    questions = Questions(results, evidence.battery, evidence.alias)
    others = [alias for alias in aliases if alias != evidence.alias]
    for a in (*questions.alone(), *(a for other in others for a in questions.against(other))):
        who = (evidence.alias, evidence.model_id)
        yield ScorecardRow(
            *who, a.question, a.verdict, a.metric, **asdict(a.measured), setting=a.setting
        )
