"""From an export to its spans, each read under every convention that it follows."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from cheaptalk.messages.values import as_text
from cheaptalk.sources.rows import dug
from cheaptalk.sources.traces import genai, openinference, openllmetry, otlp
from cheaptalk.sources.traces.span import NAMED, Span
from cheaptalk.store.rows import Json

NO_CONTENT = (
    "the traces hold no message of an agent's. Most libraries record message content only when "
    "asked. Record again with OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental and "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY or, for pydantic-ai, with "
    "InstrumentationSettings(include_content=True). If the content goes to log events, give "
    "their file too. The spans need gen_ai.output.messages, or OpenInference's llm.output_messages"
)
_CONVENTIONS = (openinference, openllmetry, genai)
"""Where a span follows several, the first that says a thing is believed."""
_MALFORMED = (AttributeError, KeyError, TypeError, ValueError, OverflowError, RecursionError)


def _marked_if_waiting(span: Span, attributes: Json) -> Span:
    """No convention says that a tool waits for a person's approval, so each library has a sign."""
    if "GraphInterrupt" in str(attributes.get("exception.type")):
        return span._replace(waits_for="approval")
    is_of_the_agents_sdk = span.library == "openinference.instrumentation.openai_agents"
    if is_of_the_agents_sdk and span.call and "output.value" not in attributes and not span.failed:
        return span._replace(waits_for="perhaps approval")
    return span


def _read(span: Span, attributes: Json, keys: Mapping[str, str]) -> Span:
    followed = [convention for convention in _CONVENTIONS if convention.applies(attributes)]
    for convention in followed:
        span = span.filled_from(convention.read(attributes))
    names = {}
    for field in NAMED:
        usual = [key for each in reversed(followed) for key in each.NAMES.get(field, ())]
        for key in [keys[field]] if field in keys else usual:
            if value := as_text(dug(attributes, key)):
                names[field] = key, value
                break
    span = _marked_if_waiting(span, attributes)
    return span._replace(names=names, failed=span.failed or bool(attributes.get("error.type")))


def _of_an_entry(
    entry: Json, library: str, is_note: bool, keys: Mapping[str, str]
) -> Iterator[Span]:
    bare = otlp.note(entry, library) if is_note else otlp.span(entry, library)
    span = _read(bare, otlp.attributes(entry), keys)
    if is_note and not (entry.get("traceId") or span != bare):
        return
    trace = otlp.trace_id(entry, is_note)
    yield span._replace(trace=trace)
    for event in entry.get("events") or []:
        note = otlp.note(event, library, span.id)._replace(trace=trace)
        yield _read(note, otlp.attributes(event), keys)


def _malformed(error: Exception) -> str:
    cause = f"{type(error).__name__}: {error}"
    return f"it does not follow OTLP and the GenAI or OpenInference conventions ({cause})"


def spans(
    export: Json, keys: Mapping[str, str], refuse: Callable[[str], None]
) -> list[tuple[str, tuple[Any, ...]]]:
    """Packed, each with its trace's id. If `refuse` returns, only the bad span is left out."""
    found: list[Span] = []
    problems = []
    try:
        for entry, library, is_note in otlp.entries(export):
            try:
                found += _of_an_entry(entry, library, is_note, keys)
            except _MALFORMED as error:
                problems.append(_malformed(error))
    except _MALFORMED as error:
        problems.append(_malformed(error))
    problems += (span.problem for span in found if span.problem)
    for problem in problems:
        refuse(problem)
    return [(span.trace, span.packed()) for span in found]
