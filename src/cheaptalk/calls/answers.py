"""Finding the one answer in a reply, strictly, and the schemas that ask for it."""

import json
import re
from collections.abc import Iterable

from cheaptalk.calls.stops import Unusable
from cheaptalk.models.base import Json

_THINK_TAG = r"[<\[]{}(?:think|thinking|thought)[>\]]"
_OBJECT_START = r"""\{\s*(?:"|'?\w+'?\s*:)"""
_LANDMARK = re.compile(f"{_OBJECT_START}|{_THINK_TAG.format('(?P<closing>/?)')}", re.IGNORECASE)
_END_OF_THINKING = re.compile(_THINK_TAG.format("/"), re.IGNORECASE)
_BRACE = re.compile(r"[{}]")
_TWICE = object()

TEXT: Json = {"type": "string"}


def one_of(options: Iterable[str]) -> Json:
    return {"type": "string", "enum": list(options)}


def strict_object(**fields: Json) -> Json:
    """The schema of an object with exactly these fields, in the form that every service takes."""
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def _folded(pairs: list[tuple[str, object]]) -> Json:
    fields: Json = {}
    for spelled, value in pairs:
        key = spelled.strip().casefold()
        fields[key] = _TWICE if key in fields else value
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_folded, strict=False)


def _end_of_broken(text: str, start: int) -> int:
    depth = 0
    for brace in _BRACE.finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.end()
    return len(text)


def _objects(text: str) -> list[Json | str]:
    """The top-level objects that stand outside think blocks. A broken one is given as its text."""
    found: list[Json | str] = []
    at = 0
    while landmark := _LANDMARK.search(text, at):
        at = landmark.end()
        if landmark["closing"]:
            found.clear()  # The chat template opened the block, so all before this was thinking.
        elif landmark["closing"] is not None:
            end = _END_OF_THINKING.search(text, at)
            at = end.end() if end else len(text)
        else:
            try:
                value, at = _DECODER.raw_decode(text, landmark.start())
            except json.JSONDecodeError as error:
                # An object inside a broken one is no answer.
                at = max(error.pos, _end_of_broken(text, landmark.start()))
                value = text[landmark.start() : at]
            except (RecursionError, ValueError) as error:
                raise Unusable("its JSON could not be read") from error
            found.append(value)
    return found


def find_answer(text: str, key: str) -> Json:
    """The one JSON object in `text` that has `key`. Its keys are in lower case."""
    wanted = key.casefold()
    tries = [o for o in _objects(text) if wanted in (o.casefold() if isinstance(o, str) else o)]
    answers = [fields for fields in tries if isinstance(fields, dict)]
    if not answers:
        raise Unusable(f'it held no complete JSON object with the field "{key}"')
    # A complete answer that is followed by a broken one was only a draft.
    if len(answers) > 1 or answers[0][wanted] is _TWICE or tries[-1] is not answers[0]:
        raise Unusable("it held more than one answer")
    return answers[0]


def text_of(value: object) -> str | None:
    """A field as text that can be stored: JSON can spell half a character, and UTF-8 cannot."""
    if value is None or value is _TWICE:
        return None
    text = value if isinstance(value, str) else json.dumps(value, default=lambda _: None)
    return text.encode(errors="replace").decode()


def pick(value: object, field: str, options: Iterable[str]) -> str:
    """The option that `value` is, whatever its case and surrounding spaces, and 3 for "3"."""
    options = list(options)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, str | int):
        for option in options:
            if option.casefold() == str(value).strip().casefold():
                return option
    raise Unusable(f'"{field}" was not one of: {", ".join(options)}')
