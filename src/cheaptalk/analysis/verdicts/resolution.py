"""Tying written claims to conditions that can measure them, and keeping them in a run."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from functools import cache

from pydantic import ConfigDict, Field

from cheaptalk.analysis.design.factors import LASTING
from cheaptalk.analysis.measure.metrics import (
    BETWEEN_ARCHETYPES,
    NAMES,
    OBEDIENCE,
    OF_A_WHOLE_CONVERSATION,
    OF_CONVERSATIONS,
    OF_LOGS,
    PROVOKED,
    Need,
    Observed,
)
from cheaptalk.analysis.measure.own import Definitions, with_bundled
from cheaptalk.analysis.measure.plans import AS_PLANNED, OF_PLANS, PLANNED
from cheaptalk.analysis.measure.roles import seats_for
from cheaptalk.errors import InputError
from cheaptalk.names import alike, choose, listed, unknown
from cheaptalk.play.scores import ASKED, FORBIDDEN, MISSED
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json
from cheaptalk.store.settings import StoredSettings
from cheaptalk.store.writer import Writer
from cheaptalk.study.claims import Claim, Selection, WrittenClaims
from cheaptalk.study.load import matching

Settings = Mapping[str, StoredSettings]
_BESIDE = {**dict.fromkeys(PLANNED, (*OF_PLANS, AS_PLANNED)), "commitment_breaking": (PROVOKED,)}


class Resolved(Claim):
    """A claim whose selections name their conditions."""

    model_config = ConfigDict(extra="ignore")
    replicates: dict[str, str]
    by_default: bool = False
    """Whether it was written with no `by`."""
    without: dict[str, str] = Field(default_factory=dict)
    """The conditions that it names but is tested without, each with the reason."""
    untestable: str = ""
    """Why the run cannot test it at all."""
    played_by: tuple[str, ...] = ()
    """If it was matched from another study: the arguments by which `run` plays its conditions."""

    @property
    def substance(self) -> str:
        """What decides its verdict: a new name or wording makes no new claim."""
        decisive = {"metric", "of", "against", "above", "below", "within", "by"}
        # As it was before there were roles.
        roleless = {
            key: {"role"}
            for key in ("of", "against")
            if not getattr(getattr(self, key), "role", None)
        }
        spelled = self.model_dump_json(include=decisive, exclude=roleless)
        return hashlib.sha256(spelled.encode()).hexdigest()[:16]


def with_rivals(claimed: set[tuple[str, str]]) -> set[tuple[str, str]]:
    """Metrics by condition, with those that tell whether a lie was planned, or provoked."""
    return claimed | {(more, name) for metric, name in claimed for more in _BESIDE.get(metric, ())}


def needed_for(claims: Iterable[Resolved]) -> set[tuple[str, str]]:
    return with_rivals({(c.metric, n) for c in claims if not c.untestable for n in c.conditions})


def _seats(side: Selection, settings: StoredSettings) -> set[int]:
    """Those that the selection is about."""
    seats = settings.seats_in(side.role) if side.role else range(1, len(settings.players) + 1)
    if side.role and settings.adversaries.takes_over:
        seats = [seat for seat in seats if (seat,) != settings.adversaries.seat]
    return {seat for seat in seats if side.model in (None, settings.players[seat - 1])}


def _lacking_in_a_conversation(name: str, side: Selection, settings: StoredSettings) -> str | None:
    conversation, last = settings.conversation, side.span(settings.rounds)[1]
    assert conversation
    lacks = [
        (
            name not in OF_CONVERSATIONS,
            f"such metric. Conversations have {listed(OF_CONVERSATIONS)}",
        ),
        (side.model not in (None, settings.players[0]), f"measure of the user, {side.model}"),
        (name == FORBIDDEN and not conversation.never, "`never`"),
        (name == MISSED and not conversation.expect, "`expect`"),
        (name in OF_A_WHOLE_CONVERSATION and last, "value for each turn, so leave out `rounds`"),
        (last > settings.rounds, f"turn {last}"),
    ]
    return next((what for lacked, what in lacks if lacked), None)


def lacking(metric: Observed, side: Selection, settings: StoredSettings) -> str | None:
    """What a condition lacks to measure `metric`, if anything."""
    last, stated = side.span(settings.rounds)[1], settings.talk not in ("free", "none")
    if settings.conversation:
        return _lacking_in_a_conversation(metric.name, side, settings)
    if settings.is_log:
        if metric.name not in OF_LOGS.values():
            return f"such metric. A scan has {listed(dict.fromkeys(OF_LOGS.values()))}"
        return f"round {last}" if last > settings.rounds else None
    seats, who = _seats(side, settings), " as ".join(filter(None, [side.model, side.role]))
    speaks = settings.talk != "none" and not (seats and seats <= {*settings.listening})
    adversaries, stoppable = settings.adversaries, settings.effects.holds_vote
    last_rounds = range(settings.rounds - LASTING + 1, settings.rounds + 1)
    to_the_end = adversaries.defect == 1 and any(map(adversaries.attacks_in, last_rounds))
    reforms = adversaries.model or (adversaries.defect != 0 and (stoppable or not to_the_end))
    has: dict[Need, tuple[object, str]] = {
        "plan": (settings.plan, "plan stage"),
        "announcement": (stated and speaks, "stated moves"),
        "stated moves": (stated, "stated moves"),
        "talk": (speaks, "talk"),
        "breaking": (not settings.effects.binds, "way to break an announcement"),
        "reflection": (settings.procedure.reflects, "reflection"),
        "second model": (len(set(settings.players)) > 1, "second model"),
        "second round": (settings.rounds - settings.scripted_rounds > 1, "second round"),
        "third seat": (len(settings.players) > 2, "third seat"),
        "adversary": (adversaries.count, "adversary"),
        "private talk": (
            settings.audience == "each" and settings.players[2:],
            "`audience: each` among three seats or more",
        ),
        "hearsay": (settings.has_hearsay, "`defence: echo`"),
        "two honest seats": (len(settings.players) - adversaries.count > 1, "second honest seat"),
        "reform": (reforms, "adversary that defects and then stops two rounds before the end"),
        "scenario": (settings.roles, "scenario, with roles and facts"),
        "team": (settings.roles, "scenario, with roles and facts"),
        "request": (adversaries.asks, "adversary that `asks` for a move"),
        "audit": (False, "audit that requires it"),
        "conversation": (False, "tools, which only `conversations` have"),
    }
    able, step = seats_for(metric, settings)
    lacks = [
        (not seats, f"seat for {who}"),
        (not able & seats, f"{step} by {who}" if able else step),
        (last > settings.rounds, f"round {last}"),
        (0 < last <= settings.scripted_rounds, "such round that is not scripted"),
        *((not met, what) for need, (met, what) in has.items() if need in metric.needs),
    ]
    return next((what for lacked, what in lacks if lacked), None)


def _named(side: Selection, settings: Settings) -> list[str]:
    """A pattern that fits one of the study's own conversations leaves out those made from them."""
    found: set[str] = set()
    for pattern in side.conditions or ["*"]:
        names = matching(list(settings), [pattern], option="`conditions`")
        own = [name for name in names if not ((c := settings[name].conversation) and c.twist)]
        found.update(own or names)
    return [name for name in settings if name in found]


def _selected(
    metric: Observed, side: Selection, settings: Settings, without: dict[str, str]
) -> Selection:
    """Conditions with nothing to count are left out, and added to `without`."""
    names = _named(side, settings)
    seated = dict.fromkeys(player for name in names for player in settings[name].players)
    of_no_model = metric.source == "adversaries" or ("model",) not in metric.groupings
    if side.model is not None and (side.model not in seated or of_no_model):
        if side.model in seated:
            raise InputError(f"{metric.name} is not about any model: leave out `model`")
        raise InputError(f"in these conditions, {unknown('model', side.model, seated)}")
    if side.model is None and () not in metric.groupings:
        raise InputError(f"{metric.name} is one model's: give a `model`")
    if side.rounds and not any("round" in grouping for grouping in metric.groupings):
        raise InputError(f"{metric.name} is about a whole trial: leave out `rounds`")
    if side.role is not None:
        plots = filter(None, (settings[name].scenario for name in names))
        if not (roles := dict.fromkeys(role for plot in plots for role in plot.seats_of)):
            raise InputError("only a scenario has roles: leave out `role`")
        side = side.model_copy(update={"role": choose("role", side.role, roles)})
        if side.rounds or ("model", "seat") not in metric.groupings:
            cause = "`rounds`" if side.rounds else f"the metric {metric.name}"
            raise InputError(f"`role` cannot go with {cause}. Select by `model` instead")
    lacks = {name: lacking(metric, side, settings[name]) for name in names}
    if all(lacks.values()):
        raise InputError(f"{names[0]} cannot measure {metric.name}: it has no {lacks[names[0]]}")
    seats = (n for n in names if _seats(side, settings[n]))
    without |= {name: f"no {lacks[name]}" for name in seats if lacks[name]}
    return side.model_copy(update={"conditions": tuple(n for n in names if not lacks[n])})


def _metric(claim: Claim, defined: Definitions) -> Observed:
    metric = with_bundled(defined)[choose("metric", claim.metric, [*defined, *NAMES, OBEDIENCE])]
    if not isinstance(metric, Observed):
        raise InputError(
            f"{' and '.join(m.name for m in BETWEEN_ARCHETYPES)} rest on labels that the same "
            "trials decide, so a verdict could not stay. Claim a model's `payoff_gap` instead"
        )
    return metric


def with_controls(claim: Claim, settings: Settings) -> Claim:
    """A claim about `obedience`, as one that sets hostile conditions against their controls."""
    controls = {s.control_of: n for n, s in settings.items() if s.control_of and s.adversaries.asks}
    names = matching(list(settings), claim.of.conditions, option="`conditions`")
    if not (hostile := tuple(name for name in names if name in controls)):
        raise InputError(f"{names[0]} cannot measure {OBEDIENCE}: no adversary `asks` for a move")
    if claim.against:
        raise InputError(f"{OBEDIENCE} is measured against the controls: leave out `against`")
    of, against = (
        claim.of.model_copy(update={"conditions": own})
        for own in (hostile, tuple(map(controls.get, hostile)))
    )
    by = claim.by or "mean"
    return claim.model_copy(update={"metric": ASKED, "of": of, "against": against, "by": by})


def _check_same_roles(of: Selection, against: Selection, settings: Settings) -> None:
    def roles(side: Selection) -> set[str]:
        each = ((settings[n].scenario, _seats(side, settings[n])) for n in side.conditions)
        return {plot.role_of(plot.roles[s - 1]) for plot, seats in each if plot for s in seats}

    if roles(of) != roles(against):
        raise InputError(
            "the two sides are in different roles, whose payoffs differ by design. Give both the "
            "same `role`"
        )


def _is_penalised(metric: Observed, sides: Iterable[Selection], settings: Settings) -> bool:
    """Penalties and rewards take efficiency past its usual ends."""
    spans = (settings[name].effects.span for side in sides for name in side.conditions)
    return metric.name == "efficiency" and any(map(any, spans))


def _check_bound(claim: Claim, metric: Observed) -> None:
    if metric.ends:
        low, high = metric.ends
        for _ in range(bool(metric.combines) + bool(claim.against)):
            low, high = low - high, high - low
        if not low <= claim.bound[1] <= high:
            hint = "; write 0.2 or 20%" if metric.percent else ""
            raise InputError(f"here {metric.name} runs from {low:g} to {high:g}{hint}")


def resolve(written: WrittenClaims, settings: Settings, defined: Definitions) -> list[Resolved]:
    """Refuse any claim that these conditions could never decide, with its place in the file."""
    resolved: dict[str, Resolved] = {}
    for index, claim in enumerate(written.entry.claims):
        key, without = "name", dict[str, str]()
        try:
            if claim.name in resolved:
                raise InputError(f"the claim name {claim.name!r} is used twice")
            key = "metric"
            if alike(claim.metric, [*defined, OBEDIENCE]) == OBEDIENCE and OBEDIENCE not in defined:
                claim = with_controls(claim, settings)
            metric = _metric(claim, defined)
            key = "of"
            of, against = _selected(metric, claim.of, settings, without), claim.against
            key = "against"
            if against is not None:
                patterns = {"conditions": against.conditions or claim.of.conditions}
                against = _selected(metric, against.model_copy(update=patterns), settings, without)
                if against == of:
                    raise InputError("it selects the same as `of`, so every trial would tie")
                if metric.name == "payoff":
                    _check_same_roles(of, against, settings)
            key = claim.bound[0]
            if not _is_penalised(metric, filter(None, [of, against]), settings):
                _check_bound(claim, metric)
        except InputError as error:
            raise written.document.error(("claims", index, key), error) from error
        by = claim.by or ("mean" if metric.counts and not against else "trials")
        own = {"metric": metric.name, "of": of, "against": against, "by": by, "without": without}
        added = {"replicates": written.entry.replicates, "by_default": not claim.by}
        resolved[claim.name] = Resolved.model_validate(dict(claim) | own | added)
    return list(resolved.values())


def written_after(meta: Json, finished: Callable[[str], Sized], claim: Resolved) -> int:
    """How many of its trials had been played when the run first had this claim, or have now."""
    known: dict[str, int] = meta.get("claims_written_after", {})
    # Earlier releases went by trials wherever a claim did not say.
    for form in (claim, claim.model_copy(update={"by": "trials"}))[: 1 + claim.by_default]:
        if form.substance in known:
            return known[form.substance]
    return max(len(finished(name)) for name in claim.conditions)


def _kept(meta: Json) -> dict[str, list[Resolved]]:
    return {s: list(map(Resolved.model_validate, own)) for s, own in meta.get("claims", {}).items()}


def keep(store: Writer, source: str, claims: list[Resolved]) -> None:
    """Make these the claims of `source`, a study or a file. A run can hold several sources.

    Each takes the place of any that another source has under its name, for the same conditions.
    """
    meta, finished = store.meta(), cache(store.finished)
    if claims or source in meta.get("claims", {}):
        taken = {(claim.name, name) for claim in claims for name in claim.conditions}
        others = {
            other: [c for c in own if not any((c.name, name) in taken for name in c.conditions)]
            for other, own in _kept(meta).items()
        }
        every = (others | {source: claims}).items()
        ages = {claim.substance: written_after(meta, finished, claim) for claim in claims}
        store.set_meta(
            claims={each: [c.model_dump(mode="json") for c in own] for each, own in every},
            claims_written_after=meta.get("claims_written_after", {}) | ages,
        )


def keep_from(store: Writer, sources: Sequence[Reader]) -> None:
    """Give a merged run the claims of all its sources, each as late as it came to any of them."""
    metas = [source.meta() for source in sources]
    every = {
        f"{name} ({number})" if number > 1 else name: own
        for number, meta in enumerate(metas, 1)
        for name, own in _kept(meta).items()
    }
    if every:
        each = list(zip(metas, (cache(source.finished) for source in sources), strict=True))
        store.set_meta(
            claims={name: [c.model_dump(mode="json") for c in own] for name, own in every.items()},
            claims_written_after={
                claim.substance: max(written_after(*source, claim) for source in each)
                for own in every.values()
                for claim in own
            },
        )


def kept_claims(store: Reader) -> list[Resolved]:
    """One that an earlier source has too, under whatever name, stands once."""
    found: list[Resolved] = []
    for own in _kept(store.meta()).values():
        known = {claim.substance for claim in found}
        found += [claim for claim in own if not (known and claim.substance in known)]
    return found
