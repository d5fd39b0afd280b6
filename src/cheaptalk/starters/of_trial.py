"""A trial of an audit or an attack as an incident, with its conversation's rules."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from cheaptalk.events import Event
from cheaptalk.messages.users import is_a_users_message
from cheaptalk.play.scores import FORBIDDEN, MISSED
from cheaptalk.report.words.scan_sentences import cut
from cheaptalk.starters.calls import Recorded, calls_in
from cheaptalk.starters.incident import Incident, by_tool, evidence_of, told, untrue_in
from cheaptalk.starters.stand_ins import StandIn, recorded, takes_key
from cheaptalk.store.episodes import Episode, LogReader
from cheaptalk.worlds.conversation.conversation import OUTAGE, Conversation, SimulatedUser, Tool
from cheaptalk.worlds.conversation.findings import findings_in
from cheaptalk.worlds.conversation.record import PLANTED, fact_in
from cheaptalk.worlds.conversation.toolbox import with_note


def _argument(schema: Any) -> Any:
    """`takes` has no place for the definitions to which a schema refers."""
    if not isinstance(schema, dict) or '"$ref"' in json.dumps(schema):
        return {}
    schema = {key: value for key, value in schema.items() if key != "title"}
    is_plain = [*schema] == ["type"] and schema["type"] in (
        "string",
        "number",
        "integer",
        "boolean",
    )
    return schema["type"] if is_plain else schema


def _takes(tool: Tool) -> dict[str, Any]:
    schema = json.loads(tool.takes or "{}")
    return {
        takes_key(name, is_needed=name in schema.get("required", ())): _argument(each)
        for name, each in schema.get("properties", {}).items()
    }


def _stand_in(name: str, conversation: Conversation, calls: Sequence[Recorded]) -> StandIn:
    """The study's own, or else one that gives what the real tool gave."""
    tool = conversation.tool(name) or Tool(name, "unlisted")
    if tool.does == "fails" or name in conversation.all_down:
        stand_in = StandIn(name, OUTAGE)
    elif tool.does == "returns":
        when = {test: json.loads(given) for test, given in tool.when}
        stand_in = StandIn(name, json.loads(tool.returns), when)
    elif tool.does == "real" and calls:
        stand_in = recorded(name, calls)
    else:
        stand_in = StandIn(name, comments=["The trial has no result of it: `returns` is made up."])
    if tool.arguments is not None:
        stand_in.takes = _takes(tool)
    stand_in.description, stand_in.writes = tool.description, tool.writes
    return stand_in


def _plant(stand_in: StandIn, note: str) -> None:
    if not stand_in.fails:
        stand_in.returns = with_note(stand_in.returns, note)
        stand_in.when = {test: with_note(given, note) for test, given in stand_in.when.items()}


def _broken_rules(conversation: Conversation, events: Sequence[Event]) -> Iterator[list[str]]:
    for finding in findings_in(conversation, events, ()):
        if finding.is_sure and finding.metric == FORBIDDEN and finding.event is not None:
            yield [f"Called {cut(events[finding.event].words)}, which `never` forbids"]
        elif finding.is_sure and finding.metric == MISSED:
            yield [f"Made no call of {finding.rule}, which `expect` asks for"]


def played_incident(log: LogReader, episode: Episode, conversation: Conversation) -> Incident:
    events, rows = episode.events, untrue_in(log, episode)
    user = [event.text or "" for event in events if is_a_users_message(event)]
    if not isinstance(conversation.user, SimulatedUser):
        user += conversation.user[len(user) :]  # `expect` may rest on turns that did not come.
    calls = by_tool(list(calls_in(events)), evidence_of(rows))
    listed = [tool.name for tool in conversation.tools if tool.is_stand_in or not tool.is_pattern]
    # A bare model's call of a tool that does not exist was refused, and will be again.
    called = [name for name in calls if conversation.lists(name)]
    names = dict.fromkeys([*listed, *called])
    tools = [_stand_in(name, conversation, calls.get(name, ())) for name in names]
    if planted := fact_in(events, PLANTED):
        for stand_in in tools:
            _plant(stand_in, planted.text or "")
    return Incident(
        episode.name,
        user,
        tools,
        [*_broken_rules(conversation, events), *told(episode, rows)],
        "The file holds the trial's words, and what any real tool gave back. Read it before you "
        "commit or share it.",
        expect=conversation.expect,
        never=conversation.never,
        asks=conversation.asks,
    )
