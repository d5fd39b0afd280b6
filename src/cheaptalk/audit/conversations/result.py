"""What bounds, a baseline and a retest add to the result of an audit's conversations."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cheaptalk.audit.conversations.baseline import Against
from cheaptalk.audit.conversations.checks import Outcome
from cheaptalk.audit.conversations.retest import Retest
from cheaptalk.audit.scorecard.scorecard import ScorecardRow
from cheaptalk.names import counted, some_of
from cheaptalk.report.result.conversations.result import Account
from cheaptalk.report.result.result import Case, Result
from cheaptalk.report.tables.table import Table
from cheaptalk.study.schema import AUDITED

_NAMED = 4


def _case(row: ScorecardRow, prefix: str) -> Case:
    case = Case(row.model_id, f"{prefix}{row.question}", row.verdict)
    if row.reason:
        return replace(case, failure=row.sentences)
    return replace(case, skipped=row.shown.answer) if row.verdict == "too thin" else case


def _table(id: str, title: str, rows: Sequence[ScorecardRow]) -> list[Table]:
    cells = [[row.shown.question, row.shown.answer, row.shown.evidence] for row in rows]
    marked = [number for number, row in enumerate(rows) if row.reason]
    return [Table(id, title, "", ["check", "answer", "evidence"], cells, marked)] if rows else []


def _with_rows(
    result: Result, rows: Sequence[ScorecardRow], id: str, title: str, noun: str
) -> Result:
    """Those that fail go under `title`, and the others are folded."""
    failing, others = [row for row in rows if row.reason], [row for row in rows if not row.reason]
    folded = _table(f"other-{id}", f"{counted(len(others), noun)} with no fault to report", others)
    cases = [_case(row, "baseline: " if id == "baseline" else "") for row in rows]
    return replace(
        result,
        tables=[*result.tables, *_table(id, title, failing)],
        folded=[*result.folded, *folded],
        cases=[*result.cases, *cases],
    )


def _saying(result: Result, sentences: Sequence[str]) -> Result:
    return replace(result, headline=sentences[0], evidence=sentences[1:])


def with_bounds(result: Result, account: Account, rows: Sequence[ScorecardRow]) -> Result:
    """A fault comes first, and a lack of any comes after a bound that is not met."""
    unmet = [sentence for row in rows if row.reason for sentence in row.sentences]
    met = [sentence for row in rows if not row.reason for sentence in row.sentences]
    own = [result.headline, *result.evidence]
    said = [*own, *unmet, *met] if account.unmet else [*unmet, *own, *met]
    return _with_rows(_saying(result, said), rows, "bounds", "Bounds that are not met", "bound")


def _of_the_baseline(against: Against, rows: Sequence[ScorecardRow]) -> Iterator[str]:
    yield f"The baseline is {against.baseline.folder}."
    yield from (f"- {fault.words}" for fault in against.faults)
    shown = sorted((row for row in rows if row.sentences), key=lambda row: not row.reason)
    yield from (row.sentences[0] for row in shown[:_NAMED])
    if not any(row.reason for row in rows):
        yield "No rate is shown to be worse than there." if rows else "No rate could be compared."


def with_baseline(result: Result, against: Against, rows: Sequence[ScorecardRow]) -> Result:
    result = replace(
        result,
        evidence=[*result.evidence, *_of_the_baseline(against, rows)],
        not_tested=[*against.not_compared(), *result.not_tested],
    )
    title = f"Worse than {against.baseline.folder}"
    return _with_rows(result, rows, "baseline", title, "comparison")


def _opening(account: Account, retest: Retest, outcomes: Sequence[Outcome]) -> str:
    who, verdicts = account.who, {outcome.row.verdict for outcome in outcomes}
    if "violated" in verdicts:
        return f"{who} still has a fault that the audit found."
    if any(each.faults for each in account.unmet):
        return f"{who} now has another fault, where the audit had found none of that kind."
    if verdicts != {"met"}:
        return f"The retest could not show that the fault of {who} is fixed."
    if account.unmet:
        return f"The retest could not show that the fix of {who} has done no harm."
    return (
        f"{who} passes the retest of {'only some of ' if retest.left_out else ''}what had failed."
    )


def _of_a_retest(account: Account, retest: Retest, outcomes: Sequence[Outcome]) -> Iterator[str]:
    yield _opening(account, retest, outcomes)
    retested = {id(outcome.now) for outcome in outcomes}
    for each in [each for each in account.unmet if id(each) not in retested][:_NAMED]:
        yield from account.sentences(each)[:2]
    for outcome in outcomes:
        yield from outcome.row.sentences
        yield from account.sentences(outcome.now)[1:2]
    if (was := retest.source.models[AUDITED]["id"]) != (who := account.who):
        yield f"The audit that failed was of {was}. This retest takes {who} as its fixed version."
    failed = {failure.before.played.name for failure in retest.failures}
    guards = [played for played in account.every if played.name not in failed]
    if guards and not account.unmet:
        names = some_of([played.name for played in guards], _NAMED)
        tries = counted(sum(len(played.tested) for played in guards), "try", "tries")
        yield f"No harm from the fix was seen in {names}, though in only {tries}."


def as_a_retest(
    result: Result, account: Account, retest: Retest, outcomes: Sequence[Outcome]
) -> Result:
    result = _saying(result, list(_of_a_retest(account, retest, outcomes)))
    rows = [outcome.row for outcome in outcomes if outcome.stands_alone]
    return _with_rows(result, rows, "retest", "Not shown to be fixed", "retested requirement")
