"""OpenTelemetry traces in OTLP's JSON, under the GenAI conventions of version 1.37 and later."""

import json
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Any, NamedTuple

from cheaptalk.events import Event
from cheaptalk.sources.calls import Calls
from cheaptalk.sources.files import BadLine, Intake
from cheaptalk.sources.item import UNKNOWN, Item
from cheaptalk.sources.rows import as_text
from cheaptalk.store.rows import Json

TRACE_ID, CONVERSATION = "traceId", "gen_ai.conversation.id"
NO_CONTENT = (
    "the traces hold no message of an agent's. Most libraries record message content only when "
    "asked. Record again with OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental and "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY or, for pydantic-ai, with "
    "InstrumentationSettings(include_content=True). If the content goes to log events, give "
    "their file too. The spans need the attribute gen_ai.output.messages"
)
_INPUT, _OUTPUT = "gen_ai.input.messages", "gen_ai.output.messages"
_OF_A_MODEL = ("chat", "text_completion", "generate_content")
_SIGNALS = {"resourceSpans": ("scopeSpans", "spans"), "resourceLogs": ("scopeLogs", "logRecords")}
_LONGEST_CHAIN = 1000


class Span(NamedTuple):
    id: str
    parent: str
    start: int
    end: int
    attributes: Json


class _Found(NamedTuple):
    """An event, with its id if it is a call, and that of its call if it is a result."""

    event: Event
    id: str | None = None
    answers: str | None = None


def is_otlp(record: Json) -> bool:
    return "resourceSpans" in record or "resourceLogs" in record or "resourceMetrics" in record


def _plain(value: Json) -> Any:
    if "kvlistValue" in value:
        return _attributes(value["kvlistValue"].get("values"))
    if "arrayValue" in value:
        return list(map(_plain, value["arrayValue"].get("values", [])))
    return int(value["intValue"]) if "intValue" in value else next(iter(value.values()), None)


def _attributes(pairs: list[Json] | None) -> Json:
    return {pair["key"]: _plain(pair.get("value") or {}) for pair in pairs or []}


def _messages(given: Any) -> list[tuple[str, list[Json]]]:
    """Each one's role and parts."""
    try:
        messages = json.loads(given) if isinstance(given, str) else given
    except json.JSONDecodeError:
        raise BadLine(
            "a span's messages are not JSON. A limit on the length of attributes may have cut "
            "them off (OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT)"
        ) from None
    return [(str(m.get("role")), list(map(dict, m["parts"]))) for m in messages]


def _span(item: Json, wanted: Mapping[str, str]) -> Span:
    """A log event is taken as more attributes of the span that it belongs to."""
    every: Json = {}
    for part in (*item.get("events", []), item):
        every |= _attributes(part.get("attributes"))
    kept = {k: v for k, v in every.items() if k.startswith("gen_ai.") or k in wanted.values()}
    kept.pop("gen_ai.tool.definitions", None)
    kept.pop("gen_ai.system_instructions", None)
    if _INPUT in kept:  # What came before the model's last turn is in earlier spans.
        new = takewhile(lambda m: m[0] != "assistant", _messages(kept[_INPUT])[::-1])
        kept[_INPUT] = [message for message in new if message[0] != "system"][::-1]
    if _OUTPUT in kept:
        kept[_OUTPUT] = _messages(kept[_OUTPUT])
    kept["failed"] = item.get("status", {}).get("code") in (2, "STATUS_CODE_ERROR")
    times = (item.get(f"{e}TimeUnixNano") or item.get("timeUnixNano") for e in ("start", "end"))
    start, end = (int(time or 0) for time in times)
    return Span(str(item.get("spanId") or end), str(item.get("parentSpanId", "")), start, end, kept)


def spans(record: Json, wanted: Mapping[str, str]) -> list[tuple[str, Span]]:
    """Each with its trace's id. `wanted` are the attributes that `--map` names."""
    try:
        return [
            (str(item["traceId"]), _span(item, wanted))
            for signal, (scopes, items) in _SIGNALS.items()
            for resource in record.get(signal, [])
            for scope in resource.get(scopes, [])
            for item in scope.get(items, [])
            if signal == "resourceSpans" or item.get("traceId")
        ]
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        cause = f"{type(error).__name__}: {error}"
        raise BadLine(f"it does not follow OTLP and the GenAI conventions ({cause})") from None


class Trace:
    def __init__(self, id: str, found: Iterator[Span], keys: Mapping[str, str]) -> None:
        self._id, self._keys = id, keys
        self._spans: dict[str, Span] = {}
        for span in found:
            if same := self._spans.get(span.id):  # Its event, or a second export of it.
                whole = max(same, span, key=lambda each: (each.parent, each.end - each.start))
                span = whole._replace(attributes=same.attributes | span.attributes)
            self._spans[span.id] = span
        self._calls = Calls(keys)
        self.examples, self.mapped = self._calls.examples, self._calls.mapped
        self.examples.append({TRACE_ID: id})
        self._failed = {
            own.get("gen_ai.tool.call.id")
            for own in (span.attributes for span in self._spans.values())
            if own["failed"] and isinstance(own.get("gen_ai.tool.call.id"), str)
        }

    def _line(self, span: Span | None) -> Iterator[Span]:
        """The span, its parent, and so on."""
        for _ in range(_LONGEST_CHAIN):
            if span is None:
                return
            yield span
            span = self._spans.get(span.parent)

    def _inherited(self, span: Span, *keys: str) -> str | None:
        if keys == (TRACE_ID,):
            return self._id
        values = (as_text(each.attributes.get(k)) for each in self._line(span) for k in keys)
        return next(filter(None, values), None)

    def _field(self, span: Span, name: str, *usual: str) -> str | None:
        if value := self._inherited(span, *([self._keys[name]] if name in self._keys else usual)):
            self.mapped.add(name)
            self.examples.append({self._keys.get(name, usual[0]): value})
        return value

    def _base(self, span: Span) -> Event:
        speaker = self._field(span, "speaker", "gen_ai.agent.name", "gen_ai.agent.id") or "agent"
        model = self._field(span, "model", "gen_ai.response.model", "gen_ai.request.model")
        at = f"trace {self._id}, span {span.id}"
        return Event(UNKNOWN, UNKNOWN, None, speaker, "say", model=model, at=at)

    def _heard(self, base: Event, span: Span) -> Iterator[_Found]:
        context = base._replace(model=None, is_context=True)
        for role, parts in span.attributes.get(_INPUT, []):
            for part in parts:
                if part.get("type") == "tool_call_response":
                    role, text = "tool", as_text(part.get("response", part.get("result")))
                    if text:
                        result = context._replace(actor=role, kind="result", text=text)
                        yield _Found(result, answers=as_text(part.get("id")))
                elif part.get("type") == "text" and (text := as_text(part.get("content"))):
                    yield _Found(context._replace(actor=role, text=text))

    def _spoken(self, base: Event, span: Span) -> Iterator[_Found]:
        """Several messages from a model are choices, of which the first is taken.

        A tool runs after the whole message, so its words come first.
        """
        every = span.attributes.get(_OUTPUT, [])
        for role, parts in every[:1] if self._is_of_a_model(span) else every:
            own = parts if role in ("assistant", "model") else []
            for part in sorted(own, key=lambda part: part.get("type") == "tool_call"):
                if part.get("type") == "tool_call":
                    failed = str(part.get("id")) in self._failed
                    call = self._calls.event(base, part.get("name"), part.get("arguments"), failed)
                    yield _Found(call, as_text(part.get("id")))
                elif part.get("type") == "text" and (text := as_text(part.get("content"))):
                    self.mapped.add("content")
                    yield _Found(base._replace(text=text))

    def _is_of_a_model(self, span: Span) -> bool:
        return span.attributes.get("gen_ai.operation.name", "chat") in _OF_A_MODEL

    def _told_below(self) -> set[str]:
        """The spans that would only repeat an inner one: an agent's, or a second library's."""
        return {
            outer.id
            for span in self._spans.values()
            if _OUTPUT in span.attributes
            for outer in takewhile(
                lambda each: "gen_ai.tool.name" not in each.attributes, self._line(span)
            )
            if outer is not span
        }

    def items(self, intake: Intake) -> Iterator[Item]:
        """The episode of each is its conversation, or empty if it has none."""
        repeats = self._told_below()
        asked = [
            (part.get("id"), part.get("name"))
            for span in self._spans.values()
            for _, parts in span.attributes.get(_OUTPUT, [])
            for part in parts
            if part.get("type") == "tool_call"
        ]
        ids, tools = ({str(each[at]) for each in asked if each[at]} for at in (0, 1))
        for span in self._spans.values():
            own, base = span.attributes, self._base(span)
            conversation = self._field(span, "episode", CONVERSATION) or ""
            if tool := own.get("gen_ai.tool.name"):
                call = own.get("gen_ai.tool.call.id")
                if str(call) not in ids if call and ids else str(tool) not in tools:
                    arguments = own.get("gen_ai.tool.call.arguments")
                    event = self._calls.event(base, tool, arguments, own["failed"])
                    own_id = as_text(call) if event.kind == "call" else None
                    yield Item(conversation, [event], span.start, own_id)
            elif span.id not in repeats:
                spoken = list(self._spoken(base, span))
                is_call = own.get("gen_ai.operation.name") in _OF_A_MODEL and not own["failed"]
                is_bare = not any(found.event.text or found.event.failed for found in spoken)
                heard = list(self._heard(base, span))
                if is_call and (_OUTPUT not in own or (is_bare and not heard)):
                    intake.counts["without_content"] += 1
                for time, found in ((span.start, heard), (span.end, spoken)):
                    for event, id, answers in found:
                        # A call of the tool that an agent speaks through is no call.
                        own_id = id if event.kind == "call" else None
                        yield Item(conversation, [event], time, own_id, answers)
