"""An A2A agent, through the official SDK: a decision is a message, and a session its context."""

import asyncio
import json
from collections.abc import Sequence
from http.cookiejar import DefaultCookiePolicy
from urllib.parse import urlsplit

import httpx
from a2a.client import A2ACardResolver, Client, ClientConfig, ClientFactory
from a2a.helpers import get_data_parts, get_text_parts, new_text_message
from a2a.types import GetTaskRequest, Part, Role, SendMessageRequest, Task, TaskState
from a2a.utils.errors import A2AError, InternalError
from google.protobuf.json_format import ParseError  # type: ignore[import-untyped]

from cheaptalk.models.access import Access
from cheaptalk.models.base import Bill, Failure, Json, Reply, Request
from cheaptalk.models.failures import causes, classify
from cheaptalk.models.spec import ModelSpec
from cheaptalk.players.agent_calls import LONGEST_REPLY, TOO_LONG, posted, reply_of

_POLL_EVERY = 0.25
_UNDER_WAY = (TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING)
_ANSWERED = (TaskState.TASK_STATE_COMPLETED, TaskState.TASK_STATE_INPUT_REQUIRED)


def _answer(parts: Sequence[Part]) -> str:
    data = get_data_parts(parts)
    return json.dumps(data[-1]) if data else "".join(get_text_parts(parts))


def _outcome(task: Task) -> str:
    said = _answer(task.status.message.parts)
    if task.status.state not in _ANSWERED:
        state = TaskState.Name(task.status.state).removeprefix("TASK_STATE_").lower()
        raise Failure("agent", f"its task ended as {state}: {said[:300] or 'no reason given'}")
    return _answer(task.artifacts[-1].parts) if task.artifacts else said


def _failure(error: Exception) -> Failure:
    for cause in causes(error):
        if isinstance(cause, httpx.HTTPStatusError):
            response = cause.response
            return classify(response.status_code, response.text, response.headers)
        if isinstance(cause, httpx.ConnectError):
            return Failure("unreachable", f"cannot connect: {cause}")
        if isinstance(cause, httpx.TransportError):
            return Failure("passing", f"connection lost: {cause!r}", bill=Bill())
    said = f"{type(error).__name__}: {str(error)[:300]}"
    # An internal error is the protocol's HTTP 500.
    return Failure("passing" if isinstance(error, InternalError) else "request", said)


class A2AAgent:
    def __init__(self, spec: ModelSpec, access: Access) -> None:
        assert spec.base_url
        self._address = urlsplit(spec.base_url)
        # The channel limits the calls in flight, and their time.
        self._http = httpx.AsyncClient(
            headers=access.all_headers, timeout=None, limits=httpx.Limits(max_connections=None)
        )
        # A cookie would pass from one seat to another.
        self._http.cookies.jar.set_policy(DefaultCookiePolicy(allowed_domains=[]))
        self._client: Client | None = None

    async def _connected(self) -> Client:
        """The card names the path. The host stays the user's, so that `headers` reach no other."""
        address = self._address
        resolver = A2ACardResolver(self._http, address._replace(query="", fragment="").geturl())
        card = await resolver.get_agent_card(http_kwargs={"params": address.query})
        for interface in card.supported_interfaces:
            named = urlsplit(interface.url)
            query = "&".join(filter(None, [named.query, address.query]))
            interface.url = address._replace(path=named.path, query=query).geturl()
        config = ClientConfig(
            streaming=False,
            httpx_client=self._http,
            supported_protocol_bindings=["JSONRPC", "HTTP+JSON"],
        )
        try:
            return ClientFactory(config).create(card)
        except ValueError as error:
            raise Failure("account", "its card offers neither JSON-RPC nor HTTP+JSON") from error

    async def _send(self, client: Client, body: Json) -> str:
        session, prompt = body.pop("session"), body.pop("prompt")
        message = new_text_message(prompt, context_id=session, role=Role.ROLE_USER)
        # Not as a part of the message, which an agent would pass on to its model.
        request = SendMessageRequest(message=message, metadata=json.loads(json.dumps(body)))
        (event,) = [event async for event in client.send_message(request)]
        if event.HasField("message"):
            return _answer(event.message.parts)
        task = event.task
        try:
            while task.status.state in _UNDER_WAY:
                await asyncio.sleep(_POLL_EVERY)
                task = await client.get_task(GetTaskRequest(id=task.id))
        except A2AError as error:
            failure = _failure(error)
            failure.bill = Bill()  # The agent has taken the turn.
            raise failure from error
        return _outcome(task)

    async def ask(self, request: Request) -> Reply:
        try:
            self._client = self._client or await self._connected()
            text = await self._send(self._client, posted(request))
        except (A2AError, ParseError, ValueError) as error:
            raise _failure(error) from error
        if len(text) > LONGEST_REPLY:
            raise Failure("agent", TOO_LONG)
        return reply_of(request, text)

    async def close(self) -> None:
        await self._http.aclose()
