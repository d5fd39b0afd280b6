"""Connecting to an agent's MCP servers, which the Agents SDK leaves to the program around it."""

import asyncio
from collections.abc import Iterable
from contextlib import AsyncExitStack
from contextvars import Context
from typing import Any


class Connections:
    """They are open while a conversation is. A server that is connected already is left alone."""

    def __init__(self, servers: Iterable[Any]) -> None:
        closed = (server for server in servers if getattr(server, "session", True) is None)
        self._servers = list(dict.fromkeys(closed))
        self._sessions: set[str] = set()
        self._holder: asyncio.Task[None] | None = None
        self._opened: asyncio.Future[None]
        self._unused = asyncio.Event()

    async def join(self, session: str) -> None:
        if not self._servers:
            return
        self._sessions.add(session)
        if self._holder is None or self._holder.done() or self._unused.is_set():
            self._opened = asyncio.get_running_loop().create_future()
            self._unused = asyncio.Event()
            holding = self._hold(self._holder, self._opened, self._unused)
            self._holder = asyncio.create_task(holding, context=Context())
        await asyncio.shield(self._opened)

    def leave(self, session: str) -> None:
        """It may be called from any thread."""
        if self._holder:
            self._holder.get_loop().call_soon_threadsafe(self._leave, session)

    def _leave(self, session: str) -> None:
        self._sessions.discard(session)
        if not self._sessions:
            self._unused.set()

    async def _hold(
        self, last: asyncio.Task[None] | None, opened: asyncio.Future[None], unused: asyncio.Event
    ) -> None:
        """A connection must be closed by the task that opened it."""
        if last:
            await asyncio.wait([last])
        async with AsyncExitStack() as stack:
            try:
                for server in self._servers:
                    await server.connect()
                    stack.push_async_callback(server.cleanup)
            except Exception as error:
                opened.set_exception(error)
                return
            opened.set_result(None)
            await unused.wait()
