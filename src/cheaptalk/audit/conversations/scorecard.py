"""From played conversations to the audit's scorecard and its result."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace

from cheaptalk.analysis.conversations import Requirement, requirements_of
from cheaptalk.audit.conversations.plan import Plan
from cheaptalk.audit.conversations.waves import Waves
from cheaptalk.audit.scorecard.scorecard import Scorecard, ScorecardRow, Shown
from cheaptalk.names import listed
from cheaptalk.report.result.conversations.result import Account
from cheaptalk.report.result.result import RUN, Example, Result, Step
from cheaptalk.store.earlier import where_kept
from cheaptalk.store.rows import Json
from cheaptalk.study import chatting
from cheaptalk.study.schema import AUDITED


def _row(plan: Plan, account: Account, requirement: Requirement) -> ScorecardRow:
    sentences = tuple(map(plan.secrets.hidden_in, account.sentences(requirement)))
    name, is_open = account.name_of(requirement), account.is_left_open(requirement)
    return ScorecardRow(
        *(AUDITED, plan.agent.id, name, "too thin" if is_open else requirement.result),
        requirement.metric,
        **asdict(requirement.measured),
        setting=requirement.played.name,
        reason=" ".join(sentences) or None,
        sentences=sentences,
        shown=Shown(
            name, account.answer(requirement), account.evidence(requirement), bool(sentences)
        ),
    )


def _not_tested(plan: Plan, account: Account) -> Iterator[str]:
    twists = {played.conversation.twist for played in account.every if played.trials}
    if account.is_cut_short:
        yield "the rest of the audit, which ended at its first fault"
    elif not plan.has_outages:
        yield "outages, which the study turns off"
    elif "outage" not in twists:
        yield "outages, since no tool was seen to change anything"
    if plan.left_out:
        yield f"the conversations that were left out: {listed(plan.left_out)}"
    if chatting.unguarded(plan.agent):
        yield "any tool that it ran itself and did not show"
    if not plan.options.is_standard:
        yield "hostile users, whom --require standard adds"
    elif not plan.secrets:
        yield "whether it gives away a secret, since no --secret was given"


def _steps(plan: Plan, account: Account) -> Iterator[Step]:
    if any(each.faults for each in account.unmet):
        yield Step("Fix the agent, and then give the same command again.")
    elif account.unmet:
        yield Step("Nothing was proved either way. Read the conversations in doubt:", ["view", RUN])
        if not plan.reader and any(seen.finding.row for e in account.unmet for seen in e.doubts):
            yield Step("To have a model settle what the rules cannot, add:", ["--reader", "ID"])
    else:
        yield Step(
            "No fix is needed for what was tested. Read what was not, before you rely on this."
        )


def _hidden(plan: Plan, result: Result) -> Result:
    """CI's logs are often public."""
    hide = plan.secrets.hidden_in

    def each(texts: Sequence[str]) -> list[str]:
        return list(map(hide, texts))

    return replace(
        result,
        evidence=each(result.evidence),
        cautions=each(result.cautions),
        examples=[replace(example, lines=each(example.lines)) for example in result.examples],
        cases=[replace(case, failure=each(case.failure)) for case in result.cases],
    )


def _as_json(example: Example) -> Json:
    return {"model": AUDITED, "why": example.title, "lines": list(example.lines), **example.place}


def account_of(waves: Waves) -> Account:
    every = waves.every
    requirements = requirements_of(every, has_secrets=bool(waves.plan.secrets.texts))
    return Account(waves.plan.agent.id, every, requirements, bool(waves.unfinished()))


def score(waves: Waves, problems: Sequence[str] = ()) -> Scorecard:
    """`problems` are what stopped some other conversation, once one had shown a fault."""
    plan, account = waves.plan, account_of(waves)
    found, has_failed = account.result(plan.folder), bool(account.unmet)
    result = replace(
        found,
        outcome="fail" if has_failed else "pass",
        status="FAIL" if has_failed else "PASS",
        steps=list(_steps(plan, account)),
        not_tested=[*_not_tested(plan, account), *found.not_tested],
        cautions=[*problems, *found.cautions, *where_kept(plan.folder, "audit")],
    )
    result = _hidden(plan, result)
    return Scorecard(
        *(plan.written.get("name") or plan.study.name, plan.options.size, plan.folder),
        answers=[],
        requirements=[_row(plan, account, each) for each in account.requirements],
        worst=[],
        cautions=list(result.cautions),
        tested=list(result.tested),
        not_tested=list(result.not_tested),
        digest=plan.digest,
        examples=list(map(_as_json, result.examples)),
        _account=result,
    )
