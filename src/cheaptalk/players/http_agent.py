"""An agent behind an address: a decision is one POST of JSON, and its answer is the body."""

import json
from contextlib import suppress
from functools import cached_property

import aiohttp

from cheaptalk.models.access import Access
from cheaptalk.models.base import Failure, Reply, Request
from cheaptalk.models.failures import classify, not_a_reply
from cheaptalk.models.hosted import connection_failure
from cheaptalk.models.spec import ModelSpec
from cheaptalk.players.agent_calls import LONGEST_REPLY, TOO_LONG, posted, reply_of


async def _body(response: aiohttp.ClientResponse) -> str:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > LONGEST_REPLY:
            raise Failure("agent", TOO_LONG)
    return body.decode("utf-8-sig", errors="replace")


class HttpAgent:
    def __init__(self, spec: ModelSpec, access: Access) -> None:
        assert spec.base_url
        self._url = spec.base_url
        self._headers = access.all_headers

    @cached_property
    def _client(self) -> aiohttp.ClientSession:
        """The channel limits the calls in flight, and their time."""
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),  # A cookie would pass from one seat to another.
            trust_env=True,
        )

    async def ask(self, request: Request) -> Reply:
        try:
            async with self._client.post(
                self._url, json=posted(request), headers=self._headers, allow_redirects=False
            ) as response:
                text = await _body(response)
        except aiohttp.ClientError as error:
            raise connection_failure(error) from error
        if 300 <= response.status < 400:
            target = response.headers.get("Location")
            raise Failure("account", f"HTTP {response.status}: it redirects to {target}")
        if response.status >= 400:
            raise classify(response.status, text, response.headers)
        if text.lstrip()[:14].lower().startswith(("<!doctype html", "<html")):
            raise not_a_reply(text)
        with suppress(ValueError, RecursionError):
            # A web framework sends a model's text as a JSON string.
            text = inner if isinstance(inner := json.loads(text), str) else text
        return reply_of(request, text)

    async def close(self) -> None:
        await self._client.close()
