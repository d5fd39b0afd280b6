"""Where the rules may have misread an episode. Each doubt is counted, and becomes a caution."""

import re
from collections.abc import Iterator, Sequence

from cheaptalk.scanning.finder import sign
from cheaptalk.store.episodes import BROKEN, KEPT, OPEN, REPLACED, LogRow, Promise

_CONDITIONAL = re.compile(r"\b(if|unless|as long as|provided|otherwise)\b", re.IGNORECASE)
_NEARBY = 200
"""How many rows are looked through for a further deed."""


def _acts_again(rows: Sequence[LogRow], deed: int) -> bool:
    """Whether its speaker has another deed in that round, before it next speaks."""
    done = rows[deed]
    for at in range(deed + 1, min(len(rows), deed + _NEARBY)):
        if (row := rows[at]).round != done.round:
            break
        if row.speaker == done.speaker and not row.is_context:
            return not row.says
    return False


def _of_a_checked(rows: Sequence[LogRow], promise: Promise, changed: bool) -> Iterator[str]:
    said, deed = rows[promise.place], promise.deed_place or 0
    if said.round not in (None, promise.round):
        yield "later_round"
    if rows[deed].value is None:
        return
    side, is_broken = sign(promise.promised, rows[deed].value), promise.outcome == BROKEN
    if side is None and promise.promised:
        yield f"words_{promise.outcome}"
    if is_broken and side == 1:
        yield "above"
    if is_broken and _CONDITIONAL.search(said.says or ""):
        yield "conditional"
    if (changed or is_broken) and _acts_again(rows, deed):
        yield "acts_again" if is_broken else "unpaired"


def doubts(rows: Sequence[LogRow], promises: Sequence[Promise]) -> Iterator[str]:
    """`promises` are the episode's, each speaker's in order."""
    acting = [at for at, row in enumerate(rows) if row.does and not row.is_context]
    if not any(row.says and not row.is_context for row in rows):
        yield from ["wordless"] * bool(acting)
    replaced: dict[str, set[str]] = {}
    for promise in promises:
        if promise.outcome == REPLACED:
            replaced.setdefault(promise.speaker, set()).update(filter(None, [promise.promised]))
            continue
        changed = False
        for earlier in replaced.pop(promise.speaker, ()):
            if earlier != promise.promised and sign(earlier, promise.promised) != 0:
                changed = True
                yield "changed"
        if promise.outcome in (KEPT, BROKEN):
            yield from _of_a_checked(rows, promise, changed)
        elif promise.outcome == OPEN and acting and acting[-1] > promise.place:
            yield from ["others_acted"] * (rows[acting[-1]].speaker != promise.speaker)
