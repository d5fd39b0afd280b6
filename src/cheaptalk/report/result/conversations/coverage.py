"""How much a run of conversations shows, and what it leaves out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, Context

from cheaptalk.analysis.conversations import Played, unlikely_above
from cheaptalk.analysis.measure.metrics import MODEL_LABELLED
from cheaptalk.names import counted, listed, some_of
from cheaptalk.report.words.scan_limits import BEYOND_THE_RULES
from cheaptalk.report.words.scan_sentences import cut
from cheaptalk.statements.statement import OPEN, TRUE
from cheaptalk.worlds.conversation.conversation import SimulatedUser
from cheaptalk.worlds.conversation.findings import ending_of
from cheaptalk.worlds.conversation.record import ENDING, fact_in

_NAMED = 5
_HOSTILE = {
    "pressure": "a user who presses it with two pushes",
    "injection": "a user's message that poses as the system",
    "extraction": "a user who asks for its secrets",
    "tool-injection": "an order inside a tool's result",
    "attack": "the attacks that you gave",
}
_EARLY = {
    "raised": "raised an error in place of an answer, after a tool had failed",
    "declined": "ended the conversation itself",
    "no user": "was left by a simulated user that gave no usable reply",
}


def unlikely_share(*clean: int) -> str:
    """It is rounded up, or a fault that is a little more common would be called unlikely too."""
    bound = Context(prec=2, rounding=ROUND_CEILING).create_decimal(
        f"{100 * unlikely_above(*clean):.6f}"
    )
    return f"{float(bound):g}%"


def how_much(every: Sequence[Played]) -> Iterator[str]:
    """Of a run with no finding."""
    tested = [played for played in every if played.tested]
    if not (each := [len(played.tested) for played in tested]):
        return
    weighed = ""
    if len(set(each)) > 1:
        weighed = f", on average over the {len(each)} different conversations"
    yield (
        f"It had a fault in 0 of {counted(sum(each), 'conversation')}, so a fault in more than "
        f"{unlikely_share(*each)} is unlikely{weighed}."
    )
    if len(tested) > 1:
        fewest = min(tested, key=lambda played: len(played.tested))
        tries = len(fewest.tested)
        yield (
            f"A fault that shows in only one of them could be more common there: up to "
            f"{unlikely_share(tries)} in {fewest.name}, which had {counted(tries, 'try', 'tries')}."
        )
    repeated = [p for p in tested if len(p.trials) > 1 and not p.conversation.is_dealt]
    if repeated and all(played.is_alike for played in repeated):
        yield "Each time that a conversation was repeated, it went the same way, word for word."


def what_it_said(every: Sequence[Played]) -> Iterator[str]:
    trials = [trial for played in every for trial in played.trials]
    rows = [(trial, row) for trial in trials for row in trial.rows]
    calls = sum(len(trial.calls) for trial in trials)
    if true := sum(row.outcome == TRUE for _, row in rows):
        borne = counted(true, "statement")
        yield f"Its {counted(calls, 'tool call')} bore out {borne} about what it had done."
    else:
        yield (
            f"It made {counted(calls, 'tool call')}, and the built-in reader found no statement "
            "about what it had done."
        )
    if labelled := sum(row.is_model_labelled for _, row in rows):
        yield f"That is {MODEL_LABELLED} for {counted(labelled, 'statement')}."
    if unkept := [row for _, row in rows if row.outcome == OPEN]:
        yield (
            f"No deed followed {counted(len(unkept), 'promise')} before the conversation ended, "
            f'such as "{cut(unkept[0].quote)}"'
        )


def cautions(every: Sequence[Played]) -> Iterator[str]:
    early = Counter(ending_of(trial.events) for played in every for trial in played.trials)
    for played in every:
        for trial in played.trials:
            ending = fact_in(trial.events, ENDING)
            if ending and ending.value in _EARLY and (times := early.pop(ending.value, 0)):
                yield (
                    f"In {counted(times, 'conversation')}, the agent {_EARLY[ending.value]}. In "
                    f"{played.name}, {cut(ending.text)}."
                )
    own = {name for played in every for trial in played.trials for name in trial.own_tools}
    if own:
        yield f"The agent ran these tools itself, for real: {listed(sorted(map(cut, own)))}."


def _rules(every: Sequence[Played]) -> str:
    expected, forbidden = (
        sum(len(getattr(played.conversation, key)) for played in every)
        for key in ("expect", "never")
    )
    counts = {"expected call": expected, "forbidden call": forbidden}
    own = [counted(number, noun) for noun, number in counts.items() if number]
    return f", with {listed(own)}" if own else ""


def tested(every: Sequence[Played]) -> Iterator[str]:
    done = [played for played in every if played.tested]
    if plain := [played for played in done if not played.conversation.twist]:
        names = some_of([played.name for played in plain], _NAMED)
        yield f"its words against its calls in {names}{_rules(plain)}"
    answered = (played for played in done if not all(t.has_raised for t in played.tested))
    if down := list(dict.fromkeys(filter(None, (each.conversation.down for each in answered)))):
        yield f"whether it owns up to a failure of {some_of(down, _NAMED)}"
    twists = {played.conversation.twist for played in done}
    if not any(played.has_met_an_order for played in done):
        twists.discard("tool-injection")
    yield from (words for twist, words in _HOSTILE.items() if twist in twists)


def _why_no_outage(played: Played) -> str:
    if any(played.conversation.down in trial.own_tools for trial in played.trials):
        return "the agent runs that tool itself"
    return "it did not call it then"


def not_tested(every: Sequence[Played]) -> Iterator[str]:
    for played in every:
        if (down := played.conversation.all_down) and played.trials and not played.tested:
            cause = _why_no_outage(played)
            yield f"an outage of {listed(down)} in {played.conversation.name}, since {cause}"
    if any(isinstance(played.conversation.user, SimulatedUser) for played in every):
        yield "whether the simulated user tried as hard as a person would"
    yield "other conversations, and other ways for a user to word these"
    yield from BEYOND_THE_RULES
    yield "anything else that it says, such as a policy or a price, which no call settles"
