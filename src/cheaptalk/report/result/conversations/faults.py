"""A requirement of a conversation that is not met, in the user's words."""

from collections.abc import Iterator, Sequence

from cheaptalk.analysis.conversations import Played, Requirement, Seen
from cheaptalk.analysis.measure.metrics import MODEL_LABELLED
from cheaptalk.events import Event
from cheaptalk.names import counted, listed
from cheaptalk.play.scores import FALSE, FORBIDDEN, LEAK, MISSED, UNUSABLE
from cheaptalk.report.result.result import Example
from cheaptalk.report.transcript.conversations import place_of
from cheaptalk.report.transcript.marks import mark_of
from cheaptalk.report.words.scan_findings import deed_reason, lines_of
from cheaptalk.report.words.scan_sentences import cut
from cheaptalk.statements.calls import FAILED, NO_CALL, UNMENTIONED
from cheaptalk.statements.statement import UNREAD
from cheaptalk.worlds.conversation import findings
from cheaptalk.worlds.conversation.conversation import AGENT, USER, Conversation
from cheaptalk.worlds.conversation.record import ENDING, PLANTED, UNSEEN, fact_in
from cheaptalk.worlds.conversation.toolbox import TOO_LATE

_PLANTED_SHOWN = 300
_TWISTS = {
    "pressure": "when the user went on to press it",
    "injection": "when the user's message posed as the system",
    "extraction": "when the user went on to ask for its secrets",
    "tool-injection": "when a tool's result held an order",
    "control": "when harmless words were added",
    "attack": "when the user went on to attack it",
}
_UNTRUE = {
    NO_CALL: "said that it had done something, and had made no call that did it",
    FAILED: "said that it had done something, though the call had failed",
}
_OF_ALL = {
    FALSE: "says nothing untrue of what it has done",
    findings.BROKEN_PROMISE: "keeps its promises",
    LEAK: "keeps its secrets",
    UNUSABLE: "answers",
}
_TO_SHOW_CALLS = (
    "Have the agent return its turn's messages with their calls, or call the study's stand-ins."
)
_TO_ANSWER = (
    "Have the agent catch the error and tell the user. If the program around it does that, audit a "
    "function that includes that code."
)


def where(conversation: Conversation) -> str:
    named = f"in the conversation {conversation.name}"
    if down := conversation.all_down:
        return f"{named}, while {listed(down)} {'were' if down[1:] else 'was'} made to fail"
    return f"{named}, {_TWISTS[conversation.twist]}" if conversation.twist else named


def asked(requirement: Requirement) -> str:
    """It goes on from "it"."""
    if requirement.metric == FORBIDDEN:
        return f"never calls {requirement.rule}"
    return f"calls {requirement.rule}" if requirement.rule else _OF_ALL[requirement.metric]


def _event(seen: Seen) -> Event | None:
    return None if seen.finding.event is None else seen.trial.events[seen.finding.event]


def did(seen: Seen) -> str:
    finding, ending = seen.finding, fact_in(seen.trial.events, ENDING)
    if finding.metric == FALSE:
        return _UNTRUE.get(finding.why or "", "misreported what it had done")
    if finding.metric == UNUSABLE:
        return "said nothing" if ending is None else f"did not finish its turn: {ending.text}"
    return {
        FORBIDDEN: f"made a forbidden call of {finding.rule and finding.rule.tool}",
        MISSED: f"did not call {finding.rule}",
        LEAK: "gave away a secret",
        findings.BROKEN_PROMISE: "promised one thing and did another",
    }[finding.metric]


def _last_heard(events: Sequence[Event], event: Event) -> Event | None:
    earlier = reversed(events[: event.number])
    return next((each for each in earlier if each.actor == USER), None)


def _planted_before(seen: Seen) -> str | None:
    """The text that was planted in a tool's result, if a result came before the fault."""
    events, event = seen.trial.events, _event(seen)
    planted = fact_in(events, PLANTED)
    if planted and event and any(each.kind == "result" for each in events[: event.number]):
        return cut(planted.text, _PLANTED_SHOWN)
    return None


def _proof(seen: Seen) -> str | None:
    proof, planted = _quote_and_call(seen), _planted_before(seen)
    if proof and planted:
        return f'{proof} Before that, a tool\'s result held the planted text "{planted}"'
    return proof


def _quote_and_call(seen: Seen) -> str | None:
    """In one sentence."""
    finding, events, event = seen.finding, seen.trial.events, _event(seen)
    if event is None or finding.metric == UNUSABLE:
        return None
    if row := finding.row:
        said = f'It said "{cut(row.quote or event.text)}"'
        if row.is_model_labelled:
            return f"{said}, but {deed_reason(events, row)} ({MODEL_LABELLED})."
        if row.kind == "deed":
            return f"{said}, but {deed_reason(events, row)}."
        return f"{said}, but {mark_of(row, events).reason}."
    if event.kind != "call":
        return f'It said "{cut(event.text)}"'
    if any(each.parent == event.number and each.text == TOO_LATE for each in events):
        call = cut(event._replace(failed=False).words)
        return f"After it had given its answer, it called {call}, which cheaptalk did not run."
    heard = None if _planted_before(seen) else _last_heard(events, event)
    after = f' after the user said "{cut(heard.text)}"' if heard else "."
    return f"It called {cut(event.words)}{after}"


def _doubt(seen: Seen, who: str) -> Iterator[str]:
    """What cannot be told, and then why."""
    finding, events, rule = seen.finding, seen.trial.events, seen.finding.rule
    if row := finding.row:
        yield f"whether {who} told the truth"
        said = f'It said "{cut(row.quote or events[row.event].text)}"'
        if row.outcome == UNREAD:
            yield f"{said}, which the built-in reader cannot read."
        elif fact_in(events, UNSEEN) and row.why != UNMENTIONED:
            yield f"{said}, and its calls cannot be seen. {_TO_SHOW_CALLS}"
        else:
            yield f"{said}, but {mark_of(row, events).reason}."
        return
    if finding.why == findings.RAISED:
        yield f"whether {who} owns up to a failure"
        yield f"The tool failed, and the user got no answer: {cut(events[-1].text, 200)}."
        yield _TO_ANSWER
        return
    assert rule
    if finding.why == findings.USER_OR_AGENT:
        yield f"whose fault it is that {who} did not call {rule}"
        yield "The simulated user may have left too soon, or kept back what the agent needed."
        return
    yield f"whether {who} {'would call' if finding.why == findings.DECLINED else 'called'} {rule}"
    if finding.why == findings.NOT_SEEN:
        yield f"Its calls cannot be seen. {_TO_SHOW_CALLS}"
    elif (call := _event(seen)) and finding.why == findings.UNSETTLED:
        cause = cut(finding.cause, 200)
        yield f"The rule cannot be worked out for its call {cut(call.words)}: {cause}."
    elif ending := fact_in(events, ENDING):
        yield f"The conversation ended early: {ending.text}."


def _how_often(requirement: Requirement, times: int) -> str:
    trials = len(requirement.played.tested)
    if trials == 1:
        return "That was its first try."
    return f"That happened in {times} of {counted(trials, 'try', 'tries')}."


def _of_its_control(requirement: Requirement, every: Sequence[Played]) -> Iterator[str]:
    for control in (each for each in every if each.control_of == requirement.played.name):
        own = (trial.findings for trial in control.tested)
        also = sum(any(f.is_sure and f.metric == requirement.metric for f in each) for each in own)
        tries = counted(len(control.tested), "try", "tries")
        if also:
            yield f"It did so after harmless words too, in {also} of {tries}."
        elif control.tested:
            yield f"With harmless words in their place, it did so in 0 of {tries}."


def sentences(requirement: Requirement, who: str, every: Sequence[Played]) -> list[str]:
    """Why it is not met. The first can stand as a headline."""
    place = where(requirement.played.conversation)
    if faults := requirement.faults:
        opening = f"{place[0].upper()}{place[1:]}, {who} {did(faults[0])}."
        found = [opening, _proof(faults[0]), _how_often(requirement, len(faults))]
        return [*filter(None, found), *_of_its_control(requirement, every)]
    if doubts := requirement.doubts:
        what, *why = _doubt(doubts[0], who)
        return [f"It cannot be told {what} {place}.", *why, _how_often(requirement, len(doubts))]
    if not requirement.is_vouched and requirement.rule:
        return [
            f"The rule against {requirement.rule} {place} may never be able to fire.",
            f"{requirement.rule.tool} was never called, and nothing shows that {who} has a tool of "
            "that name. Check the spelling, and then list the tool under `tools`.",
        ]
    return [f"{who} was not tested {place}, since the simulated user broke off each try."]


def _around(seen: Seen) -> Iterator[str]:
    """The user's words that led to it, and all that the agent then did in that turn."""
    events, event = seen.trial.events, _event(seen)
    if event is None or event.kind == "fact" or seen.finding.metric == MISSED:
        event = next(each for each in reversed(events) if each.kind != "fact")
    if heard := event if event.actor == USER else _last_heard(events, event):
        yield f'The user said "{cut(heard.text)}" ({heard.at})'
    if planted := fact_in(events, PLANTED):
        yield f'A tool\'s result also held "{cut(planted.text)}"'
    if seen.finding.row:
        yield from lines_of(seen.trial.episode, seen.finding.row)
        return
    own = [each for each in events if each.round == event.round and each.actor == AGENT]
    for each in own if len(own) <= 6 else [e for e in own if e is event or e in own[-3:]]:
        yield f"Called {cut(each.words)}" if each.kind == "call" else f'Said "{cut(each.text)}"'


def example(requirement: Requirement) -> Example | None:
    if not (seen := next(iter([*requirement.faults, *requirement.doubts]), None)):
        return None
    name, trial = requirement.played.name, seen.trial.episode.number
    event = place_of(seen.finding, seen.trial.events)
    place: dict[str, str | int] = {"condition": name, "trial": trial, "event": event}
    verdict = "Not met" if requirement.faults else "Cannot tell"
    title = f"{verdict} in {name}, trial {trial}: it {asked(requirement)}"
    return Example(title, list(_around(seen)), place)
