"""Two libraries can record one model call as two spans side by side."""

from collections.abc import Iterable

from cheaptalk.sources.traces.span import Part, Span

_LOOKED_BACK = 200


def _said(span: Span) -> tuple[str, list[str | None]]:
    parts: list[Part] = [part for message in span.reply for part in message.parts]
    words = "".join(part.text or "" for part in parts if part.kind == "text")
    return "".join(words.split()), [part.id or part.tool for part in parts if part.kind == "call"]


def _are_twins(one: Span, other: Span) -> bool:
    """Two agents may well say the same at once, and a stand-in may give every reply one id."""
    from_two_libraries = one.library != other.library
    if one.response_id and other.response_id:
        may_be = one.response_id == other.response_id
        may_be = may_be and (from_two_libraries or one.overlaps(other))
    else:
        speakers = {one.name("speaker"), other.name("speaker")} - {None}
        may_be = from_two_libraries and one.overlaps(other) and len(speakers) < 2
    if not may_be:
        return False
    return _said(one) == _said(other) or not (one.has_reply and other.has_reply)


def without_twins(spans: Iterable[Span]) -> list[Span]:
    """By their start. Of twins, the one that has the reply is filled in from the other."""
    kept: list[Span] = []
    alone: list[int] = []
    for span in sorted(spans, key=lambda span: span.start):
        if not (span.is_of_a_model or span.reply):
            kept.append(span)
            continue
        twins = (place for place in alone[-_LOOKED_BACK:] if _are_twins(kept[place], span))
        if (place := next(twins, None)) is None:
            alone.append(len(kept))
            kept.append(span)
            continue
        first, second = (kept[place], span) if kept[place].has_reply else (span, kept[place])
        kept[place] = first.filled_from(second)._replace(is_partial=first.is_partial)
        if not (first.response_id and second.response_id):
            alone.remove(place)
    return kept
