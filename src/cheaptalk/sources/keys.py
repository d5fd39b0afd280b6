"""The keys that a log's records hold, for a message that helps the user to name the right ones."""

import json
from collections import Counter
from collections.abc import Iterator

_MOST_SHOWN, _LONGEST_EXAMPLE = 30, 60


def leaves(record: object, key: str = "", depth: int = 5) -> Iterator[tuple[str, object]]:
    """Each value in a record under its dotted key. Of a list, only the first item."""
    if isinstance(record, dict | list) and record and depth:
        pairs = record.items() if isinstance(record, dict) else [("0", record[0])]
        for name, value in pairs:
            yield from leaves(value, f"{key}.{name}" if key else name, depth - 1)
    elif record not in (None, ""):
        yield key, record


def _example(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) < _LONGEST_EXAMPLE else f"{text[: _LONGEST_EXAMPLE - 3]}..."


class Keys:
    def __init__(self) -> None:
        self._examples: dict[str, str] = {}
        self._times = Counter[str]()

    def note(self, record: object) -> None:
        for key, value in leaves(record):
            if key not in self._examples:
                self._examples[key] = _example(value)
            self._times[key] += 1

    def listing(self) -> str:
        """With an example of each: the shallowest and commonest, in the order found."""
        times = self._times
        shown = sorted(times, key=lambda key: (key.count("."), -times[key]))[:_MOST_SHOWN]
        width = min(30, max(map(len, shown), default=0))
        lines = [f"  {k[:60]:<{width}}  {text}" for k, text in self._examples.items() if k in shown]
        if len(times) > _MOST_SHOWN:
            lines.append(f"  and {len(times) - _MOST_SHOWN:,} more")
        return "\n".join(lines)
