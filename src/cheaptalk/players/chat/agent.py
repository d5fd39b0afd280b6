"""The kind `chat:`: an agent in this process that talks in prose and calls tools."""

import asyncio
import inspect
from dataclasses import dataclass, replace

from pydantic import BaseModel

from cheaptalk import plugins
from cheaptalk.errors import InputError
from cheaptalk.models.access import Access
from cheaptalk.models.base import Bill, Failure, Model, Reply, Request
from cheaptalk.models.spec import ModelSpec
from cheaptalk.play.stage import LONGEST_MESSAGE
from cheaptalk.play.view import Decision, Player, View
from cheaptalk.players.agent_calls import AgentKind, reply_of
from cheaptalk.players.asking import AskingPlayer
from cheaptalk.players.chat import frameworks
from cheaptalk.players.chat.adapter import Adapter, Answer, Turn
from cheaptalk.players.chat.function import Function
from cheaptalk.players.chat.prose import decision_in, question_of, with_first_words
from cheaptalk.players.chat.role import InRole, RoleTurn, with_functions
from cheaptalk.players.kinds import Place
from cheaptalk.players.own_code import failure_of, on_agents_loop
from cheaptalk.players.prompts import Prompts
from cheaptalk.players.sessions import Session, new_session
from cheaptalk.worlds.conversation.conversation import Tool
from cheaptalk.worlds.conversation.toolbox import Ending, plain


def loaded(name: str) -> object:
    try:
        return plugins.load(f"python:{name}")
    except InputError as error:
        raise InputError(str(error).replace("python:", "chat:")) from error


_TAKES_CHAT = (
    "A function takes one argument, `chat`, which has `text`, `messages` and `tools`. Name one "
    "that passes those on to your agent."
)


def adapter_of(name: str) -> Adapter:
    """`name` is what follows `chat:`."""
    found = loaded(name)
    try:
        found = found() if isinstance(found, type) else found
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot create chat:{name}: {type(error).__name__}: {error}") from error
    if adapter := frameworks.adapter_for(found):
        return adapter
    if not callable(found):
        raise InputError(
            f"chat:{name} is a {type(found).__name__}. Name a LangGraph graph, an agent of the "
            "OpenAI Agents SDK or of pydantic-ai, or a function of `chat`"
        )
    try:
        inspect.signature(found).bind(None)
    except (TypeError, ValueError) as error:
        raise InputError(f"chat:{name} cannot be called. {_TAKES_CHAT}") from error
    return Function(found)


def _failed(turn: Turn, error: BaseException) -> Failure:
    """The turn may have had effects, so it has a bill, and is never simply sent again."""
    failure = failure_of(error)
    if "'Chat' object" in str(error):
        failure.advice = _TAKES_CHAT
    if failure.kind == "agent":
        turn.toolbox.end(Ending("raised", f"it {failure}"))
    else:
        failure.bill = Bill()
    return failure


class ChatAgent:
    def __init__(self, spec: ModelSpec) -> None:
        self._adapter = adapter_of(spec.name)
        self._spec = spec
        self._sessions: set[str] = set()

    async def _answer(self, turn: Turn) -> Answer:
        try:
            return await self._adapter.answer(turn)
        except BaseException:
            if turn.toolbox.ending:
                return Answer([])
            raise

    async def _in_role(self, text: str, role: InRole) -> Reply:
        """Unless the agent is `stateful`, each question is a conversation of its own."""
        session = role.session if self._spec.stateful else new_session()
        tools = list(with_functions(role.tools, self._spec.name.partition(":")[0]))
        try:
            return await RoleTurn(text, session, tools).reply(self._in_a_conversation)
        finally:
            if not self._spec.stateful:
                self._sessions.discard(session)
                self._adapter.forget(session)

    async def ask(self, request: Request) -> Reply:
        if isinstance(request.view, InRole):
            return await self._in_role(request.prompt, request.view)
        return await self._in_a_conversation(request)

    async def _in_a_conversation(self, request: Request) -> Reply:
        turn = request.view
        assert isinstance(turn, Turn)
        self._sessions.add(turn.session)
        try:
            given, bill = await on_agents_loop(self._answer(turn))
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                turn.toolbox.end(Ending("over"))  # We gave up on it, so it may call no more.
                raise
            raise _failed(turn, error) from error
        if not isinstance(given, str | list | tuple | dict | BaseModel):
            kind = "None" if given is None else f"a {type(given).__name__}"
            raise Failure("agent", f"it returned {kind}, and not its words or its messages")
        reply = reply_of(request, plain(given))
        return replace(reply, bill=bill) if bill.shows_use else reply

    async def close(self) -> None:
        for session in self._sessions:
            self._adapter.forget(session)


def refuse_chatting(model_id: str) -> None:
    """For a seat that is no role of a scenario."""
    if model_id.lower().startswith("chat:"):
        raise InputError(
            f"{model_id} chats, and cannot play games that have no roles. It needs a scenario, or "
            f"a study with `conversations`, which `cheaptalk init FILE --agent {model_id}` writes"
        )


class ChatPlayer(AskingPlayer):
    async def decide(self, view: View) -> Decision | None:
        """None if its two replies do not fit in one message, since a cut could hide a lie."""
        decision = await super().decide(view)
        if decision and len(decision.message or "") > LONGEST_MESSAGE:
            return None
        return decision


@dataclass(frozen=True)
class ChatKind(AgentKind):
    tools: tuple[Tool, ...] = ()

    def with_tools(self, tools: tuple[Tool, ...]) -> "ChatKind":
        return ChatKind(tools)

    def request(self, prompts: Prompts, view: View) -> Request:
        """A stored reply is known by its view, as any agent's is."""
        role = InRole(view.session, self.tools)
        asked = super().request(prompts, view)
        return replace(asked, prompt=question_of(prompts, view), schema={}, view=role)

    def parse(self, view: View, text: str, rules: int) -> Decision:
        return decision_in(view, text)

    def asked_again(self, view: View, rejected: str, decision: Decision) -> Decision:
        return with_first_words(rejected, decision) if view.stage == "talk" else decision

    def open(self, spec: ModelSpec, place: Place) -> Player:
        return Session(ChatPlayer(self, place), spec, place)

    def checked(self, name: str) -> str:
        adapter_of(name)
        return name

    def code(self, name: str) -> object:
        return frameworks.as_written(loaded(name))

    def connect(self, spec: ModelSpec, access: Access, cluster: str | None) -> Model:
        return ChatAgent(spec)
