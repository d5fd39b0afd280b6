"""The sizes of many like requests, from writing out only a few of them."""

from collections.abc import Callable, Sequence
from dataclasses import fields

import numpy as np
from numpy.typing import NDArray

from cheaptalk.play.view import Round, View

_FEW = 6
_VIEW_FIELDS = [field.name for field in fields(View) if field.name != "history"]
_ROUND_FIELDS = [field.name for field in fields(Round)]


def _shape(view: View) -> tuple[int, ...]:
    """How many messages, outcomes and so on `view` holds. One past round stands for them all."""
    parts = [getattr(view, name) for name in _VIEW_FIELDS]
    parts += [getattr(r, name) for r in (view.now, *view.history[-1:]) for name in _ROUND_FIELDS]
    return (1, *(len(part) if isinstance(part, tuple) else 0 for part in parts))


def _telling(shapes: NDArray[np.float64]) -> list[int]:
    """The rows with the least and the most of anything, and enough others to span them all."""
    rows, rest = {*shapes.argmin(axis=0), *shapes.argmax(axis=0)}, shapes
    while (lengths := np.linalg.norm(rest, axis=1)).max() > 1e-6:
        row = lengths.argmax()
        rows.add(row)
        direction = rest[row] / lengths[row]
        rest = rest - np.outer(rest @ direction, direction)
    return sorted(map(int, rows))


def sizes(
    views: Sequence[View], measure: Callable[[View], Sequence[float]]
) -> list[Sequence[float]]:
    """What `measure` would give for each view of one stage of one round.

    Views of one shape have one size. Between many shapes, each further item adds as much again.
    """
    shapes = [_shape(view) for view in views]
    examples = dict(zip(shapes, views, strict=True))
    distinct = list(examples.values())
    if len(distinct) <= _FEW:
        found = [measure(view) for view in distinct]
    else:
        counts = np.array(list(examples), dtype=float)
        rows = _telling(counts)
        measured = [measure(distinct[row]) for row in rows]
        found = (counts @ np.linalg.lstsq(counts[rows], measured, rcond=1e-9)[0]).tolist()
    by_shape = dict(zip(examples, found, strict=True))
    return [by_shape[shape] for shape in shapes]
