"""Telling which library's form a message is in."""

from typing import Any

from cheaptalk.messages import chat, gemini, langchain, pydantic_ai, responses
from cheaptalk.messages.message import Message, Unknown, unknown

_FORMS = (chat, responses, langchain, pydantic_ai, gemini)


def message(given: Any) -> Message | None:
    if not isinstance(given, dict):
        return None
    try:
        found = next(filter(None, (form.message(given) for form in _FORMS)), None)
    except (AttributeError, LookupError, TypeError):
        # It began as one of the forms, and then a field had another shape.
        return Message("assistant", [Unknown("")])
    return found and found._replace(given=given)


def messages(given: list[Any]) -> list[Message]:
    """Empty unless it is a list of messages."""
    found = list(map(message, given))
    if not any(found):
        return []
    pairs = zip(found, given, strict=True)
    return [known or Message("assistant", unknown(own)) for known, own in pairs]
