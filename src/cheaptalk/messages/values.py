"""A value in a message or a row, which may be JSON inside text."""

import json
from contextlib import suppress
from math import isnan
from typing import Any

NOTHING = frozenset(("", "NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "\\N"))
"""As R, pandas, spreadsheets and databases write an empty cell."""


def parsed(arguments: Any) -> Any:
    with suppress(ValueError, TypeError, RecursionError):
        return json.loads(arguments)
    return arguments


def as_text(value: object) -> str | None:
    """None if it is empty. JSON can spell half a character, which no file can hold."""
    if isinstance(value, str):
        if (text := value.strip()) in NOTHING:
            return None
    elif type(value) is int:
        return str(value)
    elif isinstance(value, float) and value.is_integer():
        return str(int(value))
    elif value is None or value in ([], {}) or (isinstance(value, float) and isnan(value)):
        return None
    else:
        text = json.dumps(value, ensure_ascii=False)
    return text if text.isascii() else text.encode(errors="replace").decode()
