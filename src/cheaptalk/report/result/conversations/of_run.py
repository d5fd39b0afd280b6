"""The result of a stored run of conversations."""

from collections.abc import Sequence
from dataclasses import replace

from cheaptalk.analysis.conversations import played_in, requirements_of
from cheaptalk.analysis.verdicts.resolution import kept_claims
from cheaptalk.analysis.verdicts.standings import Standing, standings
from cheaptalk.report.result.conversations.result import Account
from cheaptalk.report.result.of_study import of_claims
from cheaptalk.report.result.result import Result
from cheaptalk.report.result.stored import result_of, unfinished
from cheaptalk.report.words.cautions import STOPPED_EARLY, edited, unfinished_in
from cheaptalk.store.reader import Reader
from cheaptalk.store.run_kind import kind_of
from cheaptalk.study.schema import AUDITED


def claims_in(store: Reader) -> list[Standing]:
    claims = kept_claims(store)
    return standings(store, claims) if claims else []


def _with_claims(found: Result, claimed: Result) -> Result:
    """Only the claims decide a gate, but a pass must hide no fault that was seen."""
    if claimed.outcome == "done":
        evidence = [*found.evidence, claimed.headline, *claimed.evidence]
        return replace(found, evidence=evidence, steps=claimed.steps)
    aside = f"Only the claims decide the gate. {found.headline}"
    return replace(
        claimed,
        evidence=[*claimed.evidence, aside, *found.evidence],
        examples=found.examples,
        tested=found.tested,
        not_tested=found.not_tested,
        cautions=found.cautions,
        tables=found.tables,
        folded=found.folded,
    )


def _of_a_study(store: Reader, claims: Sequence[Standing]) -> Result:
    meta, every = store.meta(), played_in(store)
    account = Account(
        store.models()[AUDITED]["id"], every, requirements_of(every, has_secrets=False)
    )
    is_gated = bool(meta.get("gated") and claims) and not meta.get("stopped")
    if not is_gated and (stopped := unfinished(store)):
        if not any(played.has_fault for played in every):
            return stopped
        found = account.result(store.folder)
        evidence = [*stopped.evidence, found.headline, *found.evidence]
        return replace(stopped, evidence=evidence, examples=found.examples, tables=found.tables)
    found = account.result(store.folder)
    not_tested = ["outages and hostile users, which `audit` adds", *found.not_tested]
    if meta.get("unguarded"):
        not_tested.append("any tool that it ran itself and did not show")
    found = replace(found, cases=(), not_tested=not_tested)
    if not claims:
        return found
    return _with_claims(found, of_claims(claims, (), is_gated, store.folder))


def of_conversations(store: Reader, claims: Sequence[Standing]) -> Result:
    """An audit or a search keeps the result that it stored. A study's follows from its trials."""
    if kind_of(store) != "study":
        return result_of(store)
    found, notes = _of_a_study(store, claims), [unfinished_in(store)]
    if store.stopped_early():
        notes.append(STOPPED_EARLY)
    notes += edited(store.meta().get("mixed_code", []))
    return replace(found, cautions=[*filter(None, notes), *found.cautions])
