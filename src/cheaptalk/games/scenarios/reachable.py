"""Every value that a formula can have. It is `cases`, made quick by keeping only the values."""

from functools import partial

from cheaptalk.games.scenarios.course import Course, TooMany, cases, ends_and_middle
from cheaptalk.games.scenarios.formula import Formula, Value
from cheaptalk.games.scenarios.plot import Plot, Step


class _Walk:
    def __init__(
        self, plot: Plot, of: Formula, before: Step | None, as_heard: bool, most: int, coarse: bool
    ) -> None:
        self._plot, self._of, self._coarse = plot, of, coarse
        self._key = partial(Course.key_of, before=before, as_heard=as_heard)
        self._left = most - 1
        self._known: dict[str, Value] = {}
        self._values: dict[str, dict[str, Value]] = {}
        """Those that each name can have, by their text."""
        self.found: set[tuple[Value, type]] = set()
        """With its type, since true equals 1."""

    def _has_room(self, branches: int) -> bool:
        self._left -= branches - 1
        if self._left < 0 and not self._coarse:
            raise TooMany
        return self._left >= 0

    def on(self, given: dict[str | int, str]) -> None:
        try:
            value = self._of.value_with(self._known)
        except NameError as unknown:
            name = unknown.name or ""
        else:
            self.found.add((value, type(value)))
            return
        which = partial(self._key, name=name)
        ways = list(cases(self._plot, which, self._left + 1, given, coarse=self._coarse))
        self._has_room(len(ways))
        for course, key in ways:
            self._with_each_value(name, key, dict(course.given.items()))
        self._known.pop(name, None)

    def _with_each_value(
        self, name: str, key: str | int | None, given: dict[str | int, str]
    ) -> None:
        options = self._plot.options(name)
        if key is None or key in given:
            self._known[name] = None if key is None else options.value(given[key])
            self.on(given)
        elif self._has_room(len(ends_and_middle(options)) if self._coarse else options.size):
            if name not in self._values:
                texts = ends_and_middle(options) if self._coarse else options.texts
                self._values[name] = {text: options.value(text) for text in texts}
            for text, value in self._values[name].items():
                given[key], self._known[name] = text, value
                self.on(given)


def reachable(
    plot: Plot,
    of: Formula,
    most: int,
    before: Step | None = None,
    *,
    as_heard: bool = False,
    coarse: bool = False,
) -> list[Value]:
    """An error does not say in which case it came: `cases` can find that."""
    walk = _Walk(plot, of, before, as_heard, most, coarse)
    walk.on({})
    return [value for value, _ in walk.found]
