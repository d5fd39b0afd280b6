"""A decision is a message. Only a stateful agent's messages share a context."""

import asyncio
import json
import logging
from contextlib import suppress
from itertools import count

from a2a.client import Client, ClientCallContext
from a2a.helpers import new_text_message
from a2a.types import (
    CancelTaskRequest,
    GetTaskRequest,
    Message,
    Role,
    SendMessageRequest,
    Task,
    TaskState,
)

from cheaptalk.models.access import Access
from cheaptalk.models.base import Bill, Failure, Reply, Request
from cheaptalk.models.spec import ModelSpec
from cheaptalk.players.a2a import cards, parts
from cheaptalk.players.a2a.wire import ERRORS, failure_of, http_client, http_status
from cheaptalk.players.agent_calls import posted
from cheaptalk.players.sessions import new_session

log = logging.getLogger("cheaptalk")
_FIRST_POLL, _POLL_EVERY = 0.02, 0.5
_REFUSED_POLLS = 4
_SECONDS_TO_CANCEL = 3
_NOTHING_THERE = (301, 302, 307, 308, 404, 405)
_UNDER_WAY = (TaskState.TASK_STATE_SUBMITTED, TaskState.TASK_STATE_WORKING)
_WAITS_FOR_US = TaskState.TASK_STATE_INPUT_REQUIRED
_OPEN = (*_UNDER_WAY, _WAITS_FOR_US, TaskState.TASK_STATE_AUTH_REQUIRED)


def _check_answered(task: Task) -> None:
    state, said = task.status.state, parts.reason_in(task)
    if state == _WAITS_FOR_US and parts.waits_for_a_tool(task):
        raise Failure("agent", "it waits for someone to confirm or run a tool, which no game does")
    if state in (TaskState.TASK_STATE_COMPLETED, _WAITS_FOR_US):
        return
    if state == TaskState.TASK_STATE_AUTH_REQUIRED:
        advice = "Give it credentials in its `headers`."
        raise Failure("account", f"it asks us to sign in. {said}".strip(), advice=advice)
    name = TaskState.Name(state).removeprefix("TASK_STATE_").lower()
    ended = "in an unknown state" if name == "unspecified" else f"as {name}"
    raise Failure("agent", f"its task ended {ended}: {said or 'no reason given'}")


class A2AAgent:
    def __init__(self, spec: ModelSpec, access: Access) -> None:
        self._spec, self._url = spec, access.url
        self._http = http_client(access)
        self._endpoints: list[cards.Endpoint] = []
        self._takes_our_ids: bool | None = None
        """A server may refuse a context that it did not make. None until it has shown."""
        self._keeps_tasks = True
        """Only a task that we poll can be cancelled, but some servers cannot be polled."""
        self._contexts: dict[str, str] = {}
        self._waiting: dict[str, Task] = {}
        """For each session, the task that its next message goes on with."""

    @property
    def _client(self) -> Client:
        return self._endpoints[0].client

    async def _send(self, request: SendMessageRequest) -> Message | Task:
        """To the first endpoint at which there is anything."""
        self._endpoints = self._endpoints or await cards.endpoints(self._http, self._url)
        tried = self._endpoints
        for endpoint in tried:
            try:
                (event,) = [event async for event in endpoint.client.send_message(request)]
            except ERRORS as error:
                if endpoint is tried[-1] or http_status(error) not in _NOTHING_THERE:
                    raise self._refusal(error, endpoint) from error
                continue
            if endpoint.is_outside and len(self._endpoints) > 1:
                log.warning(
                    f"{self._spec.id} is called at {endpoint.path}, as its card says, since "
                    "nothing takes calls under `base_url`. Check that this is the same agent."
                )
            self._endpoints = [endpoint]
            return event.message if event.HasField("message") else event.task
        raise AssertionError("a card has at least one endpoint")

    @staticmethod
    def _refusal(error: Exception, endpoint: cards.Endpoint) -> Failure:
        failure = failure_of(error)
        if http_status(error) in _NOTHING_THERE:
            failure.advice = (
                f"Its card was found, but this came from {endpoint.path}. Check `base_url`, and "
                "the address that the card names."
            )
        return failure

    async def _open(self, request: SendMessageRequest, context: str) -> Message | Task:
        """Offer our own id for a new context, since a server need not say which one it made."""
        request.message.context_id = "" if self._takes_our_ids is False else context
        try:
            answered = await self._send(request)
        except Failure as failure:
            refused = failure.kind in ("request", "account") or "context" in str(failure).lower()
            if not (refused and self._takes_our_ids is None and failure.bill is None):
                raise
            request.message.context_id = ""
            answered = await self._send(request)
        self._takes_our_ids = bool(request.message.context_id)
        return answered

    async def _finished(self, task: Task) -> Task:
        """A poll is safe to repeat, and a turn is not: only the channel's timeout ends the wait."""
        refused, asked = 0, 0.0
        for polls in count():
            if task.status.state not in _UNDER_WAY:
                break
            await asyncio.sleep(max(asked, min(_POLL_EVERY, _FIRST_POLL * (polls + 1))))
            try:
                task, asked = await self._client.get_task(GetTaskRequest(id=task.id)), 0
            except ERRORS as error:
                failure = failure_of(error)
                asked = failure.wait or 0
                refused += failure.kind not in ("busy", "passing", "unreachable")
                if refused == _REFUSED_POLLS:
                    failure.bill = Bill()  # The agent has taken the turn.
                    barred = http_status(error) in (401, 403)
                    raise failure if barred else self._lost(failure) from error
        return task

    def _lost(self, failure: Failure) -> Failure:
        """Later calls wait for their answer. If this one had asked to, there is no other way."""
        polled, self._keeps_tasks = self._keeps_tasks, False
        said = f"its task cannot be followed: {failure}"
        return Failure("passing" if polled else "agent", said, bill=Bill())

    async def _cancel(self, task: Task) -> None:
        with suppress(*ERRORS):
            briefly = ClientCallContext(timeout=_SECONDS_TO_CANCEL)
            await self._client.cancel_task(CancelTaskRequest(id=task.id), context=briefly)

    async def ask(self, request: Request) -> Reply:
        body = json.loads(json.dumps(posted(request)))
        session = body["session"] if self._spec.stateful else new_session()
        message = new_text_message(request.prompt, role=Role.ROLE_USER)
        body = {key: body[key] for key in ("session", "stage", "schema", "view") if key in body}
        # Not as a part of the message, which an agent would pass on to its model.
        sent = SendMessageRequest(message=message, metadata=body)
        before = self._waiting.get(session)
        sent.message.task_id = before.id if before else ""
        # A task that goes on would come back at once with its last turn's answer.
        sent.configuration.return_immediately = self._keeps_tasks and not before
        if session in self._contexts:
            sent.message.context_id = self._contexts[session]
            answered = await self._send(sent)
        else:
            answered = await self._open(sent, session)
        if self._spec.stateful:
            self._contexts[session] = answered.context_id or sent.message.context_id
        if isinstance(answered, Message):
            return parts.reply_from(request, [answered])
        self._waiting.pop(session, None)
        task = answered
        try:
            task = await self._finished(task)
        finally:
            if self._spec.stateful and task.status.state == _WAITS_FOR_US:
                self._waiting[session] = task
            elif task.status.state in _OPEN:
                await self._cancel(task)
        _check_answered(task)
        goes_on = before is not None and before.id == task.id
        return parts.reply_from(request, parts.new_in(task, before if goes_on else None), task)

    async def close(self) -> None:
        await asyncio.gather(*map(self._cancel, self._waiting.values()))
        await self._http.aclose()
