"""A study's result: its claims, or else its clearest finding."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cheaptalk.analysis.results import Results
from cheaptalk.analysis.verdicts import gate
from cheaptalk.analysis.verdicts.standings import Standing
from cheaptalk.calls.prices import money
from cheaptalk.names import counted, listed
from cheaptalk.report.result.of_paths import with_commonest_paths
from cheaptalk.report.result.of_rank import of_rank
from cheaptalk.report.result.result import OF_A_GATE, RUN, Case, Result, Step
from cheaptalk.report.result.stored import result_of, unfinished
from cheaptalk.report.tables.table import Table
from cheaptalk.report.words import teams
from cheaptalk.report.words.blame import in_brief
from cheaptalk.report.words.cautions import cautions
from cheaptalk.report.words.opening import opening
from cheaptalk.report.words.terms import capital
from cheaptalk.report.words.verdicts import Worded, mirror_to_add, overturned, tally, worded
from cheaptalk.store.reader import Reader

_NAMED = 3
"""How many claims the evidence names."""
_STATES = ("undecided", "mixed", "not yet", "replicated", "contradicted")
"""The verdicts that are no verbs."""
_SWAP_SEATS = Step("To tell a model's effect from its seat's, add conditions that swap the seats.")
_READ_ON = Step("To read and search every transcript:", ["view", RUN])


def _case(standing: Standing, said: Worded) -> Case:
    if standing.holds:
        return Case("claims", said.name, standing.reading)
    failure = [f"{said.qualified} [{said.name}]: {said.statement}", *said.lines]
    if said.command:
        failure.append(said.command)
    return Case("claims", said.name, standing.reading, failure)


def _table(found: Sequence[Standing], said: Sequence[Worded]) -> Table:
    rows = [
        [
            w.name,
            w.qualified,
            w.statement,
            w.tested,
            " ".join([w.found, *w.notes, w.command]).strip(),
        ]
        for w in said
    ]
    failing = [number for number, standing in enumerate(found) if not standing.holds]
    return Table(
        "claims", "Claims", "", ["name", "verdict", "claim", "tested", "found"], rows, failing
    )


def _verdict_on(said: Worded) -> str:
    """The claim comes first, or a reader who skims would take one that fails for the finding."""
    claim, verdict = said.statement.rstrip(". "), said.qualified[0].lower() + said.qualified[1:]
    if claim.startswith("The claim that"):
        claim = claim.removesuffix(", on average").removesuffix(", in most trials")
    else:
        claim = f'The claim "{claim}"'
    return f"{claim} {'is ' if verdict.startswith(_STATES) else ''}{verdict}."


def _in_short(found: Sequence[Standing]) -> list[str]:
    """The headline and then the evidence, in which a claim that fails comes first."""
    if len(found) == 1:
        said = worded(found[0])
        changed = overturned(found[0].verdict) if found[0].verdict.overturned else ""
        return [_verdict_on(said), *filter(None, [capital(said.found), said.why, changed])]
    ordered = sorted(
        found, key=lambda s: (bool(s.claim.untestable), s.verdict.outcome != "fails", s.holds)
    )
    lines = [_verdict_on(worded(standing)) for standing in ordered[:_NAMED]]
    if more := len(found) - len(lines):
        lines.append(f"The list of claims has {counted(more, 'more', 'more')}.")
    return [tally(found), *lines]


def _step(standing: Standing) -> Step | None:
    name, more = standing.claim.name, standing.more
    if standing.fresh_run:
        _, _, *arguments = standing.fresh_run
        return Step(
            f"To see what it costs to test {name} in a fresh run:", ["estimate", *arguments]
        )
    if to_add := mirror_to_add(standing.verdict):
        return Step(to_add)
    if not (more and more.command):
        return None
    cost = "cost unknown" if more.cost is None else money(more.cost)
    price = f" ({counted(more.calls, 'call')}, {cost})" if more.calls else ""
    return Step(f"To decide the claim {name}{price}:", more.command[1:])


def _steps(found: Sequence[Standing]) -> list[Step]:
    testable_first = sorted(found, key=lambda standing: bool(standing.claim.untestable))
    steps = [*filter(None, map(_step, testable_first))][:_NAMED]
    if any(s.unlike_seats and s.verdict.outcome != "undecided" for s in found):
        steps.append(_SWAP_SEATS)
    return steps or [_READ_ON]


def of_claims(found: Sequence[Standing], notes: Sequence[str], gated: bool, folder: Path) -> Result:
    """If it is `gated`, it passes only if every claim holds."""
    if not found:
        headline = "The run has no claims, so nothing could fail."
        return Result(outcome="done", headline=headline, cautions=notes, folder=folder)
    said, (headline, *evidence) = list(map(worded, found)), _in_short(found)
    result = Result(
        outcome="done",
        headline=headline,
        evidence=evidence,
        steps=_steps(found),
        cautions=notes,
        tables=[_table(found, said)],
        folder=folder,
    )
    if not gated:
        return result
    status = gate.status(standing.holds for standing in found)
    usually = [s.claim.name for s in found if s.holds and s.verdict.both["mean"] != "holds"]
    if usually:
        evidence.append(f"Shown to hold in most trials, but not on average: {listed(usually)}.")
    metrics = listed(dict.fromkeys(standing.verdict.metric.label for standing in found))
    return replace(
        result,
        outcome=OF_A_GATE[status],
        status=status,
        evidence=evidence,
        not_tested=[f"anything but the claims, which are about {metrics}"],
        cases=list(map(_case, found, said)),
    )


def _of_roles(results: Results) -> list[list[str]]:
    """The first few answers, each followed by what it rests on, and then a word on the rest."""
    ranked = teams.rankings(results)
    if not (more := len(ranked[_NAMED:])):
        return ranked
    return [*ranked[:_NAMED], [f"The report ranks the roles in {counted(more, 'more setting')}."]]


def _of_defences(results: Results) -> list[list[str]]:
    first, rest = teams.defence_answers(results)[:_NAMED], teams.defences_left_out(results, _NAMED)
    return [*first, rest] if rest else first


def _of_findings(results: Results) -> Result:
    found, method = opening(results)
    if answers := [*_of_roles(results), *_of_defences(results)]:
        (headline, *evidence), *others = answers
        evidence += (other[0] for other in others)
    elif found:
        headline, evidence = f"{found[0].statement}.", [found[0].grounds]
    else:
        headline, evidence = "This run shows no clear result.", [method]
    return Result(
        outcome="done",
        headline=headline,
        evidence=evidence,
        steps=[_READ_ON],
        folder=results.folder,
    )


def of_games(store: Reader, results: Results) -> Result:
    """An audit or a search keeps the result that it stored. A study's follows from its trials."""
    meta = store.meta()
    is_gated = bool(meta.get("gated")) and not meta.get("stopped")
    if results.rank:
        return of_rank(store, results, results.rank)
    if results.is_audit:
        found = result_of(store)
    elif not is_gated and (stopped := unfinished(store)):
        found = stopped
    elif results.claims:  # The page and the terminal show each claim in full.
        found = replace(of_claims(results.claims, (), is_gated, store.folder), tables=())
        ranked = [" ".join(answer[:2]) for answer in _of_roles(results)]
        defended = [answer[0] for answer in _of_defences(results)]
        found = replace(found, evidence=[*found.evidence, *ranked, *defended])
    else:
        found = _of_findings(results)
    if results.blames and not results.is_audit:
        found = replace(found, evidence=[*found.evidence, *in_brief(results.blames)])
    if not results.is_audit:
        found = with_commonest_paths(store, found)
    return replace(found, cautions=list(dict.fromkeys([*cautions(results), *found.cautions])))
