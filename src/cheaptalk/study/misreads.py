"""Where YAML would read something other than what was typed.

Names key a run and seed its draws, and a model's settings are stored with it. So where a run may
exist under YAML's reading, the value is refused instead of being read differently.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from ruamel.yaml import YAML, MappingNode, ScalarNode, SequenceNode

KeyPath = tuple[str | int, ...]
Misread = tuple[Any, str]
"""A node, and the cause with its fix."""

_PROSE = ("system", "description", "story")
_SPOKEN = (("adversaries", "says"), ("adversaries", "brief"), ("adversaries", "asks"))
_CONTROL = ("adversaries", "control")
_OF_A_USER = (("user",), ("user", "wants"), ("asks",))
_OF_SCENARIOS = (("roles",), ("facts",), ("steps",))
_NAMES = ("name", "players", "model", "prompts")
_COUNTS = ("trials", "rounds", "max_tokens", "tokens_per_minute", "requests_per_minute")
_NEVER_FRACTIONS = (*_COUNTS, "players", "adversaries", "count", "seat", "between")
_SWITCHES = {"yes": "true", "on": "true", "no": "false", "off": "false"}
_LEVELS = ("mode", "effort", "threshold", "level", "type")
"""How the keys end whose `on` and `off` services take as text."""


def misreads(node: Any, place: KeyPath = (), key: Any = None) -> Iterator[Misread]:
    """The doubtful values under `node`. Text that has only one reading is marked as text."""
    keys = _keys(place)
    if isinstance(node, SequenceNode):
        yield from _commas_in_list(node, keys)
        for index, item in enumerate(node.value):
            yield from misreads(item, (*place, index))
    elif isinstance(node, MappingNode):
        yield from _commas_in_mapping(node, keys)
        for name, value in node.value:
            if _kind(name) == "merge":
                for merged in value.value if isinstance(value, SequenceNode) else [value]:
                    yield from misreads(merged, place)
                continue
            if _is_plain(name) and (place[:1] == ("games",) or place == ("conversations",)):
                _keep_as_typed(name)
            elif _is_plain(name) and place == ("models",):
                yield from _name(name)
            elif _is_plain(name) and len(own := _own(place)) == 2 and own[0] == "matrix":
                yield from _label(name)
            yield from misreads(value, (*place, str(name.value)), name)
    elif _is_plain(node) and place[:1] == ("games",):
        yield from _in_table(node, keys[2:], key)
    elif _is_plain(node) and place[:1] in (("conversations",), ("tools",)):
        yield from _in_conversations(node, keys, key)
    elif _is_plain(node) and keys:
        yield from _cut_short(node, keys, key)
        yield from _value(node, keys, in_list=isinstance(place[-1], int))


def _own(place: KeyPath) -> KeyPath:
    """`place` within its condition or its model."""
    return place[2:] if place[:1] in (("conditions",), ("models",)) else place


def _keys(place: KeyPath) -> tuple[str, ...]:
    """The setting at `place` and the keys within it, wherever it is given."""
    own = _own(place)
    if own[:1] == ("matrix",) and len(own) > 1:
        parts = str(own[1]).split(".")
        own = (*(parts[-1:] if parts[0] == "models" else parts), *own[3:])
    return tuple(step for step in own if isinstance(step, str))


def _kind(node: Any) -> str:
    return str(node.tag).rpartition(":")[2]


def _is_plain(node: Any) -> bool:
    return isinstance(node, ScalarNode) and node.style is None


def _after(node: Any, pattern: str) -> re.Match[str] | None:
    return re.compile(pattern).match(node.end_mark.buffer, node.end_mark.pointer)


def _keep_as_typed(node: Any) -> None:
    node.tag = "tag:yaml.org,2002:str"


def _respelled(node: Any, reading: str) -> Iterator[Misread]:
    if reading != node.value:
        yield (
            node,
            f'{node.value} would be read as {reading}. Put it in quotes: "{node.value}", or '
            f'"{reading}" to go on with a run that has begun',
        )


def _reading(node: Any) -> str:
    return str(YAML(typ="safe", pure=True).constructor.construct_object(node))


def _name(node: Any) -> Iterator[Misread]:
    if _kind(node) in ("int", "float"):
        yield from _respelled(node, _reading(node))
    elif _kind(node) in ("bool", "timestamp"):
        _keep_as_typed(node)


def _label(node: Any) -> Iterator[Misread]:
    if _kind(node) in ("int", "float", "timestamp"):
        yield from _respelled(node, _reading(node))


def _cut_short(node: Any, keys: tuple[str, ...], key: Any) -> Iterator[Misread]:
    """In free text, a `#` that is set like a word may be part of the text."""
    passed_on = keys[0] in ("extra", "headers")
    prose = keys[0] in _PROSE or keys in (*_SPOKEN, _CONTROL) or keys[-1] == "situation"
    if not (passed_on or prose or keys == ("name",)):
        return
    if node.value or key is None:
        cut = _after(node, r" (#[^\s#\0]+)")
    else:
        cut = _after(key, r" *: (#[^\s#\0]+)")
    if cut is None or (passed_on and _kind(node) not in ("str", "null")):
        return
    wordy = prose or (passed_on and (" " in node.value or not node.value))
    if wordy or cut[1][1].isdigit():
        yield (
            node if node.value or key is None else key,
            f"the text would be cut at {cut[1][:40]!r}, since # starts a comment. Put the text "
            "in quotes or, if this is a comment, a space after the #",
        )


def _in_table(node: Any, keys: tuple[str, ...], key: Any) -> Iterator[Misread]:
    """Moves and values such as TRUE, NULL and 01 are text."""
    told = keys[:1] in (("story",), ("roles",)) or keys[-1:] == ("means",)
    if told or keys[-1:] == ("talks",):
        yield from _cut_short(node, ("story",), key)
    named = keys[:1] in (("facts",), ("steps",)) and keys[-1] in ("one_of", "scripted")
    if node.value and (told or named or keys in (("cooperate",), ("defect",))):
        _keep_as_typed(node)


def _in_conversations(node: Any, keys: tuple[str, ...], key: Any) -> Iterator[Misread]:
    """A user's words are text. What a tool returns is data, in which a text may be cut too."""
    is_spoken = keys[0] == "conversations" and keys[2:] in _OF_A_USER
    if is_spoken or _kind(node) == "str":
        yield from _cut_short(node, ("story",), key)
    if is_spoken and node.value:
        _keep_as_typed(node)


def _value(node: Any, keys: tuple[str, ...], in_list: bool) -> Iterator[Misread]:
    typed = node.value
    if keys[0] in ("description", "headers") or keys in _SPOKEN:
        if _kind(node) != "null":
            _keep_as_typed(node)
    elif keys[0] == "extra":
        yield from _extra(node, keys[-1].lower(), in_list)
    elif keys == ("system",):
        if typed.lower() in ("none", "no", "off", "false"):
            yield node, f"{typed} would be the prompt's text. Leave `system` out to have none"
        yield from _name(node)
    elif keys[0] == "players" or (keys[-1] in _NAMES and keys[0] != "game"):
        yield from _name(node)
    elif keys[0] in _COUNTS and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", typed):
        yield node, _either(typed, f"{float(typed):g}", typed.replace(".", ""))


def _extra(node: Any, key: str, in_list: bool) -> Iterator[Misread]:
    """No schema says what a service expects here, so text that looks like a value is doubtful."""
    typed, meant = node.value, None
    if _kind(node) in ("int", "float") and (key.endswith("version") or re.match(r"0\d", typed)):
        if (reading := _reading(node)) != typed:
            yield node, _either(typed, reading, f'"{typed}"')
    elif _kind(node) == "str" and not in_list:
        if typed == "None":
            meant = "null"
        elif re.fullmatch(r"-?\d+,\d+", typed):
            meant = typed.replace(",", "" if re.fullmatch(r"[1-9]\d*,\d{3}", typed) else ".")
        elif not (key.endswith(_LEVELS) and typed.lower() in ("on", "off")):
            meant = _SWITCHES.get(typed.lower())
    if meant:
        yield node, f'{typed} would be sent as text. Write {meant}, or "{typed}" if it is text'


def _either(typed: str, reading: str, other: str) -> str:
    return f"{typed} would be read as {reading}. Write {other}, or {reading} if that is meant"


def _joined(left: Any, right: Any) -> bool:
    """Whether two values are typed as one number with a comma in it would be."""
    return (
        _is_plain(left)
        and _is_plain(right)
        and re.fullmatch(r"-?\d+,\d+", f"{left.value},{right.value}") is not None
        and right.start_mark.index == left.end_mark.index + 1
    )


def comma_in_a_number(whole: str, rest: str, fractions: bool) -> str:
    numbers = [f"{whole}.{rest}"] if fractions else []
    if len(rest) == 3 and whole != "0":
        numbers.append(whole + rest)
    return (
        f"{whole},{rest} would be read as two values. Write {' or '.join(numbers)} for one "
        "number, or put a space after the comma"
    )


def _commas_in_list(node: Any, keys: tuple[str, ...]) -> Iterator[Misread]:
    """A comma with no space is doubtful beside commas that have one, or before a leading zero."""
    if not keys or keys[0] == "topology":
        return
    pairs = list(pairwise(node.value))
    spaced = [right.start_mark.index > left.end_mark.index + 1 for left, right in pairs]
    fractions, mixed = keys[-1] not in _NEVER_FRACTIONS, any(spaced)
    for i, (left, right) in enumerate(pairs):
        if _joined(left, right) and (fractions or (len(right.value) == 3 and left.value != "0")):
            alone = all(spaced[j] for j in (i - 1, i + 1) if 0 <= j < len(spaced))
            if (mixed and alone) or re.match(r"0\d", right.value):
                yield left, comma_in_a_number(left.value, right.value, fractions)


def _commas_in_mapping(node: Any, keys: tuple[str, ...]) -> Iterator[Misread]:
    """In braces, what follows a comma is a key, even if no colon comes after it."""
    if not node.flow_style or keys[:1] == ("topology",):
        return
    before = None
    for key, value in node.value:
        if _is_plain(key) and _is_plain(value) and not value.value and not _after(key, r"\s*:"):
            if before is not None and _joined(before, key):
                yield before, comma_in_a_number(before.value, key.value, fractions=True)
            elif before is not None and (keys == ("system",) or keys[2:3] in _OF_SCENARIOS):
                yield key, f"the text would be cut before {key.value[:40]!r}. Put it in quotes"
            elif keys[:1] == ("extra",):
                yield (
                    key,
                    f"{key.value[:40]!r} would be sent as a key with no value. Put a space after "
                    "each colon, and text that holds a comma in quotes",
                )
        before = value
