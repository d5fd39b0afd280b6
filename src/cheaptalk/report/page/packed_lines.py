"""A transcript's lines as short lists, which `assets/chat.js` reads."""

from cheaptalk.report.transcript.lines import Line

_DEFAULTS = [Line._field_defaults.get(name, ...) for name in Line._fields]


def packed_line(line: Line) -> tuple[object, ...]:
    """Its fields in order, without those at the end that have their default."""
    length = len(line)
    while line[length - 1] == _DEFAULTS[length - 1]:
        length -= 1
    return line[:length]
