"""Telling a service's errors apart."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from cheaptalk.models.base import OFF_SCHEMA, Bill, Failure, FailureKind, Json, Reply, refused

_SPENT = re.compile(
    r"insufficient_quota|billing_hard_limit|credit balance|spend(ing)?[ _](limit|cap)"
    r"|usage limits|key limit exceeded|budget[ _](has been )?exceeded",
    re.IGNORECASE,
)
_DAILY = re.compile(r"quotaId\W+\w*PerDay")
_BY_THE_MINUTE = re.compile(r"per[ -]minute", re.IGNORECASE)
_NOT_FOR_US = re.compile(r"permission_(error|denied)|model_(not_found|decommissioned)", re.I)
_FILTERED = re.compile(
    r"content_filter|content_?policy|invalid_prompt.*flagged|flagged.*invalid_prompt|flagged_input",
    re.IGNORECASE | re.DOTALL,
)
_RETRY_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")
_STATUS_KEYS = ("code", "status", "status_code", "statusCode", "type")
_STATUS_OF = {
    **dict.fromkeys(("rate_limit_error", "rate_limit_exceeded", "resource_exhausted"), 429),
    **dict.fromkeys(("overloaded_error", "api_error", "server_error", "unavailable"), 503),
}
_GATEWAY_TIMEOUTS = (504, 524)
_LONGEST_ERROR = 4000
_LONGEST_CHAIN = 10
# By name, since an agent may use any client library, and we import none of them for it.
_LOST = {
    *("ConnectionError", "TimeoutError", "IncompleteRead", "gaierror"),  # Python's own
    *("NetworkError", "TimeoutException", "RemoteProtocolError"),  # httpx
    *("ClientConnectionError", "ClientPayloadError"),  # aiohttp
    *("Timeout", "ChunkedEncodingError"),  # requests
    "APIConnectionError",  # openai, anthropic, litellm
}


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


def _error_in(text: str) -> Json | None:
    """The error in a body, or None if the body is not JSON."""
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        return None
    body = body[0] if isinstance(body, list) and body else body
    error = body.get("error", body) if isinstance(body, dict) else body
    return error if isinstance(error, dict) else {"message": error}


def _relayed(error: Json) -> Json | None:
    """The host's own error, where OpenRouter passes one on."""
    with suppress(KeyError, TypeError):
        raw = error["metadata"]["raw"]
        return _error_in(raw if isinstance(raw, str) else json.dumps(raw)) or {"message": raw}
    return None


def _status_in(error: object) -> int | None:
    """The HTTP status that an error gives, as a number or by a name that means "try again"."""
    if not isinstance(error, dict):
        return None
    given = [str(error.get(key)).lower() for key in _STATUS_KEYS]
    numbers = (int(text) for text in given if re.fullmatch(r"[45][0-9][0-9]", text))
    return next((_STATUS_OF[text] for text in given if text in _STATUS_OF), next(numbers, None))


def _message(error: Json) -> str:
    said = str(error.get("message", error))
    if inner := _relayed(error):
        said += f" ({error['metadata'].get('provider_name', 'the host')}: {_message(inner)})"
    return " ".join(said[:_LONGEST_ERROR].split())[:600]


def should_retry(headers: Mapping[str, str]) -> bool | None:
    """What the service says, if anything."""
    return {"true": True, "false": False}.get(str(headers.get("x-should-retry")).lower())


def _obey(is_asked: bool | None, failure: Failure) -> None:
    """A service that says whether to try again knows better than its status shows."""
    is_retried = failure.kind in ("busy", "passing", "unreachable")
    if is_asked and not is_retried:
        failure.kind = "busy" if failure.kind == "quota" else "passing"
    elif is_asked is False and is_retried:
        failure.kind = "request" if failure.kind == "passing" else "account"
        failure.advice = "The service said not to repeat the call (x-should-retry: false)."


def classify(
    status: int, text: str, headers: Mapping[str, str], *, in_200: bool = False
) -> Failure:
    wait, error = _asked_wait(headers), _error_in(text)
    # Some servers word a throttle as a spent quota, and then say when to come back.
    comes_back = wait is not None or _BY_THE_MINUTE.search(text)
    relayed = _status_in(_relayed(error or {})) or 0
    meant = relayed if status == 400 and (relayed == 429 or relayed >= 500) else status
    kind: FailureKind
    if 300 <= status < 400:
        return Failure("account", f"HTTP {status}: it redirects to {headers.get('location')}")
    if meant >= 500 or status in (408, 409):
        kind = "passing"
    elif _DAILY.search(text):
        kind = "quota"
    elif meant in (402, 429) and comes_back:
        kind = "busy"
    elif status == 402 or _SPENT.search(text):
        kind = "quota"
    elif meant == 429:
        kind = "busy"
    elif error is None:
        kind = "unreachable"  # A page from some proxy, or from the wrong address.
    else:
        kind = "account" if status in (401, 404, 410) or _NOT_FOR_US.search(text) else "request"
    if wait is None and (delay := _RETRY_DELAY.search(text)):
        wait = float(delay[1])
    page = {"message": re.sub(r"<[^<>]*>", " ", text[:_LONGEST_ERROR])}
    said = _message(page if error is None else error).removeprefix(f"{status}:").strip()
    where = f"error {status} inside HTTP 200" if in_200 else f"HTTP {status}"
    bill = Bill() if status in _GATEWAY_TIMEOUTS and not in_200 else None
    failure = Failure(kind, f"{where}: {said}", wait=wait, bill=bill)
    _obey(should_retry(headers), failure)
    return failure


def _refusal_in(error: BaseException) -> Failure | None:
    """The HTTP error that a client library's exception stands for, if any."""
    response = getattr(error, "response", None)
    for holder in (error, response):
        for name in ("status_code", "status", "code"):
            if isinstance(status := getattr(holder, name, None), int) and 400 <= status < 600:
                given = getattr(error, "headers", None) or getattr(response, "headers", None)
                headers = given if given is not None and hasattr(given, "get") else {}
                return classify(status, json.dumps(str(error)), headers)
    return None


def causes(error: BaseException) -> list[BaseException]:
    """`error`, and those that it was raised from or wraps."""
    chain = [error]
    while len(chain) < _LONGEST_CHAIN:
        last = chain[-1]
        wrapped = last.exceptions[0] if isinstance(last, BaseExceptionGroup) else last.__cause__
        if not isinstance(cause := wrapped or getattr(last, "reason", None), BaseException):
            break
        chain.append(cause)
    return chain


def passing(error: BaseException) -> Failure | None:
    """The failure of a service behind an exception, or None if it is a fault in the code."""
    for cause in causes(error):
        if refusal := _refusal_in(cause):
            return refusal if refusal.kind in ("busy", "passing", "quota") else None
        if _LOST & {kind.__name__ for kind in type(cause).__mro__}:
            return Failure("passing", str(cause))
    return None


def reply_within(status: int, text: str, request: Json) -> Reply | None:
    """Some services give an HTTP error for an unusable reply: one off its schema, or filtered."""
    if status not in (400, 403, 422) or (error := _error_in(text)) is None:
        return None
    if "failed_generation" in error or error.get("code") == "json_validate_failed":
        return Reply(request, str(error.get("failed_generation") or ""), fault=OFF_SCHEMA)
    if _FILTERED.search(text[:_LONGEST_ERROR]):
        return Reply(request, "", fault=refused(_message(error)), bill=Bill(cost=0.0))
    return None


def inner_error(error: object, bill: Bill | None = None) -> Failure:
    """An error that came with HTTP 200. It counts only what the service says that it used."""
    failure = classify(_status_in(error) or 502, json.dumps({"error": error}), {}, in_200=True)
    if not _status_in(error):
        failure.args = (str(failure).replace("error 502", "an error", 1),)
    failure.bill = bill
    return failure


def error_in_place_of_an_answer(text: str) -> Failure | None:
    """What an agent's JSON says went wrong. A move beside an error is only a fallback."""
    body = None
    with suppress(ValueError, RecursionError):
        body = json.loads(text)
    body = body[0] if isinstance(body, list) and body else body
    if not isinstance(body, dict):
        return None
    error = body.get("error") or body.get("errors") or body.get("errorMessage")
    failed = str(body.get("status")).lower() in ("error", "failed", "failure")
    failed |= body.get("success", body.get("ok")) is False
    if not (error or failed or _status_in(body)):
        return None
    error = error[0] if isinstance(error, list) else error
    stated = {"message": error} if isinstance(error, str) else error
    return inner_error(body | stated if isinstance(stated, dict) else body)


def not_a_reply(body: object) -> Failure:
    start = " ".join(str(body)[:200].split())
    return Failure("unreachable", f"HTTP 200 that is not a reply: {start}", bill=Bill())
