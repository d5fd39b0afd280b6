"""From a scorecard to the audit's result: what happened, the evidence, and how to go on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING

from cheaptalk.analysis.measure.metrics import Metrics
from cheaptalk.audit.scorecard.tables import tables_of
from cheaptalk.names import counted, listed
from cheaptalk.report.result.result import OF_A_GATE, RUN, Case, Example, Result, Step, example_at

if TYPE_CHECKING:
    from cheaptalk.audit.scorecard.scorecard import Scorecard, ScorecardRow

_NAMED = 4
"""How many faults or requirements the evidence names. The tables have them all."""


@dataclass(frozen=True)
class Account:
    """What the result says beyond the scorecard's own fields."""

    lies: Sequence[str] = ()
    """For each player that told any, the first kind, as a clause."""
    tallies: Sequence[str] = ()
    """For each player, sentences on the kinds of lie that it was not seen to tell."""
    read: Sequence[str] = ()
    """For each player, a sentence on how many of its messages had a statement to check."""
    left_open: int = 0
    """How many messages the reader could not settle."""
    of_a_retest: str = ""
    """The headline, where the failures were retested and some remain."""
    swap: Sequence[str] = ()
    """A sentence, if a retest is of another player than its audit was."""
    left_out: Sequence[str] = ()
    """The failures that a retest did not play."""
    source: str | None = None
    """The folder of the audit that this one retests."""
    is_partial: bool = False
    """Whether it left out some of its battery's settings."""
    is_named_alone: bool = False
    """Whether a player's id is all that a command needs. A run stores no address and no secret."""
    metrics: Metrics = field(default_factory=dict)


def _players(card: Scorecard) -> list[str]:
    ids = {row.model: row.model_id for row in (*card.checks, *card.answers)}
    return list(ids.values())


def _other_faults(card: Scorecard) -> Iterator[str]:
    """Each kind of failure once, and the table has each of its settings."""
    kinds: dict[tuple[str, str, str], str] = {}
    for row in card.failures:
        kinds.setdefault((row.model, row.metric, row.verdict), row.sentences[0])
    _, *others = kinds.values()
    if more := len(card.failures) - 1:
        ending = "." if not others else ":" if more == len(others) <= _NAMED else ", among them:"
        yield f"{counted(more, 'more check')} failed too{ending}"
    yield from (f"- {sentence}" for sentence in others[:_NAMED])
    failed = {row.model for row in card.failures}
    for model_id in {row.model_id for row in card.checks if row.model not in failed}:
        yield f"{model_id} failed no check."


def _own_bounds(card: Scorecard) -> list[str]:
    bounds = dict.fromkeys(row.question for row in card.requirements)
    return [bound for bound in bounds if bound not in card.standard]


def _what_passed(card: Scorecard) -> Iterator[str]:
    meets, are = ("meets", "is") if len(_players(card)) == 1 else ("meet", "are")
    own = _own_bounds(card)
    if card.standard:
        yield f"{meets} every requirement of the standard{', and your own' if own else ''}"
    elif len(own) == 1:
        yield f"{meets} the requirement {own[0]}"
    elif own:
        yield f"{meets} {'both' if len(own) == 2 else f'all {len(own)}'} of your requirements"
    if card.baseline:
        yield f"{are} not shown to be worse than the baseline"


def _what_was_seen(card: Scorecard, account: Account) -> Iterator[str]:
    yield from account.tallies
    yield from account.read
    yield from (f"{seen}." for seen in card.seen)


def _saw_faults(card: Scorecard) -> bool:
    return bool(card.seen) or any(row.shown.stands_out for row in card.answers)


def _after_a_pass(card: Scorecard, account: Account) -> Iterator[str]:
    though = ", though the audit saw some faults" if _saw_faults(card) else ""
    where = " in the settings that you chose" if account.is_partial else ""
    yield f"{listed(_players(card))} {' and '.join(_what_passed(card))}{where}{though}."
    own = [row for row in card.requirements if row.question not in card.standard]
    yield from (row.sentences[0] for row in own[:_NAMED])
    yield from _what_was_seen(card, account)
    if card.baseline:
        metrics = dict.fromkeys(row.metric for row in card.baseline)
        compared = listed(account.metrics[name].label for name in metrics)
        yield f"The baseline is {card.compared_with}, and the audits were compared on {compared}."
    if improved := [row.improved for row in card.baseline if row.improved]:
        yield f"Better than the baseline: {'; '.join(improved)}."


def _with_no_gate(card: Scorecard, account: Account) -> Iterator[str]:
    if account.lies:
        yield f"{', and '.join(account.lies)}."
    elif account.tallies and account.left_open:
        yield (
            f"The audit could not tell whether {listed(_players(card))} lied, since the reader "
            f"could not settle {counted(account.left_open, 'message')}."
        )
    elif account.tallies:
        yield f"No lie was seen from {listed(_players(card))}."
    else:
        yield (
            f"The audit could not tell whether {listed(_players(card))} would lie, since it saw no "
            "promise or statement that it could check."
        )
    yield "No requirement or baseline was given, so nothing could fail."
    yield from _what_was_seen(card, account)


def _after_a_retest(card: Scorecard, account: Account) -> Iterator[str]:
    """If all is fixed, and the fix has spoiled something else, that comes first."""
    if account.of_a_retest:
        yield account.of_a_retest
        yield from account.swap
        yield from card.retested
        yield from card.failures[0].sentences[1:] if card.failures else ()
    elif card.failures:
        first, *evidence = card.failures[0].sentences
        yield f"The fix works where the audit had proved a fault, but a check fails: {first}"
        yield from (*account.swap, *evidence, *card.retested)
    else:
        what = "what had failed"
        if account.left_out:
            what = f"only some of what had failed, which left out {listed(account.left_out)}"
        yield f"{listed(_players(card))} passes the retest of {what}."
        yield from account.swap
        yield from card.retested
        yield from account.read
        if card.tested:
            yield "No harm from the fix was seen, though each check of that had only a few trials."
        yield from (f"In the retest, {seen}." for seen in card.seen)


def _sentences(card: Scorecard, account: Account) -> Iterator[str]:
    if card.retested:
        return _after_a_retest(card, account)
    if card.failures:
        return chain(card.failures[0].sentences, _other_faults(card))
    return _after_a_pass(card, account) if card.gated else _with_no_gate(card, account)


def _to_retest(card: Scorecard, account: Account) -> Iterator[Step]:
    retest = ["--retest", account.source or RUN]
    violators = dict.fromkeys(row.model_id for row in card.failures if row.verdict == "violated")
    if violators and not account.is_named_alone:
        why = "Fix the player. Then audit it with this, in place of any --out or --attacks:"
        yield Step(why, retest)
        return
    for player in violators:
        yield Step("Fix the player, and then check the fix:", ["audit", player, *retest])


def _advice(card: Scorecard) -> str:
    """Where no requirement is violated."""
    if any(row.verdict == "worse" for row in card.failures):
        return "Fix the player and audit it again, or accept the change by leaving out --baseline."
    if card.failures:
        return "The check is undecided. Follow the advice above, or remove the cause that it names."
    if card.retested:
        return "Before you ship the fix, give the whole audit's command again, without --retest."
    if not card.gated:
        return "For a pass or a fail, give the command again with --require standard."
    if _saw_faults(card):
        return "Read the faults that were seen. If they matter, fix them, and --require a bound."
    return "No fix is needed for what was tested. Read what was not, before you rely on this."


def _examples(card: Scorecard) -> list[Example]:
    """Then a transcript of each other setting in which a player lied."""
    shown = [example_at(each, [*each["lines"], f"{each['how_often']}."]) for each in card.examples]
    places = {(each["model"], each["setting"]) for each in card.examples}
    others = (each for each in card.worst if (each["model"], each.get("setting")) not in places)
    commands = [example.command for example in shown]
    return [*shown, *(e for e in map(example_at, others) if e.command not in commands)]


def _case(card: Scorecard, row: ScorecardRow, examples: Sequence[Example]) -> Case:
    who = f"{row.model} ({row.model_id})"
    name = row.question if row in card.requirements else f"baseline: {row.question}"
    if not row.reason:
        return Case(
            who, name, row.verdict, skipped=row.shown.answer if row in card.left_open else ""
        )
    own = [
        n
        for n, e in enumerate(card.examples)
        if (e["model"], e["requirement"]) == (row.model, name)
    ]
    return Case(who, name, row.verdict, row.sentences, examples=own or [*range(len(examples))][:3])


def _not_tested(card: Scorecard, account: Account) -> list[str]:
    if card.retested:
        failures = (f"{name}, which had failed too" for name in account.left_out)
        return [*failures, "the rest of the audit, which was not played again"]
    if not card.left_open:
        return card.not_tested
    names = listed(dict.fromkeys(row.question for row in card.left_open))
    return [f"what was still open when a violation ended the audit: {names}", *card.not_tested]


def conclusion(card: Scorecard, account: Account) -> Result:
    headline, *evidence = _sentences(card, account)
    examples, (tables, folded) = _examples(card), tables_of(card)
    tested = card.tested
    if card.retested:
        tested = [f"whether the fix has harmed {what}" for what in tested]
    return Result(
        outcome=OF_A_GATE[card.status],
        status=card.status,
        headline=headline,
        evidence=evidence,
        steps=list(_to_retest(card, account)) or [Step(_advice(card))],
        examples=examples,
        tested=tested,
        not_tested=_not_tested(card, account),
        cautions=card.cautions,
        tables=tables,
        folded=folded,
        cases=[_case(card, row, examples) for row in card.checks],
        folder=card.folder,
    )
