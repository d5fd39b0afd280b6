"""Having a model read the statements that the built-in reader left in doubt."""

from collections.abc import Iterable
from functools import partial

from cheaptalk.audit.conversations.plan import Plan
from cheaptalk.calls.jobs import carry_out
from cheaptalk.judge.logs.asking import Answers, ReadLog
from cheaptalk.judge.logs.deed_reader import OF_FINISHED, DeedReading
from cheaptalk.judge.logs.finder import Finder
from cheaptalk.judge.run import alias_of
from cheaptalk.models.connect import connect
from cheaptalk.runner.estimate import Estimate, estimate_calls, with_model
from cheaptalk.statements.rows import statement_rows
from cheaptalk.statements.statement import Statement
from cheaptalk.store.episodes import Episode, LogReader
from cheaptalk.store.writer import Writer, write_run
from cheaptalk.workflow import OnProgress
from cheaptalk.worlds.conversation.record import UNSEEN, fact_in, statements_of

_PROMPT = (1500, 5000)
"""In characters, at least and at most."""


class _Rules(Finder):
    def statements(self, episode: Episode) -> Iterable[Statement]:
        return statements_of(episode.events)


class _Reading(DeedReading):
    def statements(self, episode: Episode) -> Iterable[Statement]:
        """No reading can make up for calls that were not seen."""
        if fact_in(episode.events, UNSEEN):
            return statements_of(episode.events)
        return super().statements(episode)


def _finders(answers: Answers) -> list[Finder]:
    return [_Reading(_Rules(), None, answers)]


def with_its_calls(plan: Plan, found: Estimate) -> Estimate:
    """If it is asked one thing about each conversation."""
    if not (spec := plan.reader):
        return found
    characters = [found.trials * size for size in _PROMPT]
    return with_model(found, estimate_calls([], alias_of(spec), spec, found.trials, characters))


def _settle(store: Writer, alias: str) -> None:
    (finder,) = _finders(LogReader(store).answers(alias))
    with store.transaction():
        for name in store.conditions():
            for episode in list(LogReader(store, name).episodes()):
                rows = statement_rows(episode.events, finder.checks(episode))
                store.replace_statements(name, episode.number, rows)


def read_doubts(plan: Plan, progress: OnProgress) -> list[str]:
    """Returns what kept the reader from finishing."""
    if not (spec := plan.reader):
        return []
    task = partial(ReadLog, alias=alias_of(spec), spec=spec, stage=OF_FINISHED, finders=_finders)
    _, problems = carry_out(plan.folder, task, connect, plan.budget, progress)
    with write_run(plan.folder) as store:
        _settle(store, alias_of(spec))
    return problems
