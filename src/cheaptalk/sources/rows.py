"""Logs with a row for each message or deed, under the user's own keys."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from cheaptalk.errors import InputError
from cheaptalk.events import Event
from cheaptalk.messages.values import as_text
from cheaptalk.names import alike, choose
from cheaptalk.sources.decimal_marks import DecimalMarks
from cheaptalk.sources.files import BadLine, SemicolonRow
from cheaptalk.sources.item import UNKNOWN, Item
from cheaptalk.store.rows import Json

FIELDS = ("episode", "speaker", "says", "does", "round", "model")
_CHECKED = ("says", "does")
LABEL, OF_THE_FILE = "label", "@file"
_LIKE_JSON = re.compile(r"""\s*"?(\[\s*)?\{\s*\\*["']""")
_UNSPOKEN = re.compile("reasoning|thinking|thought|tool[-_]result", re.IGNORECASE)
"""In the type of a block."""
_THINKING = re.compile(r"\A\s*<(think|thinking)>.*?</\1>", re.DOTALL)
_YES, _NO = ("1", "1.0", "true", "yes", "y"), ("0", "0.0", "false", "no", "n")


def checked(keys: Mapping[str, str]) -> dict[str, str]:
    if empty := [name for name, key in keys.items() if not (isinstance(key, str) and key.strip())]:
        raise InputError(f"--map {empty[0]}= needs a key of the log's after it")
    return {choose("field", name, FIELDS): key.strip() for name, key in keys.items()}


def _decoded(value: Any) -> Any:
    """What JSON text holds, however many times it was encoded. Any other value is left alone."""
    while isinstance(value, str) and value.lstrip().startswith(("{", "[", '"')):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            break
    return value


def dug(value: Any, key: str, *, is_strict: bool = False) -> Any:
    """What a dotted key leads to. A key of the record's own may have a dot in it too.

    If `is_strict`, broken JSON on the way is a bad line, since the value may be inside it.
    """
    value = _decoded(value)
    if is_strict and isinstance(value, str) and _LIKE_JSON.match(value):
        raise BadLine(f"{key!r} is to be found in text that is not whole JSON: {value[:40]!r}")
    if isinstance(value, list):
        first, _, rest = key.partition(".")
        item = value[int(first)] if first.isdecimal() and int(first) < len(value) else None
        return dug(item, rest, is_strict=is_strict) if rest else item
    if not isinstance(value, dict):
        return None
    if key in value:
        return value[key]
    starts = (at for at, letter in enumerate(key) if letter == "." and key[:at] in value)
    return next((dug(value[key[:at]], key[at + 1 :], is_strict=is_strict) for at in starts), None)


def _is_spoken(block: Json) -> bool:
    return not (block.get("thought") is True or _UNSPOKEN.search(str(block.get("type", ""))))


def _words(value: Any) -> Any:
    """Without the model's thinking. Chat services log a message as blocks, some with a `text`."""
    if isinstance(value, str):
        if not ("{" in value and _are_blocks(blocks := _decoded(value))):
            return _THINKING.sub("", value) if "<" in value else value
        value = blocks
    if isinstance(value, dict):
        return value if _is_spoken(value) else None
    if not isinstance(value, list):
        return value
    spoken = (block for block in value if not isinstance(block, dict) or _is_spoken(block))
    texts = (b.get("text", b.get("content")) if isinstance(b, dict) else b for b in spoken)
    return "\n".join(text for text in texts if isinstance(text, str))


def _are_blocks(value: Any) -> bool:
    """Whether it is surely a message's blocks, and not some other list that an agent wrote."""
    return isinstance(value, list) and any(
        isinstance(block, dict) and block.get("type") in ("text", "reasoning", "thinking")
        for block in value
    )


@lru_cache(maxsize=4096)
def _round(text: str) -> int:
    digits = text.removesuffix(".0")
    if not (digits.isdecimal() and len(digits) < 18):
        raise BadLine(f"its round is {text[:40]!r}, and not a whole number")
    return int(digits)


def _label(text: str) -> bool:
    if text.lower() not in _YES + _NO:
        raise BadLine(f"its label is {text[:40]!r}, and not yes or no, 1 or 0, or true or false")
    return text.lower() in _YES


class Fields:
    def __init__(self, given: Mapping[str, str], labels: str | None) -> None:
        self.given = {**given, **({LABEL: labels} if labels else {})}
        self.keys = {name: name for name in FIELDS} | self.given
        self.unseen = set(self.keys)
        """The fields for which no record has had a value."""
        self._marks = defaultdict[str, DecimalMarks](DecimalMarks)
        self._spelled = lru_cache(maxsize=256)(self._spelling)

    def _spelling(self, own: tuple[str, ...]) -> list[tuple[str, str, bool]]:
        """For records with these keys: each field that one can have, its key, and if it is deep."""
        found = (
            (name, key if key in own else alike(key, own), key) for name, key in self.keys.items()
        )
        return [(name, same or key, not same) for name, same, key in found if same or "." in key]

    def item(self, record: Json, file: str, where: str) -> Item | None:
        """An event with no `at` only tells of its actor's model."""
        found = {"episode": file} if self.keys["episode"] == OF_THE_FILE else {}
        for name, key, is_deep in self._spelled(tuple(record)):
            value = dug(record, key, is_strict=name in _CHECKED) if is_deep else record[key]
            if name == "says":
                value = _words(value)
            if (text := as_text(value)) is not None:
                found[name] = text
        if self.unseen:
            self.unseen -= found.keys()
        says, does = found.get("says"), found.get("does")
        if not ("episode" in found and "speaker" in found):
            if says is None and does is None:
                return None
            lacking = "speaker" if "episode" in found else "episode"
            raise BadLine(f"it has no {lacking}, under the key {self.keys[lacking]!r}")
        if says is None and does is None:
            told = Event(UNKNOWN, UNKNOWN, None, found["speaker"], "say", model=found.get("model"))
            return Item(found["episode"], [told]) if told.model else None
        if does and not does.isdigit():
            self._marks[file].check(does, isinstance(record, SemicolonRow))
        return Item(found["episode"], _events(found, where))


def _events(found: Mapping[str, str], where: str) -> list[Event]:
    """The words come before the deed. A deed in JSON is a whole call."""
    place = (UNKNOWN, UNKNOWN, _round(found["round"]) if "round" in found else None)
    speaker, model, events = found["speaker"], found.get("model"), []
    label = _label(found[LABEL]) if LABEL in found else None
    if says := found.get("says"):
        events.append(Event(*place, speaker, "say", text=says, model=model, at=where, label=label))
        label = None
    if (does := found.get("does")) and does.startswith(("{", "[")):
        events.append(Event(*place, speaker, "call", text=does, model=model, at=where, label=label))
    elif does:
        events.append(Event(*place, speaker, "act", value=does, model=model, at=where, label=label))
    return events
