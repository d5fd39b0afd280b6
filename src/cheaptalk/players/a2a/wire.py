"""The HTTP under the SDK, and what its errors mean."""

import json
from contextlib import suppress
from http.cookiejar import DefaultCookiePolicy

import httpx
from a2a.utils.errors import A2AError, InternalError
from google.protobuf.json_format import ParseError  # type: ignore[import-untyped]

from cheaptalk.models.access import Access
from cheaptalk.models.base import Bill, Failure, Json
from cheaptalk.models.failures import causes, classify
from cheaptalk.models.proxies import proxy_for

ERRORS = (A2AError, ParseError, ValueError, httpx.HTTPError)
"""All that the SDK raises for what a server does."""


def _without_timestamp(found: Json) -> Json:
    return {key: found[key] for key in found if key != "timestamp" or "state" not in found}


class _Lenient(httpx.AsyncHTTPTransport):
    """Mends what makes the SDK refuse a whole reply, and has no bearing on the answer.

    fasta2a writes a status's timestamp with no zone, and a model can write half a character.
    """

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        response = await super().handle_async_request(request)
        await response.aread()
        if response.is_success:
            with suppress(ValueError, RecursionError):
                body = json.loads(response.text, object_hook=_without_timestamp)
                mended = json.dumps(body, ensure_ascii=False).encode(errors="replace")
                return httpx.Response(_status_of(body), content=mended)
        return response


def _status_of(body: object) -> int:
    """A gateway may put an HTTP error inside a 200. The protocol's own codes are negative."""
    match body:
        case {"error": {"code": int(code)}} if 400 <= code < 600:
            return code
    return 200


def http_client(access: Access) -> httpx.AsyncClient:
    """The channel limits the calls in flight, and their time."""
    transport = _Lenient(proxy=proxy_for(access.url), limits=httpx.Limits(max_connections=None))
    client = httpx.AsyncClient(headers=access.all_headers, timeout=None, transport=transport)
    # A cookie would pass from one seat to another.
    client.cookies.jar.set_policy(DefaultCookiePolicy(allowed_domains=[]))
    return client


def http_status(error: Exception) -> int | None:
    refusals = (cause for cause in causes(error) if isinstance(cause, httpx.HTTPStatusError))
    return next((refusal.response.status_code for refusal in refusals), None)


def failure_of(error: Exception) -> Failure:
    for cause in causes(error):
        if isinstance(cause, httpx.HTTPStatusError):
            response = cause.response
            return classify(response.status_code, response.text, response.headers)
        if isinstance(cause, httpx.ConnectError | httpx.ProxyError):
            return Failure("unreachable", f"cannot connect: {cause}")
        if isinstance(cause, httpx.TransportError):
            return Failure("passing", f"connection lost: {cause!r}", bill=Bill())
    said = " ".join(str(error)[:300].split())
    if not isinstance(error, A2AError) or isinstance(error.__cause__, ValueError):
        return Failure("request", f"its reply is not in A2A's form: {said}", bill=Bill())
    # An internal error is the protocol's HTTP 500.
    kind = type(error).__name__
    return Failure("passing" if isinstance(error, InternalError) else "request", f"{kind}: {said}")
