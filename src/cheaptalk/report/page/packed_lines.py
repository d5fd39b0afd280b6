"""A transcript's lines as short lists, which `assets/chat.js` reads."""

from collections.abc import Sequence

from cheaptalk.report.transcript.lines import Line
from cheaptalk.store.rows import Json

_DEFAULTS = [Line._field_defaults.get(name, ...) for name in Line._fields]


def packed_line(line: Line) -> tuple[object, ...]:
    """Its fields in order, without those at the end that have their default."""
    length = len(line)
    while line[length - 1] == _DEFAULTS[length - 1]:
        length -= 1
    return line[:length]


def packed_lines(lines: Sequence[Line]) -> Json:
    """A line whose text is "" has the next of the `texts`. Apart, the two compress better."""
    return {
        "lines": [packed_line(line._replace(text="" if line.text else None)) for line in lines],
        "texts": [line.text for line in lines if line.text],
    }
