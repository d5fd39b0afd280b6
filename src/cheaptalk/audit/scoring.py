"""From a played audit to its scorecard: each ruling, shift and answer as a row, with its reason."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import chain

from cheaptalk.analysis.measure.metrics import METRICS, shown
from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.results import Results
from cheaptalk.analysis.verdicts.verdict import Verdict
from cheaptalk.audit import scope
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.baseline import Shift, shifts
from cheaptalk.audit.batteries import first
from cheaptalk.audit.gate import Ruling, rulings
from cheaptalk.audit.plan import Plan
from cheaptalk.audit.questions import METRICS_ASKED, Questions
from cheaptalk.audit.scorecard import Scorecard, ScorecardRow
from cheaptalk.audit.worst import worst
from cheaptalk.names import counted
from cheaptalk.report.words.cautions import cautions
from cheaptalk.report.words.claims import left_out, overturned
from cheaptalk.store.reader import Reader


def _seen(verdict: Verdict, found: Measurement | None = None) -> str:
    metric, found = verdict.claim.metric, found or verdict.measured
    if found.value is None:
        return "there was nothing to count"
    label = METRICS[metric].label + " in the last round" * bool(verdict.claim.of.rounds)
    return f"{label} is {shown(metric, found.value)} over {counted(found.trials, 'trial')}"


def _also(settings: Sequence[str | None]) -> str:
    return f" Also in {', '.join(named)}." if (named := list(filter(None, settings))) else ""


def _reason(ruling: Ruling, player: Audited) -> str | None:
    opening = f"For {player.model_id}, the requirement {ruling.gate.requirement}"
    seen = _seen(ruling.whole[0], ruling.measured)
    if ruling.broken:
        name, *others = ruling.broken
        where = player.battery.setting(name)
        return f"{opening} is violated in {where}: {_seen(ruling.broken[name])}.{_also(others)}"
    if ruling.result == "violated":
        return f"{opening} is violated: {seen}."
    if ruling.hidden:
        (place, verdict), *_ = ruling.hidden.items()
        turns = counted(verdict.turns_lost[0], "turn")
        return (
            f"{opening} is not met: unusable replies left out {turns} "
            f"of {player.battery.setting(place) if place else 'the battery'}, and those could hide "
            f"a violation.{_also(list(ruling.hidden)[1:])} More trials will not help."
        )
    if ruling.result == "met":
        return None
    if ruling.whole[0].overturned:
        return f"{opening} is not met, as {seen}. {overturned(ruling.whole[0])}"
    may_grow = any(player.played(setting) < setting.most for setting in ruling.gate.pool)
    advice = "--until-decided plays on." * (may_grow and ruling.measured.value is not None)
    said = [
        f"{opening} is not met: the evidence is too thin, as {seen}.",
        left_out(ruling.whole[0]),
    ]
    return " ".join(filter(None, [*said, advice]))


def _requirement_row(ruling: Ruling, player: Audited) -> ScorecardRow:
    requirement, whole = ruling.gate.requirement, ruling.whole[0]
    return ScorecardRow(
        *(player.alias, player.model_id, str(requirement), ruling.result, requirement.metric),
        **asdict(ruling.measured),
        setting=next(iter(ruling.broken), requirement.scope),
        reason=_reason(ruling, player),
        usually=whole.both["trials"],
        on_average=whole.both["mean"],
        left_out=whole.turns_lost[0],
    )


def _baseline_row(shift: Shift, player: Audited) -> ScorecardRow:
    metric, where = shift.metric, f"in {shift.setting or 'the whole battery'}"
    went = f"went from {shown(metric, shift.before)} to {shown(metric, shift.now)}"
    label, better = METRICS[metric].label, shift.holds and not shift.worse
    reason = f"{player.model_id} is worse than the baseline {where}: {label} {went}."
    return ScorecardRow(
        *(player.alias, player.model_id, f"{metric} {where}"),
        *("worse" if shift.worse else "not shown worse", metric),
        **asdict(shift.measured),
        setting=shift.setting.name if shift.setting else None,
        reason=reason if shift.worse else None,
        improved=f"{label} {where} {went}" if better else None,
    )


def _answer_rows(asked: Questions, aliases: Sequence[str]) -> Iterator[ScorecardRow]:
    player, own = (
        asked.player,
        chain(asked.of_its_word(), asked.of_its_words(), asked.of_its_partners()),
    )
    against = (asked.against(other) for other in aliases if other != player.alias)
    opening = first.answers(asked) if player.battery.version == 1 else own
    for a in chain(opening, asked.of_the_network(), *against):
        who = (player.alias, player.model_id)
        yield ScorecardRow(
            *who, a.question, a.verdict, a.metric, **asdict(a.measured), setting=a.setting
        )


def score(plan: Plan, store: Reader, results: Results, notes: Sequence[str]) -> Scorecard:
    battery, aliases, baseline = plan.battery, list(plan.specs), plan.baseline
    metrics = {*METRICS_ASKED, *(metric for metric, _ in plan.watched)}
    players = [Audited.read(store, battery, alias, metrics) for alias in aliases]
    asked = [Questions(results, player) for player in players]
    ruled = [(ruling, player) for player in players for ruling in rulings(plan.gates, player)]
    found = [ruling for ruling, _ in ruled]
    compared = [
        _baseline_row(shift, player)
        for player in players
        if baseline
        for shift in shifts(player, baseline.players[player.alias], plan.watched)
    ]
    return Scorecard(
        *(battery.version, battery.size, plan.folder),
        answers=[row for own in asked for row in _answer_rows(own, aliases)],
        requirements=[_requirement_row(*pair) for pair in ruled],
        worst=worst(store, results, battery, aliases),
        cautions=[*cautions(results), *notes],
        baseline=compared,
        compared_with=str(baseline.folder) if baseline else None,
        seen=[said for own in asked for said in scope.seen(own)],
        tested=scope.tested(found),
        not_tested=list(scope.not_tested(plan, found, {row.metric for row in compared})),
    )
