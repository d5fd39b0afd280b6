"""A scenario as it is written, which knows the line of each of its parts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from cheaptalk.errors import InputError
from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.names import choose
from cheaptalk.study.document import Document
from cheaptalk.study.misreads import KeyPath
from cheaptalk.study.schema import S, validate


@dataclass(frozen=True)
class Written:
    document: Document
    place: KeyPath

    @contextmanager
    def at(self, *inside: str | int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self.document.error((*self.place, *inside), error) from error

    def read(self, schema: type[S], data: object, *inside: str | int) -> S:
        return validate(schema, data, self.document, within=(*self.place, *inside))


def seats_named(plot: Plot, names: Sequence[str]) -> tuple[str, ...]:
    """In their order. A name is that of a role or of one of its seats, or is `all`."""
    known = plot.seats_of | {"all": plot.roles}
    found = {seat for name in names for seat in known[choose("role", name, known)]}
    return tuple(seat for seat in plot.roles if seat in found)
