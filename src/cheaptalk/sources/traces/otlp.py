"""OTLP's JSON, in which null stands for a field's default and an id's case does not matter."""

import re
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from cheaptalk.sources.traces.span import Span
from cheaptalk.store.rows import Json

_SIGNALS = {"resourceSpans": ("scopeSpans", "spans"), "resourceLogs": ("scopeLogs", "logRecords")}
_HEXADECIMAL = re.compile("[0-9a-fA-F]+")
_ERROR = (2, "2", "STATUS_CODE_ERROR")


def is_otlp(record: Json) -> bool:
    return "resourceSpans" in record or "resourceLogs" in record or "resourceMetrics" in record


def entries(export: Json) -> Iterator[tuple[Json, str, bool]]:
    """Each span or log record, the library that wrote it, and whether it is a log record."""
    for signal, (scopes, items) in _SIGNALS.items():
        for resource in export.get(signal) or []:
            for scope in resource.get(scopes) or []:
                library = str((scope.get("scope") or {}).get("name") or "")
                for entry in scope.get(items) or []:
                    yield entry, library, signal == "resourceLogs"


def _plain(value: Json | None) -> Any:
    for kind, own in (value or {}).items():
        if own is None:
            continue
        if kind == "kvlistValue":
            return _by_key(own.get("values"))
        if kind == "arrayValue":
            return list(map(_plain, own.get("values") or []))
        return int(own) if kind == "intValue" else own
    return None


def _by_key(pairs: list[Json] | None) -> Json:
    return {str(pair["key"]): _plain(pair.get("value")) for pair in pairs or []}


def attributes(entry: Json) -> Json:
    return _by_key(entry.get("attributes"))


def _id(entry: Json, key: str) -> str:
    """Empty if it is absent, or all zeros. An id in base64 keeps its case."""
    given = str(entry.get(key) or "")
    if len(given) >= 16 and not given.strip("0"):
        return ""
    return given.lower() if _HEXADECIMAL.fullmatch(given) else given


def _time(entry: Json, *keys: str) -> int:
    return next(filter(None, (int(entry.get(key) or 0) for key in keys)), 0)


def trace_id(entry: Json, is_note: bool) -> str:
    """A log record need not be part of a trace, and is then taken as one of its own."""
    if id := _id(entry, "traceId"):
        return id
    if not is_note:
        raise KeyError("traceId")
    return sha256(ascii(entry).encode()).hexdigest()[:32]


def span(entry: Json, library: str) -> Span:
    """With all but what its attributes say."""
    start, end = _time(entry, "startTimeUnixNano"), _time(entry, "endTimeUnixNano")
    status = entry.get("status") or {}
    return Span(
        id=_id(entry, "spanId") or str(end),
        parent=_id(entry, "parentSpanId"),
        start=start,
        end=max(start, end),
        library=library,
        failed=status.get("code") in _ERROR,
        error=str(status.get("message") or ""),
        lacks_attributes=bool(int(entry.get("droppedAttributesCount") or 0)),
    )


def note(entry: Json, library: str, span_id: str = "") -> Span:
    """A log record, or an event of a span."""
    time = _time(entry, "timeUnixNano", "observedTimeUnixNano")
    id = span_id or _id(entry, "spanId") or str(time)
    return Span(id=id, start=time, end=time, library=library, is_note=True)
