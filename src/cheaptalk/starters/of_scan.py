"""A scanned episode as an incident."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from cheaptalk.errors import InputError
from cheaptalk.events import Event
from cheaptalk.messages.users import is_a_users_message, is_the_users
from cheaptalk.names import some_of
from cheaptalk.play.stage import LONGEST_MESSAGE
from cheaptalk.starters.calls import Recorded, calls_in
from cheaptalk.starters.incident import Incident, by_tool, evidence_of, told, untrue_in
from cheaptalk.starters.stand_ins import StandIn, recorded, takes_of, writes_of
from cheaptalk.store.episodes import Episode, LogReader
from cheaptalk.study.schema import is_a_name
from cheaptalk.worlds.conversation.conversation import MOST_TURNS
from cheaptalk.worlds.conversation.toolbox import as_text

_OTHER_EPISODES, _OTHER_TOOLS, _LONGEST_CONSTANT = 1000, 100, 200


class _Turn(NamedTuple):
    event: int
    text: str


def _turns(events: Sequence[Event]) -> list[_Turn]:
    """Messages in a row are one turn where they fit, since the agent answered them together."""
    turns, is_answered = list[_Turn](), True
    for event in events:
        if is_a_users_message(event):
            text = (event.text or "").strip()
            if not is_answered and len(both := f"{turns[-1].text}\n\n{text}") <= LONGEST_MESSAGE:
                turns[-1] = turns[-1]._replace(text=both)
            else:
                turns.append(_Turn(event.number, text))
            is_answered = False
        elif event.kind in ("say", "act", "call") and not is_the_users(event):
            is_answered = True
    return turns


def _over_a_limit(turns: Sequence[_Turn]) -> tuple[int, str] | None:
    """How many of them fit in a conversation, and why no more do."""
    for place, turn in enumerate(turns):
        if place == MOST_TURNS:
            return place, f"its user has {len(turns):,} turns, and the limit is {MOST_TURNS}"
        if len(turn.text) > LONGEST_MESSAGE:
            size = f"{len(turn.text):,} characters, and the limit is {LONGEST_MESSAGE:,}"
            return place, f"its user's turn {place + 1} has {size}"
    return None


def _no_user(episode: Episode) -> InputError:
    speakers = list(dict.fromkeys(e.actor for e in episode.events if e.kind == "say" and e.actor))
    has = f"Its speakers are {some_of(speakers, 6)}." if speakers else "Nobody speaks in it."
    return InputError(
        f"the episode {episode.name} has no user's turns to play again. {has} "
        "A user is a speaker whose role or name is user, human or customer."
    )


def _elsewhere(name: str, calls: Sequence[Recorded]) -> StandIn:
    """A result is taken only if it is the same for any arguments, and so is about no customer."""
    stand_in = StandIn(name, takes=takes_of(calls), writes=writes_of(calls))
    answers = {as_text(call.answer) for call in calls}
    is_constant = len(answers) == 1 and len({call.event.text for call in calls}) > 1
    if is_constant and len(answers.pop()) <= _LONGEST_CONSTANT:
        stand_in.returns, source = calls[0].answer, "It gave this each time that it worked."
    else:
        source = "`returns` is made up."
    stand_in.comments.append(f"Only other episodes of the scan call this tool. {source}")
    return stand_in


def _other_tools(log: LogReader, episode: Episode, own: Collection[str]) -> Iterator[StandIn]:
    """Those with which the same agent had success in the scan's first episodes."""
    agents = {event.actor for event in episode.events}
    found = defaultdict[str, list[Recorded]](list)
    for other in log.episodes(log.numbers(_OTHER_EPISODES)):
        for call in calls_in(other.events):
            if call.worked and call.event.actor in agents and call.event.name not in own:
                found[str(call.event.name)].append(call)
    names = [name for name in found if is_a_name(name) and "*" not in name]
    return (_elsewhere(name, found[name]) for name in names[:_OTHER_TOOLS])


def scanned_incident(log: LogReader, episode: Episode) -> Incident:
    """Turns past a limit are left out if a finding comes before them."""
    events, rows, warnings = episode.events, untrue_in(log, episode), list[str]()
    if not (turns := _turns(events)):
        raise _no_user(episode)
    if over := _over_a_limit(turns):
        fitting, cause = over
        events, turns = events[: turns[fitting].event], turns[:fitting]
        rows = [row for row in rows if max([row.event, *row.check.evidence]) < len(events)]
        if not (rows and turns):
            raise InputError(f"the episode {episode.name} cannot be a conversation: {cause}")
        warnings.append(f"The conversation ends after turn {fitting} of the episode: {cause}.")
    if rows and all(row.event < turns[0].event for row in rows):
        warnings.append("The agent said this before the user spoke. Here the user speaks first.")
    if any(event.kind == "act" and not is_the_users(event) for event in events):
        warnings.append("The log's deeds name no tool, so they have no stand-ins of their own.")
    calls = by_tool(list(calls_in(events)), evidence_of(rows))
    tools = [recorded(name, own) for name, own in calls.items()]
    return Incident(
        episode.name,
        [turn.text for turn in turns],
        [*tools, *_other_tools(log, episode, calls)],
        told(episode, rows),
        "The file holds your customer's words, and what your tools gave back. Read it before you "
        "commit or share it.",
        warnings,
    )
