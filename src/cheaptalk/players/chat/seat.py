"""The agent's side of one conversation: each turn, with the calls that it leaves to us."""

import json
from copy import deepcopy
from functools import partial
from itertools import count

from cheaptalk.answers import Unusable
from cheaptalk.calls.channel import Channel
from cheaptalk.calls.journal import Journal
from cheaptalk.calls.stops import TrialStopped
from cheaptalk.messages.message import Call
from cheaptalk.models.base import Json, Request
from cheaptalk.players.chat.adapter import Turn
from cheaptalk.players.chat.function import Tools, call_tool
from cheaptalk.players.chat.history import History
from cheaptalk.players.chat.users import STAGE
from cheaptalk.players.own_code import in_thread
from cheaptalk.players.sessions import new_session
from cheaptalk.store.rows import Position
from cheaptalk.worlds.conversation.conversation import USER, Conversation, Tool
from cheaptalk.worlds.conversation.record import Talk
from cheaptalk.worlds.conversation.steps import (
    Answered,
    Returned,
    Said,
    Step,
    arguments_of,
    merged,
    read_answer,
)
from cheaptalk.worlds.conversation.toolbox import Ending, Halt, Made, Toolbox, plain

AGENT_SEAT = 1
_NO_ARGUMENTS: Json = {"type": "object", "properties": {}}


def _offered(tool: Tool) -> Json:
    parameters = json.loads(tool.takes) if tool.takes else _NO_ARGUMENTS
    description = tool.description or tool.name.replace("_", " ").capitalize()
    return {"name": tool.name, "description": description, "parameters": parameters}


def _works_through_us(conversation: Conversation) -> bool:
    """Whether the study has an agent in this process do all that changes anything by our tools."""
    tools = conversation.tools
    has_own = any(tool.does == "real" and conversation.writes(tool.name) for tool in tools)
    return any(tool.is_stand_in for tool in tools) and not has_own


class Seat:
    def __init__(self, toolbox: Toolbox, talk: Talk, journal: Journal, channel: Channel) -> None:
        self._toolbox, self._talk, self._journal, self._channel = toolbox, talk, journal, channel
        self._is_model = channel.spec.is_language_model
        self._history, self._session = History(), new_session()
        self._tools = Tools(toolbox)
        self._real_results: Json = {}
        """Of a model's latest calls, by their place. A resumed trial runs none of them again."""
        listed = (toolbox.conversation.tool(name) for name in self._tools)
        self._offered = {tool.name: _offered(tool) for tool in listed if tool}
        is_here = not channel.spec.provider.needs_address
        self._shows_calls = self._is_model or (is_here and _works_through_us(toolbox.conversation))

    def _request(self, text: str, problem: str | None) -> Request:
        messages, tools = deepcopy(self._history.messages), list(self._offered.values())
        if self._is_model:
            prompt = json.dumps([tools, messages])
            return Request(prompt, {}, messages=messages, tools=tools, kept=self._real_results)
        turn = Turn(text, messages, self._session, self._toolbox)
        return Request(text, {}, turn, record={"text": text}, tools=tools)

    async def _ask(self, position: Position, text: str) -> tuple[str, Answered] | None:
        compose = partial(self._request, text)
        reply = await self._journal.ask(self._channel, position, compose, lambda reply, _: reply)
        if reply is None:
            return None
        try:
            return reply, read_answer(reply, text)
        except Unusable as unusable:
            cause = f"{self._channel.label}: its answer cannot be read, because {unusable}"
            raise TrialStopped(
                f"{cause}. Return its words, or messages in OpenAI's form."
            ) from None

    def _objection(self, name: str, arguments: Json | None) -> str | None:
        """What a real service would say of a call that it cannot take."""
        if arguments is None:
            return "the arguments are not a JSON object."
        if name not in self._offered:
            return f"there is no tool named {name}." if self._is_model else None
        needed = self._offered[name]["parameters"].get("required", ())
        return next((f"{each} is required." for each in needed if each not in arguments), None)

    async def _carry_out(self, call: Call, place: str) -> None:
        toolbox, name, arguments = self._toolbox, str(call.tool), arguments_of(call)
        if objection := self._objection(name, arguments):
            toolbox.refuse(name, arguments or {}, objection)
        elif name not in self._tools and toolbox.conversation.lists(name):
            raise TrialStopped(
                f"{self._channel.label} asks us to run {name}, which is `real` and has no function "
                f"here. Write `{name}: {{real: python:module:function}}`, or give it `returns`."
            )
        elif kept := self._real_results.get(place):
            made = toolbox.begin(name, arguments or {})
            made.answer, made.result, made.failed = kept
        elif (made := await in_thread(partial(call_tool, toolbox, name), arguments or {})).is_real:
            self._real_results[place] = [plain(made.answer), made.result, made.failed]
        if call.id:
            self._history.ids[toolbox.made[-1]] = str(call.id)

    async def _carried_out(self, calls: list[Call]) -> list[Made]:
        begun = len(self._toolbox.made)
        try:
            for place, call in enumerate(calls):
                await self._carry_out(call, str(place))
        except Halt:
            pass
        return self._toolbox.made[begun:]

    async def _step(self, position: Position, text: str, steps: list[Step]) -> bool:
        """Whether the agent goes on with its turn."""
        toolbox, begun = self._toolbox, len(self._toolbox.made)
        answer = None
        try:
            answer = await self._ask(position, text)
        finally:  # Its calls were made, even if no answer came.
            found = merged(answer[1].parts if answer else (), toolbox.made[begun:])
            steps += found.steps
        if answer is None:
            toolbox.end(Ending("unusable", "its reply was cut off, or could not be used"))
            return False
        self._shows_calls |= answer[1].shows_calls
        next_step = position._replace(talk_turn=position.talk_turn + 1)
        self._real_results = self._journal.kept(next_step)
        made = [] if toolbox.ending else await self._carried_out(found.waiting)
        left_to_us: list[Step] = [*made, *map(Returned, made)]
        steps += left_to_us
        if not self._is_model:
            self._history.add([*found.steps, *left_to_us])
        elif not toolbox.ending:
            self._history.messages.append(json.loads(answer[0]))
            for each in made:
                self._history.add_result(each, **({"is_error": True} if each.failed else {}))
        return bool(made) and not toolbox.ending

    async def answer(self, text: str) -> None:
        """Add the user's words and the agent's whole turn to the talk."""
        steps: list[Step] = [Said(USER, text)]
        self._talk.turns.append(steps)
        self._history.add(steps)
        self._toolbox.begin_turn()
        for step in count(1):
            position = Position(len(self._talk.turns), STAGE, AGENT_SEAT, talk_turn=step)
            if not await self._step(position, text, steps):
                break
        self._toolbox.end_turn()
        self._talk.has_unseen_calls = not self._shows_calls
