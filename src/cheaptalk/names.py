"""Matching the names that people type to the names that exist."""

import difflib
import hashlib
import re
from collections.abc import Iterable, Sequence

from cheaptalk.errors import InputError


def _letters(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def unknown(what: str, name: object, options: Iterable[str]) -> str:
    """Say that `name` is no `what`, and offer the nearest option, or else the first few."""
    known = {_letters(option): option for option in options}
    typed = str(name)[:200]
    begun = [option for option in known if len(typed) > 2 and option.startswith(_letters(typed))]
    if nearest := begun or difflib.get_close_matches(_letters(typed), known, n=1):
        return f"unknown {what} {typed!r}. Did you mean {known[nearest[0]]!r}?"
    listed = ", ".join(list(known.values())[:24]) + (", ..." if len(known) > 24 else "")
    return f"unknown {what} {typed!r}." + (f" Choose from: {listed}" if known else "")


def alike(name: str, options: Iterable[str]) -> str | None:
    """The first option that `choose` could take `name` for."""
    return next((option for option in options if _letters(option) == _letters(name)), None)


def choose(what: str, name: object, options: Iterable[str]) -> str:
    """The option that `name` spells, whatever its case, spaces, hyphens and underscores."""
    options = list(options)
    if isinstance(name, str):
        if name in options:
            return name
        if (option := alike(name, options)) is not None:
            return option
    raise InputError(unknown(what, name, options))


def several(given: str | Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given


def slug(name: str) -> str:
    """`name` as one file name that is safe on every system."""
    safe = re.sub(r"[^\w.+-]+", "-", name).strip("-.") or "run"
    if len(safe.encode()) <= 120:
        return safe
    head = safe.encode()[:110].decode(errors="ignore")
    return f"{head}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`1 trial`, `2,520 trials`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Iterable[str], word: str = "and") -> str:
    *most, last = names
    return f"{', '.join(most)} {word} {last}" if most else last


def some_of(names: Sequence[str], most: int, rest: str = "other") -> str:
    """As `listed`, but with a count in place of the last names, if there are more than `most`."""
    if len(names) > most:
        names = [*names[: most - 1], counted(len(names) - most + 1, rest)]
    return listed(names)


def model_name(model_id: str) -> str:
    """What stays the same whoever serves the model."""
    return re.split("[:/]", model_id)[-1].casefold()
