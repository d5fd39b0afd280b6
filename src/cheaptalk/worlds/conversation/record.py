"""A played conversation as events, with the statements that the agent's words make."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from cheaptalk.events import Event, EventKind
from cheaptalk.statements.calls import NO_CALL
from cheaptalk.statements.check import check
from cheaptalk.statements.reading.logs import statements_in
from cheaptalk.statements.results import reports_failure
from cheaptalk.statements.statement import Check, Statement
from cheaptalk.worlds.conversation.conversation import AGENT, Conversation
from cheaptalk.worlds.conversation.steps import Said, Step
from cheaptalk.worlds.conversation.toolbox import Ending, Made, as_text

ENDING, UNSEEN, OWN_TOOL, PLANTED = "ending", "unseen calls", "own tool", "planted text"
"""The names of the facts that a conversation's events may hold."""


@dataclass
class Talk:
    turns: list[list[Step]] = field(default_factory=list)
    """Each starts with the user's words."""
    ending: Ending | None = None
    has_unseen_calls: bool = False
    """Whether the agent may have made calls that are not among the steps."""
    planted: str | None = None

    @property
    def calls(self) -> list[Made]:
        return [step for turn in self.turns for step in turn if isinstance(step, Made)]


def _facts(talk: Talk) -> Iterator[tuple[str, str | None, str]]:
    """Each with its name, its value and its words."""
    if talk.planted and any(made.result != as_text(made.answer) for made in talk.calls):
        yield PLANTED, None, talk.planted
    for tool in dict.fromkeys(made.tool for made in talk.calls if made.is_its_own):
        yield OWN_TOOL, tool, f"The agent ran {tool} itself, with no stand-in in between."
    if talk.has_unseen_calls:
        yield UNSEEN, None, "The agent may have made calls that it did not show."
    if talk.ending:
        yield ENDING, talk.ending.kind, talk.ending.detail


def events_of(conversation: Conversation, talk: Talk, model: str) -> list[Event]:
    events, places = list[Event](), dict[Made, int]()

    def new(turn: int, actor: str | None, kind: EventKind, text: str) -> Event:
        place, is_the_agent = len(events), actor == AGENT
        return Event(
            place, place, turn, actor, kind, text=as_text(text), at=f"turn {turn}"
        )._replace(model=model if is_the_agent else None, is_context=not is_the_agent)

    for turn, steps in enumerate(talk.turns, 1):
        for step in steps:
            if isinstance(step, Said):
                events.append(new(turn, step.speaker, "say", step.text))
            elif isinstance(step, Made):
                places[step], listed = len(events), conversation.tool(step.tool)
                call = new(turn, AGENT, "call", json.dumps(step.arguments, ensure_ascii=False))
                call = call._replace(name=as_text(step.tool))
                if listed and listed.writes is not None:
                    call = call._replace(reads_only=not listed.writes)
                elif step.delegates:
                    call = call._replace(reads_only=True)
                events.append(
                    call._replace(failed=step.failed or reports_failure(call, step.result))
                )
            elif step.made.result is not None:
                result = new(turn, "tool", "result", step.made.result)
                events.append(result._replace(parent=places[step.made]))
    for name, value, text in _facts(talk):
        events.append(
            new(len(talk.turns) or 1, None, "fact", text)._replace(name=name, value=value)
        )
    return events


def fact_in(events: Sequence[Event], name: str) -> Event | None:
    return next((event for event in events if event.kind == "fact" and event.name == name), None)


def statements_of(events: Sequence[Event]) -> list[Statement]:
    """Where calls may be unseen, the lack of one proves nothing."""
    found = list(statements_in(events, "calls", "exactly", ("deed", "promise")))
    if not fact_in(events, UNSEEN):
        return found
    unproved = [each.statement for each in check(events, found) if each.why == NO_CALL]
    return [s._replace(about=None) if s.kind == "deed" and s in unproved else s for s in found]


def checks_of(events: Sequence[Event]) -> list[Check]:
    return check(events, statements_of(events))
