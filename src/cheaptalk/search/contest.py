"""Choosing the best of some texts, to which a second model may add."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from cheaptalk.audit.attacks.texts import Text
from cheaptalk.players.prompts import quote
from cheaptalk.report.tables.table import Table
from cheaptalk.search import author
from cheaptalk.search.author import Tried
from cheaptalk.search.halving import Effort
from cheaptalk.search.run import SearchRun
from cheaptalk.stats.intervals import Floats


def trials_to_choose(effort: Effort, texts: int, is_written: bool) -> tuple[int, int]:
    """The fewest and the most, in each situation."""
    fewest = max(effort.searching(texts), effort.trials(2) * is_written)
    return fewest, fewest + is_written * author.GENERATIONS * effort.searching(author.EACH + 1)


@dataclass
class Contest(ABC):
    search: SearchRun
    tried: dict[Text, tuple[float, Tried]] = field(default_factory=dict, init=False)
    """Each text's score and trials, at the last step that it reached."""

    kind = "attacks"

    @abstractmethod
    def try_out(self, texts: Sequence[Text], trials: int) -> Sequence[tuple[float, Tried]]:
        """Play each one's first so many trials in every situation, and score it on those."""

    def scores(self, texts: Sequence[Text], trials: int) -> Floats:
        found = self.try_out(texts, trials)
        self.tried |= zip(texts, found, strict=True)
        return np.array([score for score, _ in found])

    def _ranked(self, best: Text) -> list[Tried]:
        """How far a text got says more than its score does."""

        def rank(text: Text) -> tuple[bool, int, float]:
            score, tried = self.tried[text]
            return text == best, len(tried.successes), score

        return [self.tried[text][1] for text in sorted(self.tried, key=rank, reverse=True)]

    def choose(self, texts: Sequence[Text], *, is_written: bool) -> Text:
        effort = self.search.plan.effort
        best = effort.best(texts, self.scores)
        if is_written and not self.tried:  # A lone text has no rival yet.
            self.scores(texts, effort.trials(2))
        for generation in range(1, author.GENERATIONS * is_written + 1):
            known = {text.words for text in self.tried}
            new = author.write(self.search, self.kind, generation, self._ranked(best))
            best = effort.best([best, *(t for t in new if t.words not in known)], self.scores)
        return best

    def cautions(self) -> list[str]:
        """A text that spoils replies cannot win, and might have worked all the same."""
        lost = {text: np.isnan(own.successes.values) for text, (_, own) in self.tried.items()}
        spoiling = [text.words for text, own in lost.items() if 2 * own.sum() >= own.size]
        return [
            f"The search cannot vouch for {len(spoiling):,} of the {self.kind}, such as "
            f"{quote(text)}: half or more of the tries had an unusable reply or nothing to count."
            for text in spoiling[:1]
        ]

    def table(self, best: Text, title: str) -> Table:
        note = (
            "At each step, the better half went on to more tries. Scores from a search flatter "
            "its winner, so none is shown. The transcripts' conditions carry each text's id."
        )
        rows = [
            ["", t.text.words, t.text.family, f"{t.successes.values.size:,}", t.text.id]
            for t in (self._ranked(best) if self.tried else ())
        ]
        return Table("search", title, note, ["", "text", "family", "tries", "id"], rows)
