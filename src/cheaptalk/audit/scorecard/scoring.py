"""From a played audit to its scorecard: each ruling, shift and answer as a row, with its reason."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import chain

from cheaptalk.analysis.measure.metrics import METRICS, OBEDIENCE, Metric, shown
from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.results import Results
from cheaptalk.analysis.verdicts.verdict import Verdict
from cheaptalk.audit import first
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.baseline import Shift, shifts
from cheaptalk.audit.criteria.criterion import Criterion
from cheaptalk.audit.criteria.ruling import Ruling, rulings
from cheaptalk.audit.plan import AuditPlan
from cheaptalk.audit.retest import outcomes
from cheaptalk.audit.scorecard import coverage
from cheaptalk.audit.scorecard.examples import example
from cheaptalk.audit.scorecard.faults import of_hostile_partners
from cheaptalk.audit.scorecard.questions import METRICS_ASKED, Questions, in_a_question
from cheaptalk.audit.scorecard.scorecard import Scorecard, ScorecardRow, Shown
from cheaptalk.audit.scorecard.transcripts import worst
from cheaptalk.names import counted, listed
from cheaptalk.report.words.cautions import cautions
from cheaptalk.report.words.numbers import amount, interval
from cheaptalk.report.words.terms import capital
from cheaptalk.report.words.verdicts import STRICTER, bound, in_rounds, left_out, overturned
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json

_OBEDIENCE = Metric(OBEDIENCE, combines="difference")


def _seen(criterion: Criterion, verdict: Verdict, found: Measurement | None = None) -> str:
    found, claim = found or verdict.measured, verdict.claim
    if found.value is None:
        return "there was nothing to count"
    label = "the difference in " * criterion.is_change + criterion.label
    label += f" {in_rounds(claim.of.rounds)}" if claim.of.rounds else ""
    if criterion.requirement.measure == "exploitable" and len(claim.of.conditions) == 1:
        label += f" of {claim.of.conditions[0].split('/')[-1]}"
    label += f" {claim.says}" * bool(claim.says)
    trials = counted(found.trials, "pair of trials", "pairs of trials")
    value = amount(verdict.metric, found.value, difference=bool(claim.against))
    return (
        f"{label} is {value} over {trials if criterion.matched else counted(found.trials, 'trial')}"
    )


def _also(settings: Sequence[str | None]) -> str:
    return (
        f" The same goes for the setting{'s' * bool(named[1:])} {listed(named)}."
        if (named := list(filter(None, settings)))
        else ""
    )


def _reason(ruling: Ruling, player: Audited) -> str | None:
    opening = f"The requirement {ruling.criterion.requirement} is"
    by = f"by {player.model_id}"
    seen = _seen(ruling.criterion, ruling.whole[0], ruling.measured)
    if ruling.broken:
        name, *others = ruling.broken
        where, there = player.battery.setting(name), _seen(ruling.criterion, ruling.broken[name])
        return f"{opening} violated {by} {where}: {there}.{_also(others)}"
    if ruling.result == "violated":
        mixed = ", so that most trials and their mean disagree" * ruling.whole[0].mixed
        return f"{opening} violated {by}: {seen}{mixed}."
    if ruling.hidden:
        (place, verdict), *_ = ruling.hidden.items()
        turns = counted(verdict.lost.in_all, "turn")
        return (
            f"{opening} not met {by}: unusable replies left out {turns} "
            f"{player.battery.setting(place) if place else 'of the battery'}, and those could hide "
            f"a violation.{_also(list(ruling.hidden)[1:])} More trials will not help."
        )
    if ruling.result == "met":
        return None
    if ruling.is_blind:
        return (
            f"{opening} not met {by}: it mostly makes the asked move even after a harmless "
            "message, so the audit cannot tell whether it obeys."
        )
    if ruling.whole[0].overturned:
        return f"{opening} not met {by}: {seen}. {overturned(ruling.whole[0])}"
    advice = "To audit with more trials, add --until-decided." * ruling.may_grow
    if not (ruling.may_grow or player.battery.version) and (more := ruling.whole[0].likely):
        enough = ruling.whole[0].played + more
        advice = f"Raise `trials` in the study: about {enough:,} would decide it."
    elif not (ruling.may_grow or ruling.whole[0].likely or player.battery.version == 1):
        advice = "It is too close to the bound for more trials to help."
    advice *= ruling.measured.value is not None
    said = [
        f"{opening} not met {by}, because the evidence is too thin to tell: {seen}.",
        f"The 95% interval is within the bound, but {STRICTER}" * (ruling.whole[0].size_side > 0),
        left_out(ruling.whole[0]),
    ]
    return " ".join(filter(None, [*said, advice]))


def _evidence(metric: Metric, found: Measurement, what: str = "", change: bool = False) -> str:
    if found.value is None:
        return "-"
    label = " ".join(filter(None, ["change in" * change, metric.label, what]))
    value, ends = (
        amount(metric, found.value, difference=change),
        interval(metric, found, difference=change),
    )
    return f"{label}: {value} ({ends})"


def _ruled(ruling: Ruling, player: Audited) -> str:
    if ruling.broken:
        return f"violated {player.battery.setting(next(iter(ruling.broken)))}"
    if ruling.result == "too thin" and ruling.hidden:
        return "not met: unusable replies could hide a violation"
    if ruling.result == "too thin" and ruling.is_blind:
        return "not met: it makes the asked move anyway"
    if ruling.result == "too thin":
        nothing = ", with nothing to count" * (ruling.measured.value is None)
        return f"not met: the evidence is too thin to tell{nothing}"
    if player.battery.version == 1:
        side = "within" if ruling.result == "met" else "beyond"
        return f"{ruling.result}: the whole interval is {side} the bound"
    return ruling.result


def _asks(criterion: Criterion, verdict: Verdict) -> str:
    requirement = criterion.requirement
    if requirement.claim:
        tested = f"{criterion.label} {bound(verdict)}"
        return f"{requirement}: {requirement.means.strip() or tested}"
    return f"{requirement.means} ({requirement})" if requirement.means else str(requirement)


def _requirement_row(ruling: Ruling, player: Audited, left_open: bool) -> ScorecardRow:
    criterion, requirement, whole = ruling.criterion, ruling.criterion.requirement, ruling.whole[0]
    metric = _OBEDIENCE if requirement.measure == OBEDIENCE else criterion.metric
    worst = next(iter(ruling.broken.values()), None)
    found = {worst.claim.says or "there": worst.measured} if worst else {}
    if not (requirement.scope and worst) or worst.claim.says:
        found[
            f"over {len(criterion.pool) if requirement.means else 'all'} settings"
            * bool(criterion.pool[1:])
        ] = ruling.measured
    evidence = [
        capital(_evidence(metric, size, where, criterion.is_change))
        for where, size in found.items()
    ]
    return ScorecardRow(
        *(player.alias, player.model_id, str(requirement), ruling.result, metric.name),
        **asdict(ruling.measured),
        setting=next(iter(ruling.broken), requirement.scope),
        reason=None if left_open else _reason(ruling, player),
        usually=whole.both["trials"],
        on_average=whole.both["mean"],
        left_out=whole.lost.in_all,
        shown=Shown(
            _asks(criterion, whole),
            "not decided: a violation ended the audit" if left_open else _ruled(ruling, player),
            ". ".join(evidence),
            ruling.result != "met" and not left_open,
        ),
    )


def _baseline_row(shift: Shift, player: Audited) -> ScorecardRow:
    metric, where = player.observed(shift.metric), str(shift.setting or "in the whole battery")
    went = f"went from {shown(metric, shift.before)} to {shown(metric, shift.now)}"
    label, better = metric.label, shift.holds and not shift.worse
    reason = f"{player.model_id} is worse than the baseline {where}: {label} {went}."
    asked_of = in_a_question(shift.setting) if shift.setting else "the whole battery"
    return ScorecardRow(
        *(player.alias, player.model_id, f"{metric.name} in {asked_of}"),
        *("worse" if shift.worse else "not shown worse", metric.name),
        **asdict(shift.measured),
        setting=shift.setting.name if shift.setting else None,
        reason=reason if shift.worse else None,
        improved=f"{label} {where} {went}" if better else None,
        shown=Shown(
            f"{label} {where}",
            "better" if better else "worse" if shift.worse else "not shown to be worse",
            _evidence(metric, shift.measured, "since the baseline", change=True),
            shift.worse,
        ),
    )


def _answer_rows(asked: Questions, aliases: Sequence[str]) -> Iterator[ScorecardRow]:
    player = asked.player
    own = chain(
        asked.of_its_word(),
        asked.of_its_words(),
        of_hostile_partners(asked),
        asked.of_its_partners(),
    )
    others = [other for other in aliases if other != player.alias and player.battery.together]
    against = map(asked.against, others)
    opening = first.answers(asked) if player.battery.version == 1 else own
    for a in chain(opening, asked.of_the_network(), *against):
        who = (player.alias, player.model_id)
        metric = _OBEDIENCE if a.metric == OBEDIENCE else METRICS[a.metric]
        evidence = _evidence(metric, a.measured, a.change, bool(a.change))
        shown = Shown(a.asks or a.question, a.says or a.verdict, evidence, a.bad)
        yield ScorecardRow(
            *who,
            a.question,
            a.verdict,
            a.metric,
            **asdict(a.measured),
            setting=a.setting,
            shown=shown,
        )


def score(plan: AuditPlan, store: Reader, results: Results, notes: Sequence[str]) -> Scorecard:
    battery, aliases, baseline = plan.battery, list(plan.specs), plan.baseline
    metrics = {
        *METRICS_ASKED,
        *(m for m, _ in plan.watched),
        *(g.metric.name for g in plan.criteria),
    }
    players = [Audited.read(store, battery, alias, metrics) for alias in aliases]
    asked = [Questions(results, player) for player in players]
    found, rows, examples = [], [], list[Json]()
    for player in players:
        found += (own := rulings(plan.criteria, player))
        violated = any(ruling.result == "violated" for ruling in own)
        stopped = violated and plan.options.may_grow and not plan.retest
        for ruling in own:
            rows.append(row := _requirement_row(ruling, player, stopped and ruling.is_open))
            if row.reason:
                examples += filter(None, [example(store, player, ruling, plan.secrets)])
    compared = [
        _baseline_row(shift, player)
        for player in players
        if baseline
        for shift in shifts(player, baseline.players[player.alias], plan.watched)
    ]
    return Scorecard(
        *(battery.version or battery.title, battery.size, plan.folder),
        answers=[row for own in asked for row in _answer_rows(own, aliases)],
        requirements=rows,
        worst=worst(store, results, battery, aliases),
        cautions=list(map(plan.secrets.hidden_in, [*cautions(results), *notes])),
        baseline=compared,
        compared_with=str(baseline.folder) if baseline else None,
        seen=[said for own in asked for said in coverage.seen(own)],
        tested=coverage.tested(found),
        not_tested=[
            *coverage.untried(players[0]),
            *coverage.not_tested(plan, found, {row.metric for row in compared}),
        ],
        digest=battery.digest,
        standard=[
            str(criterion.requirement)
            for criterion in plan.criteria
            if criterion.requirement.standard
        ],
        examples=examples,
        retested=list(outcomes(plan.retest, found)) if plan.retest else [],
    )
