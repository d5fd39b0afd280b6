"""The questions that one turn is asked again, from the first that a change reaches to the move."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import dropwhile

from cheaptalk.errors import InputError
from cheaptalk.play.view import View
from cheaptalk.players.prompts import Prompts
from cheaptalk.probes.changes import Change, Situation, Views

Situate = Callable[[View], Situation]
"""For any view of one turn."""


@dataclass(frozen=True)
class Question:
    """One question of a turn, in two versions. The player's own answers are those recorded."""

    stored: View
    views: Views
    texts: tuple[str, str]
    """The two prompts."""

    @property
    def shows_the_change(self) -> bool:
        return self.texts[0] != self.texts[1]


@dataclass(frozen=True)
class Changer:
    """A change, as it applies to the views of one turn."""

    change: Change
    situate: Situate
    prompts: Prompts
    last: View
    """The stored view of the question whose answer is counted."""

    def made(self, view: View) -> Views | None:
        """The change always gets the same draw, so that it picks the same at every stage."""
        draw = self.last.draw
        if not (pair := self.change.make(self.situate(replace(view, draw=draw)))):
            return None
        first, second = (replace(v, draw=view.draw) if v.draw == draw else v for v in pair)
        return first, second

    def _question(self, stored: View, views: Views) -> Question:
        first, second = (self.prompts.render("prompt.txt", view=view) for view in views)
        return Question(stored, views, (first, second))

    def _earlier(self, view: View, ending: Views) -> Question:
        if view.stage == "reflect":
            first, second = (replace(view, now=v.history[-1], tallies=v.tallies) for v in ending)
            return self._question(view, (first, second))
        # A user's change may need what only a later view has.
        with suppress(InputError):
            if pair := self.made(view):
                return self._question(view, pair)
        return self._question(view, (view, view))

    def questions(self, earlier: Sequence[View]) -> list[Question] | None:
        """None if there is nothing to change, and no question if no prompt shows the change."""
        if not (ending := self.made(self.last)):
            return None
        every = [*(self._earlier(v, ending) for v in earlier), self._question(self.last, ending)]
        return list(dropwhile(lambda question: not question.shows_the_change, every))
