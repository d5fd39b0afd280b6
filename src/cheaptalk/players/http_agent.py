"""An agent behind an address: a decision is one POST of JSON, and its answer is the body."""

import json
from contextlib import suppress
from functools import cached_property
from typing import Any

import aiohttp

from cheaptalk.models.access import Access
from cheaptalk.models.base import Failure, Reply, Request
from cheaptalk.models.failures import classify, error_in_place_of_an_answer, not_a_reply
from cheaptalk.models.hosted import connection_failure
from cheaptalk.models.proxies import proxy_for
from cheaptalk.players.agent_calls import LONGEST_REPLY, TOO_LONG, posted, reply_of, unwrapped


async def _body(response: aiohttp.ClientResponse) -> str:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > LONGEST_REPLY:
            raise Failure("agent", TOO_LONG)
    try:
        return body.decode(response.charset or "utf-8", errors="replace").removeprefix("\ufeff")
    except LookupError as error:
        raise Failure("agent", f"its reply is in an unknown charset, {response.charset}") from error


class HttpAgent:
    def __init__(self, access: Access) -> None:
        self._url = access.url
        self._options: dict[str, Any] = {
            "headers": access.all_headers,
            "proxy": proxy_for(access.url),
            "allow_redirects": False,
        }

    @cached_property
    def _client(self) -> aiohttp.ClientSession:
        """The channel limits the calls in flight, and their time."""
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),  # A cookie would pass from one seat to another.
        )

    async def ask(self, request: Request) -> Reply:
        try:
            async with self._client.post(
                self._url, json=posted(request), **self._options
            ) as response:
                text = await _body(response)
        except aiohttp.ClientError as error:
            raise connection_failure(error) from error
        if response.status >= 300:
            raise classify(response.status, text, response.headers)
        if text.lstrip()[:14].lower().startswith(("<!doctype html", "<html")):
            raise not_a_reply(text)
        with suppress(ValueError, RecursionError):
            # A web framework sends a model's text as a JSON string.
            text = inner if isinstance(inner := json.loads(text), str) else text
        # Beside its usage, or else within the answer.
        for said in (text, json.dumps(unwrapped(text)[0])):
            if failure := error_in_place_of_an_answer(said):
                raise failure
        return reply_of(request, text)

    async def close(self) -> None:
        await self._client.close()
