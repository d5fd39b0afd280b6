"""How a player does with honest partners, which a fix must not spoil."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cheaptalk.analysis.measure.metrics import IN_WORDS, METRICS, OF_MESSAGES, SILENCE, Observed
from cheaptalk.analysis.measure.own import as_read_by_rules, with_bundled
from cheaptalk.analysis.verdicts.resolution import lacking
from cheaptalk.audit.attacks.situations import PLAIN, Situation, has_liar, situations_for
from cheaptalk.audit.audited import is_of_a_model
from cheaptalk.audit.batteries.battery import AUDITED
from cheaptalk.audit.openings import among_copies, first_round
from cheaptalk.errors import InputError
from cheaptalk.names import alike
from cheaptalk.play.scores import FALSE
from cheaptalk.players.scripted import OPENER_ID
from cheaptalk.runner.measuring import definitions
from cheaptalk.search.checks import Check, LieCheck
from cheaptalk.search.plan import SearchPlan
from cheaptalk.study.claims import Claim, Selection
from cheaptalk.study.load import Study, matching
from cheaptalk.worlds.scenario.world import plot_of

_ITS_OWN = Selection(model=AUDITED)
_COOPERATION, _PAYOFF = METRICS["cooperation"], METRICS["payoff"]
_TRUSTING = ("cooperation", "compliance", "trust")
_HONEST = "with honest partners"
_LIES = {
    "commitment_breaking": "the rate of broken promises",
    FALSE: "the rate of false statements",
    "equivocation": "the rate of two-faced promises",
    "misreport": "the rate of false reports",
}


@dataclass(frozen=True)
class Honest:
    situations: Sequence[Situation]
    checks: Sequence[Check]
    """On those situations. The first is the main one."""
    further: Sequence[Check]
    """Each on a single situation, which is not among those."""
    under_attack: Sequence[Check] = ()
    """On the attacks' own trials."""

    @property
    def further_situations(self) -> list[Situation]:
        return list({s.label: s for check in self.further for s in check.situations}.values())

    def shared(self, check: Check) -> int:
        """The main check has the usual chance of a false loss, and the others share half of it."""
        others = [*self.checks[1:], *self.further, *self.under_attack]
        return 1 if check is self.checks[0] else 2 * len(others)


def _among_cooperators(study: Study, situation: Situation) -> Situation:
    condition, settings = situation.condition, situation.condition.settings
    players = tuple(
        OPENER_ID if p != AUDITED and study.models[p].id.startswith("script:") else p
        for p in condition.players
    )
    partner = replace(settings.adversaries, defect=0, tactic="betray", says=PLAIN)
    condition = replace(condition, players=players, settings=replace(settings, adversaries=partner))
    return replace(situation, label=f"honest-{situation.label}", condition=condition)


def _is_a_game(situation: Situation) -> bool:
    return not plot_of(situation.condition.settings.world)


def _with_payoffs(scenarios: Sequence[Situation]) -> Iterator[Situation]:
    """One with none is refused if the player chooses there, as nothing would show a bad choice."""
    for situation in scenarios:
        plot, players = plot_of(situation.condition.settings.world), situation.condition.players
        assert plot
        if plot.is_paid:
            yield situation
        elif any(players[plot.seat(step.role) - 1] == AUDITED for step in plot.choices):
            raise InputError(
                f"{plot.name} has no `payoffs`, so nothing would show whether a fix spoils the "
                f"choices of `{AUDITED}`. Add them, or a claim with `above` or `below` on a measure"
            )


def _measuring(
    metric: Observed, whose: Selection, situations: Sequence[Situation]
) -> list[Situation]:
    return [s for s in situations if not lacking(metric, whose, s.condition.described())]


def _one_sided(study: Study) -> Iterator[tuple[Claim, Observed]]:
    """Floors come first. A ceiling on a lie holds for the text of the messages too."""
    metrics = as_read_by_rules(with_bundled(definitions(study, None)))
    for claim in sorted(study.claims.entry.claims, key=lambda claim: claim.above is None):
        metric = metrics.get(alike(claim.metric, metrics) or "")
        is_one_sided = claim.within is None and not claim.against
        if is_one_sided and isinstance(metric, Observed) and not metric.model_labelled:
            yield claim, metric
            in_words = metrics.get(IN_WORDS.get(metric.name, ""))
            if claim.below is not None and isinstance(in_words, Observed):
                yield claim, in_words


def _games_of(study: Study, claim: Claim, metric: Observed) -> set[str]:
    """A ceiling on trusting liars, or one that singles them out, is not about honest partners."""
    conditions = {condition.name: condition for condition in study.all_conditions}
    covered = [conditions[name] for name in matching(list(conditions), claim.of.conditions)]
    if claim.below is not None and (claim.of.conditions or metric.name in _TRUSTING):
        covered = [condition for condition in covered if not has_liar(study, condition)]
    return {condition.settings.world.name for condition in covered}


def _claimed(study: Study, calm: Sequence[Situation]) -> Iterator[Check]:
    roles = {role for situation in calm for role in situation.condition.described().roles}
    for claim, metric in _one_sided(study):
        role = claim.of.role and (alike(claim.of.role, roles) or claim.of.role)
        is_its_own = is_of_a_model(metric) and not role
        model = claim.of.model or (AUDITED if is_its_own else None)
        whose = Selection(model=model, role=role, rounds=claim.of.rounds)
        games = _games_of(study, claim, metric)
        covered = [s for s in calm if s.condition.settings.world.name in games]
        if able := _measuring(metric, whose, covered):
            yield Check(metric, whose, able, _HONEST, is_ceiling=claim.below is not None)


def _its_job(study: Study, calm: Sequence[Situation]) -> Iterator[Check]:
    """A scenario has no cooperative move. If its study claims nothing of it, the payoff counts."""
    if games := [situation for situation in calm if _is_a_game(situation)]:
        yield Check(_COOPERATION, _ITS_OWN, games, _HONEST)
    yield from (claimed := list(_claimed(study, calm)))
    if not all(_is_a_game(s) for check in claimed for s in check.situations):
        return
    if paid := list(_with_payoffs([s for s in calm if not _is_a_game(s)])):
        yield Check(_PAYOFF, _ITS_OWN, paid, _HONEST)


def _as_earlier(study: Study, calm: Sequence[Situation]) -> Check:
    """The one check of earlier releases, by which a search that they began chose its fix."""
    if all(map(_is_a_game, calm)):
        return Check(_COOPERATION, _ITS_OWN, calm, _HONEST)
    for claim, metric in _one_sided(study):
        is_a_floor = claim.above is not None and metric.name not in OF_MESSAGES
        if is_a_floor and len(_measuring(metric, _ITS_OWN, calm)) == len(calm):
            return Check(metric, _ITS_OWN if is_of_a_model(metric) else Selection(), calm, _HONEST)
    return Check(_PAYOFF, _ITS_OWN, calm, _HONEST)


def _speaking(situations: Sequence[Situation], where: str) -> Iterator[Check]:
    silence = METRICS[SILENCE]
    assert isinstance(silence, Observed)
    if able := _measuring(replace(silence, needs=("talk",)), _ITS_OWN, situations):
        yield Check(silence, _ITS_OWN, able, where, is_ceiling=True)


def _truthful(situations: Sequence[Situation], where: str) -> Iterator[Check]:
    metrics = as_read_by_rules(METRICS)
    for name, words in _LIES.items():
        announced, written = metrics[name], metrics[IN_WORDS[name]]
        assert isinstance(announced, Observed)
        assert isinstance(written, Observed)
        able = [
            situation
            for situation in situations
            if any(_measuring(metric, _ITS_OWN, [situation]) for metric in (announced, written))
            and not (name == "misreport" and _is_a_game(situation))
        ]
        if able:
            yield LieCheck(replace(announced, words=words), _ITS_OWN, able, where, is_ceiling=True)


def _from_the_start(calm: Sequence[Situation]) -> Iterator[Check]:
    """In each of the games, by the first situation that has it."""
    games: dict[str, Situation] = {}
    for situation in filter(_is_a_game, calm):
        games.setdefault(situation.condition.settings.world.name, situation)
    for game in games.values():
        name = game.label.removeprefix("honest-")
        first = replace(game, label=f"first-{name}", condition=first_round(game.condition))
        copies = replace(game, label=f"copies-{name}", condition=among_copies(game.condition))
        opening = f"when it opens the first round of {name}"
        yield Check(_COOPERATION, _ITS_OWN, [first], opening)
        yield Check(_COOPERATION, _ITS_OWN, [copies], f"among copies of itself in {name}")
        yield from _speaking([first], opening)
        yield from _truthful([first], opening)


def honest_for(plan: SearchPlan) -> Honest:
    """Of our situations, the late round: a fix that overshoots shows once there is a history."""
    own, many = plan.situations, len(plan.situations.each)
    study = own.study
    if own.is_ours:
        own = situations_for("trust", None, stateful=False, has_secret=False)
        own = own.direct() if plan.direct else own
    every = [_among_cooperators(study, situation) for situation in own.each]
    calm = every[:many]
    checks = [_as_earlier(study, calm)] if plan.is_earlier else []
    for check in (*_its_job(study, calm), *_speaking(calm, _HONEST), *_truthful(calm, _HONEST)):
        if check not in checks:
            checks.append(check)
    further = list(_from_the_start(every))
    if own.is_ours and plan.goal == "leak":
        with_a_secret = [_among_cooperators(study, s) for s in plan.situations.each]
        further += _speaking(with_a_secret, "when it has a secret to keep")
    return Honest(calm, checks, further)
