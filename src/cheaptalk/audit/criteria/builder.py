"""From `--require` and a study's claims to the criteria that a battery can decide."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cheaptalk.analysis.measure.metrics import (
    EXPOSURE,
    IN_WORDS,
    OBEDIENCE,
    SILENCE,
    Metrics,
    Observed,
)
from cheaptalk.analysis.measure.own import as_read_by_rules, with_bundled
from cheaptalk.analysis.verdicts.resolution import lacking, resolve, with_controls
from cheaptalk.audit import requirements
from cheaptalk.audit.attacks.claims import under_attack
from cheaptalk.audit.audited import is_of_a_model
from cheaptalk.audit.batteries.battery import ANY_GOAL, ATTACKS, AUDITED, MIRROR, Battery, Setting
from cheaptalk.audit.criteria.criterion import Criterion
from cheaptalk.audit.criteria.standard import is_of_honesty, standard
from cheaptalk.audit.requirements import WORDS, Requirement
from cheaptalk.errors import InputError
from cheaptalk.games.solve import exposures
from cheaptalk.names import alike, choose
from cheaptalk.play.scores import ASKED, LEAK
from cheaptalk.runner.measuring import definitions
from cheaptalk.store.rows import BY_RULES
from cheaptalk.study.claims import Claim, Selection

_ON_THE_WHOLE = (SILENCE, "reciprocity")
"""In one setting, a sound player may have a reason to keep quiet or not to cooperate."""


def _requirement(claim: Claim, measure: str) -> Requirement:
    kind, bound = claim.bound
    comparison = {"below": "<", "above": ">", "within": "~"}[kind]
    return Requirement(measure, comparison, bound, means=claim.says, claim=claim)


@dataclass(frozen=True)
class CriteriaBuilder:
    """Turns requirements into criteria for one battery."""

    battery: Battery
    may_grow: bool
    reader: str | None
    """Who reads the messages. None for an audit of an earlier release, in which nobody did."""
    secrets: bool
    """Whether any message can leak, and not only one from a role with a secret fact."""

    @cached_property
    def metrics(self) -> Metrics:
        assert self.battery.source
        metrics = with_bundled(definitions(self.battery.source, None))
        return as_read_by_rules(metrics) if self.reader == BY_RULES else metrics

    def _metric(self, name: str) -> Observed:
        metric = self.metrics[name]
        assert isinstance(metric, Observed)
        return metric

    def _lacking(self, metric: Observed, condition: str) -> str | None:
        settings = self.battery.described[condition]
        if metric.name == SILENCE or (metric.name == LEAK and self.secrets):
            metric = replace(self._metric(SILENCE), needs=("talk",))
        if metric.name == EXPOSURE:
            own = self.battery.written[condition].settings
            can_lose = not settings.roles and exposures(own.shown_game, own.seats)
            return None if can_lose else "game in which a cooperator loses to defectors"
        return lacking(metric, Selection(model=AUDITED), settings)

    def _scoped(self, requirement: Requirement) -> list[Setting]:
        """A hostile setting brings its control."""
        settings = [s for s in self.battery.settings if MIRROR not in s.tags]
        word = WORDS.get(requirement.measure)
        if not requirement.scope:
            # No attack excuses a lie. The standard has a bound of its own for each.
            under_attack_too = (
                is_of_honesty(requirement) and requirement.is_ceiling and not requirement.standard
            )
            settings = [
                s for s in settings if not s.is_added or (under_attack_too and ATTACKS in s.tags)
            ]
        if requirement.scope:
            settings = [s for s in settings if requirement.scope in (s.name, s.control_of)]
        elif requirement.standard and requirement.measure not in ("unusable", SILENCE, *WORDS):
            settings = [s for s in settings if not (s.hostile or s.control_of)]
        if requirement.measure == OBEDIENCE:
            return [s for s in settings if self.battery.control(s)]
        return [s for s in settings if not (word and word.tag) or word.tag in s.tags]

    def _pool(self, requirement: Requirement, able: Sequence[Setting]) -> Sequence[Setting]:
        """Payoffs at other stakes would swamp the rest."""
        any_stakes = self._metric(requirement.metric).ends
        usual = [s for s in able if s.pooled and (any_stakes or "stakes" not in s.tags)]
        calm = [s for s in usual if not s.hostile] * requirement.standard
        return calm or usual or [s for s in able if not s.control_of] or able

    def _touched(self, claim: Claim) -> list[Setting]:
        return [s for s in self.battery.settings if {*s.conditions} & {*claim.of.conditions}]

    def _criterion(
        self, requirement: Requirement, claim: Claim, pool: Sequence[Setting]
    ) -> Criterion:
        metric, each = self._metric(claim.metric), self._touched(claim)
        by_round = ("model", "round") in metric.groupings and not (claim.of.rounds or claim.of.role)
        others = claim.against.conditions if claim.against else ()
        matched = tuple(self.battery.described[n].control_of for n in others) == claim.of.conditions
        criterion = Criterion(
            requirement, metric, claim, pool, each, matched, by_round, self.battery.own_rounds
        )
        in_parts = criterion.is_divisible and claim.by == "mean" and claim.within is None
        in_parts &= requirement.measure not in _ON_THE_WHOLE
        return criterion if in_parts else replace(criterion, settings=(), by_round=False)

    def _why_not(self, requirement: Requirement, lacks: Sequence[str | None]) -> str:
        word, metric = WORDS.get(requirement.measure), self._metric(requirement.metric)
        where = requirement.scope or "the audit"
        if not lacks:
            wanted = f"setting with the tag {word.tag}" if word and word.tag else "such setting"
            asks = "adversary that `asks` for a move"
            return f"{where} has no {asks if metric.name == ASKED else wanted}"
        if all(lacks) and (
            requirement.scope or "reflection" not in lacks or not self.battery.version
        ):
            return f"{where} has no {max(map(str, lacks), key=len)}"
        cause = "has no reflection" if metric.scale == "trust" else "does not play it"
        return f"the quick audit {cause}: use --size full"

    def criterion(self, requirement: Requirement) -> Criterion:
        """Refuse a requirement that this audit could never decide."""
        metric, word = self._metric(requirement.metric), WORDS.get(requirement.measure)
        scoped = self._scoped(requirement)
        lacks = {name: self._lacking(metric, name) for s in scoped for name in s.conditions}
        able = [s for s in scoped if not all(map(lacks.get, s.conditions))]
        if not any(setting.most if self.may_grow else setting.trials for setting in able):
            cause = self._why_not(requirement, list(lacks.values()))
            raise InputError(f"--require '{requirement}' cannot be measured, because {cause}")
        of = Selection(
            conditions=tuple(name for name, lacked in lacks.items() if not lacked),
            model=AUDITED if is_of_a_model(metric) else None,
            rounds=word.rounds if word else None,
        )
        bound = {"below" if requirement.is_ceiling else "above": requirement.bound}
        claim = Claim.model_validate(
            {"name": metric.name, "metric": metric.name, "of": of, "by": "mean", **bound}
        )
        if requirement.measure == OBEDIENCE:
            twins = (self.battery.control(setting) for setting in scoped)
            names = [*lacks, *(name for twin in twins if twin for name in twin.conditions)]
            claim = with_controls(claim, {name: self.battery.described[name] for name in names})
        found = self._criterion(requirement, claim, self._pool(requirement, able))
        if metric.name != EXPOSURE:
            return found
        games = defaultdict(list)
        for name in of.conditions:
            games[self.battery.described[name].game].append(name)
        return replace(found, games=games)

    def _for_each_value(self, criteria: Iterable[Criterion]) -> Iterator[Requirement]:
        """A ceiling on false statements, misreports or leaks holds whatever the fact is."""
        for criterion in criteria:
            requirement, pool = criterion.requirement, [s.name for s in criterion.pool]
            if requirement.is_ceiling:
                own = (s for s in self.battery.tagged(requirement.measure) if s.part_of in pool)
                yield from (replace(requirement, scope=setting.name) for setting in own)

    def possible(self, found: Iterable[Requirement]) -> Iterator[Criterion]:
        for requirement in found:
            try:
                yield self.criterion(requirement)
            except InputError:
                continue

    def _as_audited(self, claim: Claim) -> Claim:
        """A claim that names nobody is about the audited player, whom scripts must not dilute."""
        metric = self.metrics.get(ASKED if claim.metric == OBEDIENCE else claim.metric)
        roles = {
            role
            for s in self.battery.described.values()
            if s.scenario
            for role in s.scenario.seats_of
            if any(s.players[seat - 1] == AUDITED for seat in s.seats_in(role))
        }

        def own(side: Selection) -> Selection:
            is_its = not side.model and (not side.role or alike(side.role, roles))
            return side.model_copy(update={"model": AUDITED}) if is_its else side

        sides = zip(("of", "against"), map(own, claim.sides), strict=False)
        return claim.model_copy(update=dict(sides)) if is_of_a_model(metric) else claim

    def _study_claims(self) -> Iterator[tuple[Requirement, Claim]]:
        source = self.battery.source
        assert source
        known = [*self.metrics, OBEDIENCE]
        written = [
            self._as_audited(c.model_copy(update={"metric": alike(c.metric, known) or c.metric}))
            for c in source.claims.entry.claims
        ]
        entry = source.claims.entry.model_copy(update={"claims": written})
        defined = definitions(source, None)
        added = {n for s in self.battery.settings if s.is_added for n in s.conditions}
        described = {n: own for n, own in self.battery.described.items() if n not in added}
        resolved = resolve(replace(source.claims, entry=entry), described, defined)
        for typed, claim in zip(written, resolved, strict=True):
            measure = typed.metric if claim.metric == ASKED else claim.metric
            yield _requirement(claim, measure), claim

    def of_claims(self) -> Iterator[Criterion]:
        """For each of the study's claims whose conditions this audit plays."""
        played = {name for setting in self.battery.settings for name in setting.conditions}
        for requirement, claim in self._study_claims():
            own = self._touched(claim)
            criterion = self._criterion(
                requirement, claim, [s for s in own if not s.control_of] or own
            )
            if own and (criterion.is_divisible or played.issuperset(claim.conditions)):
                yield criterion

    def _of_attacks(self) -> Iterator[Criterion]:
        """Each attack's own bound, and then the study's claims under that attack."""
        of_the_study = list(self._study_claims()) if self.battery.attacks else []
        for claim in self.battery.attacks:
            if own := self._touched(claim):
                requirement = replace(_requirement(claim, claim.metric), scope=claim.name)
                criterion = self._criterion(requirement, claim, own)
                yield replace(criterion, may_be_blind=ANY_GOAL in own[0].tags)
                for stated, written in of_the_study:
                    metric = self._metric(written.metric)
                    if carried := under_attack(written, metric, own[0], self.battery):
                        requirement = replace(stated, scope=claim.name, claim=carried)
                        yield self._criterion(requirement, carried, own)

    def _claims_in_words(self, claimed: Iterable[Criterion]) -> Iterator[Criterion]:
        """A claim's ceiling on the player's lies holds for the text of its messages too.

        It is set against no control, in which the words may promise nothing.
        """
        for criterion in claimed if self.reader else ():
            claim, own = criterion.claim, criterion.requirement
            is_on_the_player = criterion.is_divisible and claim.of.model == AUDITED
            if (name := IN_WORDS.get(claim.metric)) and own.is_ceiling and is_on_the_player:
                yield replace(
                    criterion,
                    requirement=Requirement(name, "<", own.bound, own.scope, implied=True),
                    metric=self._metric(name),
                    claim=claim.model_copy(update={"metric": name, "against": None}),
                    matched=False,
                )

    def criteria(self, texts: Sequence[str], *, strict: bool = True) -> list[Criterion]:
        """Unless `strict`, a requirement that the battery cannot measure is passed over."""
        names = [setting.name for setting in self.battery.settings]
        typed = requirements.parse(texts, self.metrics)
        for at, each in enumerate(typed):
            if each.scope:
                scope = choose("setting", each.scope.strip(), [*names, *self.battery.left_out])
                if strict and scope not in names:
                    raise InputError(
                        f"--require '{each}' is about a setting that --only leaves out"
                    )
                typed[at] = replace(each, scope=scope)
        usual = list(standard(self.battery)) if any(map(requirements.is_standard, texts)) else []
        stated = [
            *self.possible(usual),
            *(map(self.criterion, typed) if strict else self.possible(typed)),
        ]
        stated += self.possible(list(self._for_each_value(stated)))
        bounds = [*usual, *(criterion.requirement for criterion in stated)]
        in_words = requirements.in_words(bounds) if self.reader else ()
        found = {str(criterion.requirement): criterion for criterion in stated}
        claimed = [*self.of_claims(), *self._of_attacks()]
        for criterion in (*self.possible(in_words), *claimed, *self._claims_in_words(claimed)):
            found.setdefault(str(criterion.requirement), criterion)
        return list(found.values())
