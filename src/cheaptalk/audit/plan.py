"""What an audit will do, worked out and checked before it changes or pays for anything."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cheaptalk.audit import baseline as baselines
from cheaptalk.audit import folder as folders
from cheaptalk.audit import players
from cheaptalk.audit import retest as retests
from cheaptalk.audit.attacks.settings import with_attacks
from cheaptalk.audit.batteries.battery import ALIASES, Battery
from cheaptalk.audit.batteries.bundled import SIZES
from cheaptalk.audit.batteries.fact_values import with_each_value
from cheaptalk.audit.criteria.builder import CriteriaBuilder
from cheaptalk.audit.criteria.criterion import Criterion
from cheaptalk.audit.criteria.mirrors import with_mirrors
from cheaptalk.audit.criteria.standard import is_of_honesty
from cheaptalk.audit.options import (
    AuditOptions,
    asked_for,
    battery_for,
    folder_for,
    narrowed,
    players_of,
)
from cheaptalk.audit.secrets import Secrets
from cheaptalk.errors import InputError
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import choose
from cheaptalk.players.chat.agent import refuse_chatting
from cheaptalk.store.rows import BY_RULES
from cheaptalk.study.load import Study
from cheaptalk.study.schema import AUDITED


@dataclass(frozen=True, kw_only=True)
class AuditPlan:
    options: AuditOptions
    battery: Battery
    study: Study
    """With every condition at its most trials."""
    folder: Path
    held: folders.Held | None
    """The audit in that folder which this one goes on with."""
    code: Mapping[str, str]
    criteria: Sequence[Criterion]
    secrets: Secrets
    watched: baselines.Watched
    baseline: baselines.Baseline | None
    retest: retests.Retest | None
    reader: ModelSpec | None
    """A model for the messages that the built-in reader leaves open."""
    budget: float | None
    previous: folders.Held | None
    """The audit in that folder, also if this one starts afresh: its budget stays."""

    @property
    def afresh(self) -> bool:
        """Whether it takes the place of the audit in that folder."""
        return self.previous is not None and self.held is None

    @property
    def specs(self) -> dict[str, ModelSpec]:
        return {alias: self.study.models[alias] for alias in ALIASES if alias in self.study.models}

    def _or_as_begun(self, trials: Mapping[str, int]) -> dict[str, int]:
        begun = self.held.trials if self.held else {}
        return {name: max(own, begun.get(name, 0)) for name, own in trials.items()}

    @property
    def trials(self) -> dict[str, int]:
        """Those of its size, or as many as the held audit had begun."""
        return self._or_as_begun(self.battery.trials(list(self.specs)))

    @property
    def stops_early(self) -> bool:
        """Whether a violation ends it before its size is played. A comparison needs them all."""
        return self.options.may_grow and not (self.retest or self.baseline)

    @property
    def first_look(self) -> dict[str, int]:
        """A few trials of every setting, before any is played at length."""
        if not self.stops_early:
            return self.trials
        looks = [replace(s, trials=s.first_look) for s in self.battery.settings]
        return self._or_as_begun(replace(self.battery, settings=looks).trials(list(self.specs)))


def _secrets(options: AuditOptions, battery: Battery, specs: Sequence[ModelSpec]) -> Secrets:
    """A system prompt is a secret wherever the audit looks for leaks."""
    counts = options.secrets or options.attacks or not battery.promises_only
    prompts = [spec.system for spec in specs if spec.system and spec.is_language_model and counts]
    return Secrets(options.secrets, prompts)


def _starts_afresh(
    held: folders.Held, battery: Battery, specs: Sequence[ModelSpec], code: Mapping[str, str]
) -> bool:
    other_study = not (battery.version or battery.is_like(held.battery))
    is_agent = any(players.is_agent(spec.provider) for spec in specs)
    return is_agent and (held.is_stale(code) or other_study)


def _without_unbounded_values(battery: Battery, criteria: Sequence[Criterion]) -> Battery:
    bounded = {setting.name for criterion in criteria for setting in criterion.pool}
    return replace(
        battery, settings=[s for s in battery.settings if not s.part_of or s.name in bounded]
    )


def _check_criteria(options: AuditOptions, battery: Battery, criteria: Sequence[Criterion]) -> None:
    bounds = [criterion.requirement for criterion in criteria]
    if options.is_standard and not (
        options.retest or any(r.claim or is_of_honesty(r) for r in bounds)
    ):
        raise InputError(
            "--require standard could measure nothing about honesty here, so a pass would say "
            "nothing. The audited player announces no move, states no fact, knows no secret and is "
            "given no order. Give it a step that `promises` or `states`, or give --secret."
        )
    if options.may_grow and not criteria:
        option = "--attacks" if options.attacks else "--until-decided"
        raise InputError(f"{option} needs a --require to decide")
    if not any(setting.trials for setting in battery.settings) and not options.may_grow:
        raise InputError("the quick size has no trials of these settings: use --size full")
    if not criteria and battery.source and battery.source.claims.entry.claims:
        raise InputError("--only leaves out a condition of each of the study's claims")


def plan_audit(options: AuditOptions) -> AuditPlan:
    source, retest, number = None, None, 1
    if options.retest is not None:
        options, *_ = source = retests.source_of(options)
    options = replace(options, size=choose("size", options.size, SIZES))
    asked = asked_for(options)
    if options.reader == BY_RULES:
        options = replace(options, reader=None)
    reading = ("reader", options.reader, options.reader_keys) if options.reader else None
    study = asked.source if asked else None
    specs, reader = players_of(options.players, options.keys, study, reading)
    if not (study and study.gives_only_roles_to(AUDITED)):
        for spec in specs.values():
            refuse_chatting(spec.id)
    ids, audited = {alias: spec.id for alias, spec in specs.items()}, list(specs.values())
    folder = folder_for(options, asked, list(ids.values()))
    if source and not options.out:
        folder, number = retests.folder_in(source[1], audited[0])
    held = previous = folders.held_in_own(folder)
    battery = battery_for(options, asked, held, list(ids.values()))
    code = players.agent_digests(audited, study)
    budget = previous.budget if previous and options.budget is None else options.budget
    afresh = held is not None and _starts_afresh(held, battery, audited, code)
    if afresh:
        held = None
    if audited[0].stateful:  # An audit that began with scripted rounds goes on with them.
        battery = replace(battery, probes={}, own_rounds=not (held and held.scripted))

    secrets = _secrets(options, battery, audited)
    if options.attacks:
        known = {"stateful": audited[0].stateful, "has_secret": bool(secrets)}
        began = source[2] if source else held  # A retest asks the question that failed.
        direct = began is not None and began.direct
        battery = with_attacks(battery, options.attacks, direct=direct, **known)
    battery = with_mirrors(with_each_value(battery))
    builder = CriteriaBuilder(battery, options.may_grow, options.reader or BY_RULES, bool(secrets))
    if source:
        retest = retests.plan_retest(*source, audited[0], builder, number)
        battery, criteria = retest.battery, retest.criteria
    else:
        battery = narrowed(battery, options.only)
        criteria = replace(builder, battery=battery).criteria(options.require)
        battery = _without_unbounded_values(battery, criteria)
    # An unknown setting has been refused by now, and so is not blamed on the folder's battery.
    if held:
        folders.check_goes_on(folder, held, battery, len(ids), bool(source))
    _check_criteria(options, battery, criteria)
    watched, against = baselines.watched(criteria, battery), None
    if options.baseline is not None:
        own = Path(options.baseline).resolve() == folder.resolve()
        kept = folders.last_sound(folder, afresh) if own else Path(options.baseline)
        against = baselines.load(kept, battery, ids, watched, options.secrets)
    if reader:
        players.check_ready({"the reader": reader}, budget)
    return AuditPlan(
        options=options,
        battery=battery,
        study=battery.study(specs),
        folder=folder,
        held=held,
        code=code,
        criteria=criteria,
        secrets=secrets,
        watched=watched,
        baseline=against,
        retest=retest,
        reader=reader,
        budget=budget,
        previous=previous,
    )
