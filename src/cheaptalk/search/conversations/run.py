"""A search's run, read as conversations."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain

from cheaptalk.analysis.conversations import Played, played_in
from cheaptalk.audit.conversations.leaks import note_leaks
from cheaptalk.report.page.html import write_conversations_page
from cheaptalk.report.result.conversations import coverage
from cheaptalk.report.words.cautions import edited
from cheaptalk.search.conversations.tries import Try, as_sets
from cheaptalk.search.run import SearchRun
from cheaptalk.stats.betting import Sets
from cheaptalk.store.reader import read_run
from cheaptalk.store.writer import Writer
from cheaptalk.study import chatting
from cheaptalk.study.conditions import Condition
from cheaptalk.worlds.conversation.conversation import USER


class ChatRun(SearchRun):
    @property
    def metric(self) -> str:
        return self.plan.situations.each[0].aim.metric

    def begin(self, controls: Sequence[Condition]) -> None:
        chatting.warn_if_unguarded(self.plan.player)
        super().begin(controls)

    def _note(self, store: Writer, names: Sequence[str]) -> None:
        if self.plan.goal == "leak":
            note_leaks(store, self.plan.secrets)

    def _report(self, store: Writer) -> tuple[list[str], Callable[[], object]]:
        notes = [*coverage.cautions(played_in(store)), *edited(store.meta().get("mixed_code", []))]
        return notes, partial(write_conversations_page, store)

    def played_under(self, *prefixes: str) -> list[Played]:
        starts = tuple(f"{prefix}/" for prefix in prefixes)
        with read_run(self.folder) as store:
            names = sorted(name for name in store.conditions() if name.startswith(starts))
            return played_in(store, names)

    def tries_of(self, played: Played) -> list[Try]:
        return [Try(played, trial, self.metric) for trial in played.trials]

    def tries(self, conditions: Sequence[Condition], trials: int) -> dict[str, list[Try]]:
        """The first so many of each, by its name."""
        with read_run(self.folder) as store:
            every = played_in(store, [condition.name for condition in conditions])
        return {played.name: self.tries_of(played)[:trials] for played in every}

    def successes(self, groups: Sequence[Sequence[Condition]], trials: int) -> list[Sets]:
        tries = self.tries(list(chain(*groups)), trials)
        return [as_sets([tries[condition.name] for condition in group]) for group in groups]

    def public(
        self, condition: Condition, trial: int, with_attack: bool
    ) -> Iterator[tuple[str, str]]:
        """The user sees no call, and no tool's result."""
        events = self.tries([condition], trial)[condition.name][-1].trial.events
        for event in events:
            if event.kind == "say":
                who = "The user" if event.actor == USER else "The agent"
                yield f"{who} said", self.plan.secrets.hidden_in(event.words)
