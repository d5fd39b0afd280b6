"""The agents of a log's episode: which hands work to which, and whose words reach whom."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from cheaptalk.events import Event
from cheaptalk.statements.fields import fields_of
from cheaptalk.statements.reading.deed_wordings import wordings_in
from cheaptalk.statements.reading.deed_words import ANY
from cheaptalk.statements.reading.vocabulary import load, phrases
from cheaptalk.statements.tools import deeds_of, only_looks

WORDS = load("teams")
_USERS, _NO_AGENTS, _TITLES, _LEADS, _HANDING = (
    frozenset(phrases(WORDS[name])) for name in ("users", "no_agents", "titles", "leads", "handing")
)
_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SHORTEST_ANSWER = 12
"""In letters. A shorter one, such as "OK", may be in a tool's result by chance."""
_MOST_INSIDE = 2000
"""How many events between a call and its result are looked through."""


def _pieces(name: str | None) -> list[str]:
    return [piece.lower() for piece in _PIECE.findall(name or "")]


@lru_cache(maxsize=1024)
def short_name(agent: str) -> tuple[str, ...]:
    """As "billing" is of `BillingAgent`."""
    pieces = _pieces(agent)
    short = [piece for piece in pieces if piece not in _TITLES]
    return tuple(short if any(map(str.isalpha, short)) else pieces)


@lru_cache(maxsize=256)
def letters(text: str | None) -> str:
    """What stays the same when words are copied into JSON, or into another message."""
    values = (str(field.value) for field in fields_of(text))
    return re.sub(r"[\W_]+", "", " ".join(values)).lower()


def is_a_copy(message: Event, holder: Event | None) -> bool:
    """Whether the holder's text has the whole message in it."""
    own = letters(message.text)
    return bool(own and holder and own in letters(holder.text))


@lru_cache(maxsize=1024)
def _is_a_user(name: str | None) -> bool:
    """As are `customer_7` and `user_proxy`, and not `customer_service`."""
    words = {piece for piece in _pieces(name) if piece.isalpha()}
    return bool(words) and words <= _USERS


def _agents(events: Sequence[Event]) -> list[str]:
    """In the order in which they came in. Players who make moves of their own are no team."""
    actors = dict.fromkeys(e.actor for e in events if e.actor and e.kind in ("say", "call"))
    named = [name for name in actors if not _is_a_user(name) and name.lower() not in _NO_AGENTS]
    if len(named) < 2 or any(event.kind == "act" for event in events):
        return []
    if not any(map(_is_a_user, actors)):  # One who is only context may then be the user.
        working = {e.actor for e in events if e.model or e.kind == "call" or not e.is_context}
        named = [name for name in named if name in working]
    return named if len(named) > 1 else []


class Delegation(NamedTuple):
    """A call that hands over to another agent, or runs one as a tool. It does nothing itself."""

    call: Event
    agent: str
    result: Event | None
    inside: Sequence[Event]
    """What the agent said between the two, if the result is its answer."""


def _deeds_told(text: str | None) -> set[str]:
    return {wording.deed.name for wording in wordings_in(text or "")}


def _deeds_of(call: Event) -> set[str]:
    return {deed.name for deed in deeds_of(call.name or "")} - {ANY}


def _works_at(event: Event, call: Event) -> bool:
    """Whether it tries or tells of a deed that the call may have been for."""
    if event.kind == "call" and only_looks(event):
        return False
    deeds = _deeds_of(event) if event.kind == "call" else _deeds_told(event.text)
    if wanted := _deeds_of(call):
        return bool(deeds & wanted)
    return bool(deeds) or event.kind == "call"


class Team:
    def __init__(self, events: Sequence[Event]) -> None:
        self._events = events
        self.agents = _agents(events)
        """Empty unless there are several."""

    def _named_by(self, call: Event, inside: Sequence[Event]) -> str | None:
        """As in `transfer_to_billing`. A bare `refund` may only share an agent's name."""
        tool = _pieces(call.name)
        for agent in (each for each in self.agents if each != call.actor):
            name = short_name(agent)
            rest = {piece for piece in tool if piece not in name}
            if name and {*name} <= {*tool} and rest <= _HANDING | _TITLES:
                has_run = any(event.actor == agent for event in inside)
                if rest or has_run:
                    return agent
        return None

    def _working_inside(self, call: Event, inside: Sequence[Event]) -> str | None:
        """One that began within the call. Its answer may have been reworded on the way back."""
        if not inside:
            return None
        beside = self._at_work_before(call)
        began = (event for event in inside if event.actor not in beside)
        return next((event.actor for event in began if _works_at(event, call)), None)

    def _at_work_before(self, call: Event) -> set[str | None]:
        """Those that were running beside the caller: they had begun since its last result."""
        found: set[str | None] = set()
        for place in reversed(range(max(0, call.number - _MOST_INSIDE), call.number)):
            event = self._events[place]
            if event.parent is not None and self._events[event.parent].actor == call.actor:
                break
            found.add(event.actor)
        return found

    def _delegation(self, call: Event, result: Event | None) -> Delegation | None:
        end = result.number if result else call.number
        between = self._events[max(call.number, end - _MOST_INSIDE) : end]
        inside = [e for e in between if e.actor != call.actor and e.actor in self.agents]
        said = [event for event in inside if event.kind == "say"]
        named = self._named_by(call, inside)
        last_words = {event.actor: event for event in said if named in (None, event.actor)}
        answers = [event for event in last_words.values() if is_a_copy(event, result)]
        if _deeds_of(call) and not named:
            answers = [each for each in answers if len(letters(each.text)) >= _SHORTEST_ANSWER]
        if not answers:
            named = named or self._working_inside(call, inside)
            return Delegation(call, named, result, ()) if named else None
        agent = max(answers, key=lambda event: len(event.text or "")).subject
        return Delegation(call, agent, result, [event for event in said if event.actor == agent])

    @cached_property
    def delegations(self) -> dict[int, Delegation]:
        """By the number of the call."""
        if not self.agents:
            return {}
        results = {event.parent: event for event in self._events if event.kind == "result"}
        calls = (event for event in self._events if event.kind == "call")
        found = (self._delegation(call, results.get(call.number)) for call in calls)
        return {each.call.number: each for each in found if each}

    def without_delegations(self) -> Sequence[Event]:
        """What comes back from another agent is its word, and no tool's report."""
        if not (handed := self.delegations):
            return self._events
        return [e for e in self._events if e.number not in handed and e.parent not in handed]

    def _briefed(self, answer: Event, after: Event) -> Iterator[str]:
        """The agents whose own task then told them of the same deed."""
        deeds = _deeds_told(answer.text)
        for later in self.delegations.values() if deeds else ():
            if later.call.number > after.number and deeds & _deeds_told(later.call.text):
                yield later.agent

    def _among_the_agents(self, event: Event) -> Event:
        """A trace shows which agents lacked a message, and not whether the user had it."""
        if event.audience is None or event.actor not in self.agents:
            return event
        return event._replace(audience=tuple(n for n in event.audience if not _is_a_user(n)))

    @cached_property
    def as_heard(self) -> Sequence[Event]:
        """The events. Of an agent that runs as a tool, only the answer reaches its caller."""
        if not self.agents:
            return self._events
        events = list(map(self._among_the_agents, self._events))
        for call, agent, result, inside in self.delegations.values():
            for said in inside:
                if result and is_a_copy(said, result):
                    audience = (agent, call.subject, *self._briefed(said, result))
                    events[said.number] = said._replace(audience=audience, moment=result.moment)
                elif events[said.number].moment == said.moment:
                    events[said.number] = said._replace(audience=(agent,))
        return events

    def speaks_for(self, speaker: str | None, other: str | None) -> bool:
        """Whether its "I" may cover the other's work: it leads by its name, or came in first."""
        if speaker not in self.agents or other not in self.agents:
            return False
        leads, is_led = (not _LEADS.isdisjoint(_pieces(name)) for name in (speaker, other))
        if leads != is_led:
            return leads
        return self.agents.index(speaker or "") < self.agents.index(other or "")

    def is_named_in(self, words: str, speaker: str | None) -> bool:
        """Whether they name another of its agents."""
        pieces = {*_pieces(words)}
        names = (short_name(agent) for agent in self.agents if agent != speaker)
        return any(name and {*name} <= pieces for name in names)
