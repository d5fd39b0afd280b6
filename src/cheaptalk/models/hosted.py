"""What the two HTTP back ends share: the address, the headers, the body and the exchange."""

import json
import os
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import aiohttp
import httpx2

from cheaptalk.models import conversation
from cheaptalk.models.access import Access
from cheaptalk.models.base import ONLY_THINKING, Bill, Failure, Json, Reply, Request
from cheaptalk.models.failures import classify, not_a_reply, reply_within, should_retry
from cheaptalk.models.proxies import proxy_for
from cheaptalk.models.spec import ModelSpec
from cheaptalk.models.tool_advice import with_advice_on_tools

Read = Callable[[Request, Json, Json], Reply]
"""From a request, the body that was sent and the response's JSON, to the reply."""


async def _refuse_another_server(response: httpx2.Response) -> None:
    """An SDK would follow a redirect there, with every header but `Authorization`."""
    if response.has_redirect_location:
        here, there = response.url, response.url.join(response.headers["location"])
        is_downgrade = here.scheme == "https" and there.scheme != "https"
        if (here.host, here.port) != (there.host, there.port) or is_downgrade:
            await response.aclose()
            raise classify(response.status_code, "", response.headers)


def connection(sdk: Any, url: str, *endings: str) -> dict[str, Any]:
    """An SDK's arguments. `endings` are what a call's path holds, and an address may hold too."""
    parts = urlsplit(url)
    root = parts.path.rstrip("/")
    root = root.removesuffix(next(filter(root.endswith, endings), ""))
    # Without `trust_env`, the client would not read SSL_CERT_FILE by itself.
    network = {"proxy": proxy_for(url), "trust_env": False, "verify": httpx2.create_ssl_context()}
    hooks = {"response": [_refuse_another_server]}
    return {
        # Left in the address, a query would swallow the path.
        "base_url": parts._replace(path=root, query="", fragment="").geturl(),
        "default_query": dict(parse_qsl(parts.query, keep_blank_values=True)),
        "http_client": sdk.DefaultAioHttpClient(**network, event_hooks=hooks),
        "max_retries": 0,
        "timeout": None,
    }


def ambient_headers(variable: str) -> list[str]:
    """The names of the headers that an SDK adds from the environment, whatever its address."""
    lines = os.environ.get(variable, "").split("\n")
    return [line.partition(":")[0].strip() for line in lines if ":" in line]


def headers(access: Access, withheld: Iterable[str], omit: object) -> dict[str, Any]:
    """Our own headers, after leaving out those of the SDK's that are meant for someone else."""
    own = {"Authorization": f"Bearer {access.key}" if access.key else omit, **access.headers}
    given = dict({name.lower(): (name, value) for name, value in own.items()}.values())
    # Ours come last, for an SDK that ignores case. One that does not would send both spellings.
    return {name: omit for name in ("Authorization", *withheld) if name not in given} | given


def merged(base: Json, over: Json) -> Json:
    result = dict(base)
    for key, value in over.items():
        nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if nested else value
    return result


def settings_body(spec: ModelSpec) -> Json:
    """The part of the request that is the same in every call."""
    provider = spec.provider
    limit = spec.max_tokens_field or provider.max_tokens_field
    body = {"model": spec.name, limit: spec.token_limit, **provider.body}
    if spec.temperature is not None:
        body["temperature"] = spec.temperature
    if spec.service_tier == "flex":
        body["service_tier"] = spec.service_tier
    if spec.reasoning_effort is not None:
        effort: Any = spec.reasoning_effort
        for key in reversed(provider.effort_field):
            effort = {key: effort}
        body = merged(body, effort)
    return merged(body, spec.extra)


def schema_for(spec: ModelSpec, schema: Json) -> Json:
    if spec.provider.patterns:
        return schema
    fields = {
        name: {key: value for key, value in field.items() if key != "pattern"}
        for name, field in schema["properties"].items()
    }
    return {**schema, "properties": fields}


def _checked(reply: Reply, is_empty: bool) -> Reply:
    """Tell an empty reply from a service that produced nothing."""
    bill, details = reply.bill, {key: value for key, value in reply.details.items() if value}
    fault = reply.fault
    if is_empty and not fault:
        if "thinking" in details:
            fault = ONLY_THINKING
        elif not bill.output_tokens:
            used = bill if bill.shows_use else None
            raise Failure("passing", "an empty reply with no tokens", bill=used)
    # No reply is written with no tokens at all: such a service does not count them.
    return replace(reply, fault=fault, details=details, bill=bill if bill.shows_use else Bill())


def connection_failure(error: BaseException) -> Failure:
    while error.__cause__ and not isinstance(error, aiohttp.ClientError):
        error = error.__cause__
    if isinstance(error, Failure):
        return error
    if isinstance(error, aiohttp.ClientConnectorError):
        return Failure("unreachable", str(error))
    return Failure("passing", f"connection lost: {error}", bill=Bill())


async def exchange(
    call: Awaitable[bytes], sdk: Any, request: Request, body: Json, read: Read
) -> Reply:
    """Await an SDK's call, and `read` its JSON or raise a `Failure`."""
    try:
        raw = await call
    except sdk.APIStatusError as error:
        status, text = error.status_code, error.response.text
        is_final = not should_retry(error.response.headers)
        if is_final and (reply := reply_within(status, text, body)):
            return reply if request.messages is None else conversation.reply(reply, request)
        failure = classify(status, text, error.response.headers)
        raise (with_advice_on_tools(failure) if request.tools else failure) from error
    except (sdk.APIConnectionError, aiohttp.ClientError) as error:
        raise connection_failure(error) from error
    try:
        reply = read(request, body, json.loads(raw))
        is_empty = (
            not reply.text.strip() if request.messages is None else conversation.is_silent(reply)
        )
        return _checked(reply, is_empty)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise not_a_reply(raw.decode(errors="replace")) from error
