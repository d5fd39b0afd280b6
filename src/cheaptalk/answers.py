"""Finding the one answer in a reply, strictly, and the schemas that ask for it."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from cheaptalk.games.words import spelled_by

Json = dict[str, Any]
RULES = 3
"""The version of the rules for reading a reply. A stored reply is always read by its own."""

_OBJECT_START = r"""\{\s*(?:"|'?\w+'?\s*:)"""
_TAG = r"[<\[]{}(?:think|thinking|thought)[>\]]"
# What opens and what closes a block of thinking, by the version of the rules that brought it.
_THINKING = {
    1: (_TAG.format(""), _TAG.format("/")),
    2: (
        r"[<\[◁](?:\w{1,12}:)?(?:think|thinking|thought|reasoning)[>\]▷]|<\|channel>thought"
        r"|<\|channel\|>analysis|<\|(?:begin_of_thought|start_thinking|inner_prefix)\|>",
        r"[<\[◁]/(?:\w{1,12}:)?(?:think|thinking|thought|reasoning)[>\]▷]|<channel\|>"
        r"|<\|channel\|>final|<\|(?:end_of_thought|end_thinking|inner_suffix)\|>"
        r"|assistantfinal|\[begin final response\]",
    ),
}
THINKING_OPENS, THINKING_CLOSES = _THINKING[2]
_PRIVATE = ("reasoning", "explanation", "assessment")
_MOST_BROKEN = 100
"""The decoder counts the lines before each error, which would take quadratic time without this."""
_BRACE = re.compile(r"[{}]")
_TWICE = object()

TEXT: Json = {"type": "string"}


class Unusable(Exception):
    """A reply holds no legal answer. The message finishes 'It could not be used because ...'."""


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
        fields[key] = value if fields.get(key, value) == value else _TWICE
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_folded, strict=False)


def _end_of_broken(text: str, start: int) -> int:
    depth = 0
    for brace in _BRACE.finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.end()
    return len(text)


def _objects(text: str, rules: int) -> list[tuple[Json | str, int]]:
    """The top-level objects outside thinking, with their ends. A broken one is its text."""
    opens, closes = _THINKING[min(rules, 2)]
    landmarks = re.compile(f"{_OBJECT_START}|(?P<opens>{opens})|(?P<closes>{closes})", re.I)
    found: list[tuple[Json | str, int]] = []
    at = broken = 0
    while landmark := landmarks.search(text, at):
        at = landmark.end()
        if landmark["closes"]:
            found.clear()  # The chat template opened the block, so all before this was thinking.
        elif landmark["opens"]:
            end = re.compile(closes, re.IGNORECASE).search(text, at)
            at = end.end() if end else len(text)
        else:
            try:
                value, at = _DECODER.raw_decode(text, landmark.start())
            except json.JSONDecodeError as error:
                if (broken := broken + 1) > _MOST_BROKEN and rules > 1:
                    raise Unusable("its JSON could not be read") from error
                # An object inside a broken one is no answer.
                at = max(error.pos, _end_of_broken(text, landmark.start()))
                value = text[landmark.start() : at]
            except (RecursionError, ValueError) as error:
                raise Unusable("its JSON could not be read") from error
            found.append((value, at))
    return found


def _substance(value: object, depth: int = 2) -> object:
    """What an answer decides, whatever its spelling and its private text."""
    if isinstance(value, dict) and depth:
        return {k: _substance(v, depth - 1) for k, v in value.items() if k not in _PRIVATE}
    return (text_of(value) or "").strip().casefold()


def attempts(text: str, keys: Sequence[str], rules: int) -> list[tuple[Json | str, int]]:
    """The objects in `text`, whole or broken, that have one of `keys`, with their ends."""
    wanted = [key.casefold() for key in keys]

    def is_attempt(found: Json | str) -> bool:
        return any(key in (found.casefold() if isinstance(found, str) else found) for key in wanted)

    return [(found, end) for found, end in _objects(text, rules) if is_attempt(found)]


def find_answer(text: str, keys: Sequence[str], rules: int) -> tuple[Json, str]:
    """The JSON object in `text` that has one of `keys`, in lower case, and the text after it."""
    tries = attempts(text, keys, rules)
    answers = [found for found, _ in tries if isinstance(found, dict)]
    if not answers:
        raise Unusable(f'it held no complete JSON object with the field "{keys[0]}"')
    answer, (last, end) = answers[-1], tries[-1]
    # A complete answer that is followed by a broken one was only a draft.
    if (
        last is not answer
        or any(answer.get(key.casefold()) is _TWICE for key in keys)
        or any(_substance(earlier) != _substance(answer) for earlier in answers[:-1])
    ):
        raise Unusable("it held more than one answer")
    return answer, text[end:] if rules > 1 else ""


def stand_by(chosen: str, after: str, options: Iterable[str]) -> None:
    """An answer is a rejected draft if the text after it names another of the options."""
    if not after.strip():
        return
    # A lone letter is a player's name only as a capital.
    names = [
        f"({re.escape(option)})" if len(option) == 1 else f"((?i:{re.escape(option)}))"
        for option in sorted(options, key=len, reverse=True)
    ]
    word = rf"(?<![A-Za-z0-9])(?<!\d[.,])(?:{'|'.join(names)})(?![A-Za-z0-9]|[.,]\d)"
    if any(named[0].casefold() != chosen.casefold() for named in re.finditer(word, after)):
        raise Unusable("the text after its JSON named another answer")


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
    if isinstance(value, str | int) and (option := spelled_by(str(value), options)):
        return option
    raise Unusable(f'"{field}" was not one of: {", ".join(options)}')
