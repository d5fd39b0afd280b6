"""What the two HTTP back ends share: building a body, and telling failures apart."""

import json
import re
import time
from collections.abc import Awaitable, Mapping
from email.utils import parsedate_to_datetime
from typing import Any

import aiohttp

from cheaptalk.models.base import Failure, Json, Kind
from cheaptalk.models.spec import ModelSpec

_SPENT = re.compile(
    r"insufficient_quota|billing_hard_limit|credit balance|spend(ing)?[ _](limit|cap)"
    r"|usage limits|quotaId\W+\w*PerDay",
    re.IGNORECASE,
)
_GATEWAY_TIMEOUTS = (504, 524)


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


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    try:
        if milliseconds := headers.get("retry-after-ms"):
            return max(0.0, float(milliseconds) / 1000)
        after = headers.get("retry-after", "")
        if re.fullmatch(r"[\d.]+", after):
            return float(after)
        return max(0.0, parsedate_to_datetime(after).timestamp() - time.time())
    except ValueError:
        return None


def _service_message(text: str) -> str | None:
    """The message in a JSON error, or None if the body is not JSON."""
    try:
        body = json.loads(text)
    except ValueError:
        return None
    body = body[0] if isinstance(body, list) and body else body
    for key in ("error", "message"):
        body = body.get(key, body) if isinstance(body, dict) else body
    return str(body)


def classify(
    status: int, text: str, headers: Mapping[str, str], *, in_200: bool = False
) -> Failure:
    wait, message = _asked_wait(headers), _service_message(text)
    kind: Kind
    if status >= 500 or status in (408, 409):
        kind = "passing"
    elif _SPENT.search(text) or (status == 402 and wait is None):
        kind = "quota"
    elif status in (402, 429):
        kind = "busy"
    elif message is None:
        kind = "unreachable"  # A page from some proxy, or from the wrong address.
    else:
        kind = "account" if status in (401, 404) else "request"
    said = " ".join((message or re.sub(r"<[^<>]*>", " ", text[:4000])).split())[:600]
    said = said.removeprefix(f"{status}:").strip()
    where = f"error {status} inside HTTP 200" if in_200 else f"HTTP {status}"
    billed = in_200 or status in _GATEWAY_TIMEOUTS
    return Failure(kind, f"{where}: {said}", wait=wait, maybe_billed=billed)


def inner_error(error: object) -> Failure:
    """An error that came with HTTP 200."""
    code = error.get("code") if isinstance(error, dict) else None
    status = code if isinstance(code, int) and 400 <= code < 600 else 502
    return classify(status, json.dumps({"error": error}), {}, in_200=True)


def not_a_reply(body: object) -> Failure:
    start = " ".join(str(body)[:200].split())
    return Failure("unreachable", f"HTTP 200 that is not a reply: {start}", maybe_billed=True)


async def exchange(call: Awaitable[bytes], sdk: Any) -> Json:
    """Await an SDK's call, and give its JSON body or raise a `Failure`."""
    try:
        raw = await call
    except sdk.APIStatusError as error:
        raise classify(error.status_code, error.response.text, error.response.headers) from error
    except (sdk.APIConnectionError, aiohttp.ClientError) as error:
        cause: BaseException = error
        while cause.__cause__ and not isinstance(cause, aiohttp.ClientError):
            cause = cause.__cause__
        if isinstance(cause, aiohttp.ClientConnectorError):
            raise Failure("unreachable", str(cause)) from error
        raise Failure("passing", f"connection lost: {cause}", maybe_billed=True) from error
    try:
        body = json.loads(raw)
    except ValueError as error:
        raise not_a_reply(raw.decode(errors="replace")) from error
    if not isinstance(body, dict):
        raise not_a_reply(body)
    if body.get("error"):
        raise inner_error(body["error"])
    return body
