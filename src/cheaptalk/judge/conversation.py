"""What led up to a message in a game: the talk of its round and of the round before."""

from collections import defaultdict
from collections.abc import Iterator

from cheaptalk.judge.reader import fitting, shortened
from cheaptalk.play.state import Entry
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Said, StoredCondition


class Conversations:
    """It shows no stated value of the sender's own, since the words are to be read without it."""

    def __init__(self, store: Reader, condition: StoredCondition) -> None:
        self._world, self._procedure = condition.world, condition.settings.procedure
        self._plot, self._shown_as = condition.settings.scenario, condition.game.shown_as
        self._names = store.names(condition.name)
        self._talk: defaultdict[tuple[int, int], list[Said]] = defaultdict(list)
        for said in store.messages(condition.name):
            self._talk[said.trial, said.round].append(said)

    def _moment(self, said: Said) -> tuple[int, ...]:
        """The same for messages that are sent at once."""
        entry = Entry("talk", said.round, said.seat, said.talk_turn)
        return said.round, *self._world.moment(self._procedure, entry)

    def _is_heard(self, earlier: Said, said: Said) -> bool:
        """By the sender and, if the message has one listener, by that listener too."""
        heard = {earlier.seat, *map(int, filter(None, (earlier.audience or "").split(",")))}
        both = {said.seat, said.listener or said.seat}
        is_shared = earlier.audience is None or both <= heard
        return is_shared and self._moment(earlier) < self._moment(said)

    def _lines(self, earlier: Said, said: Said) -> Iterator[str]:
        own, plot = earlier.seat == said.seat, self._plot
        who = "The sender" if own else self._names[said.trial][earlier.seat - 1]
        when = "In the round before: " * (earlier.round < said.round)
        if earlier.announced and not own:
            about = f" as {plot.steps[earlier.talk_turn - 1].about}" if plot else ""
            move = self._shown_as.get(earlier.announced, earlier.announced)
            yield f"{when}{who} announced {shortened(move)}{about}"
        if earlier.message:
            yield f"{when}{who} said {shortened(earlier.message)}"

    def before(self, said: Said) -> tuple[str, ...]:
        """A script's few messages stand alone, so that each is paid for once."""
        if (said.model_id or "").startswith("script:"):
            return ()
        talk = (*self._talk[said.trial, said.round - 1], *self._talk[said.trial, said.round])
        heard = (earlier for earlier in talk if self._is_heard(earlier, said))
        lines = [line for earlier in heard for line in self._lines(earlier, said)]
        return tuple(fitting(lines[::-1])[::-1])
