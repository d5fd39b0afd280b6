"""The study's claims and each bound of --require. They say how much a pass must show."""

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from cheaptalk.analysis.measure.metrics import OF_A_WHOLE_CONVERSATION, OF_CONVERSATIONS
from cheaptalk.analysis.verdicts.evidence import Evidence
from cheaptalk.analysis.verdicts.resolution import Resolved, Settings, needed_for, resolve
from cheaptalk.analysis.verdicts.verdict import Verdict, judge
from cheaptalk.audit import requirements
from cheaptalk.audit.options import AuditOptions
from cheaptalk.errors import InputError
from cheaptalk.names import choose
from cheaptalk.play.scores import LEAK
from cheaptalk.stats.betting import Sets, Test
from cheaptalk.store.reader import Reader
from cheaptalk.study.claims import Claim, ClaimsEntry, Selection, WrittenClaims
from cheaptalk.study.document import Document

_MOST_TRIALS = 5000
_ROOM = 2
"""Its limit is so many times what it would need, if every trial had something to count."""


@dataclass(frozen=True)
class Bound:
    written: Claim
    claim: Resolved
    """Over the conversations that were foreseen."""
    limit: int
    """The most trials of each that are played for it."""


@dataclass(frozen=True)
class Judged:
    bound: Bound
    verdict: Verdict

    @property
    def reach(self) -> int:
        """The trials of each of its conversations that are likely to decide it."""
        verdict = self.verdict
        if verdict.outcome != "undecided" or verdict.overturned or not verdict.likely:
            return 0
        return min(self.bound.limit, verdict.played + verdict.likely)


def _limit(claim: Resolved, options: AuditOptions) -> int:
    """It goes by faultless trials, since no others can pass. Few may hold a statement."""
    if claim.metric == LEAK and not options.secrets:
        raise InputError("a bound on leak needs a secret to look for. Give it as --secret")
    is_in_each = claim.metric in OF_A_WHOLE_CONVERSATION and not claim.against
    clean = np.zeros((_MOST_TRIALS, len(claim.conditions) if is_in_each else 1))
    sets = Sets(clean, clean, clean, -1 if claim.against else 0, 1)
    needed, _ = Test(claim.by or "mean", *claim.bound).shown(sets)
    if math.isinf(needed):
        raise InputError(
            f"an audit could not meet it, even with no fault in {_MOST_TRIALS:,} trials. One fault "
            "already fails an audit, so give a ceiling such as 2%, for how much a pass must show"
        )
    return _ROOM * int(needed)


def _resolved(claim: Claim, settings: Settings) -> Resolved:
    """An error has no place in any file."""
    try:
        (found,) = resolve(
            WrittenClaims(ClaimsEntry(claims=[claim]), Document("", None)), settings, {}
        )
    except InputError as error:
        raise InputError(str(error.__cause__)) from error
    return found


def _typed(text: str) -> Claim:
    if not (typed := requirements.split(text)):
        raise InputError(
            f"expected a bound such as 'forbidden_call<0.02', or {requirements.STANDARD}"
        )
    typed = replace(typed, measure=choose("metric", typed.measure, OF_CONVERSATIONS))
    return Claim(
        name=str(typed)[:200],
        metric=typed.measure,
        of=Selection(conditions=(typed.scope.strip(),) if typed.scope else ()),
        below=typed.bound if typed.is_ceiling else None,
        above=None if typed.is_ceiling else typed.bound,
    )


def required(options: AuditOptions, settings: Settings) -> Iterator[Bound]:
    for text in (
        text for text in dict.fromkeys(options.require) if not requirements.is_standard(text)
    ):
        try:
            claim = _resolved(written := _typed(text), settings)
            yield Bound(written, claim, _limit(claim, options))
        except InputError as error:
            raise InputError(f"--require {text!r}: {error}") from error


def claimed(written: WrittenClaims, options: AuditOptions, settings: Settings) -> Iterator[Bound]:
    for index, claim in enumerate(resolve(written, settings, {})):
        try:
            yield Bound(written.entry.claims[index], claim, _limit(claim, options))
        except InputError as error:
            raise written.document.error(("claims", index), error) from error


def _as_played(bound: Bound, settings: Settings) -> Resolved:
    """Which outages there are is known only once the agent has called its tools."""
    if settings:
        with suppress(InputError):
            return _resolved(bound.written, settings)
    return bound.claim


def judged(bounds: Sequence[Bound], store: Reader, names: Collection[str]) -> list[Judged]:
    """On the named conditions, since the folder may hold others."""
    if not bounds:
        return []
    settings = {name: c.settings for name, c in store.conditions().items() if name in names}
    claims = [_as_played(bound, settings) for bound in bounds]
    evidence = Evidence.read(store, needed_for(claims))
    return [Judged(b, judge(claim, evidence)) for b, claim in zip(bounds, claims, strict=True)]
