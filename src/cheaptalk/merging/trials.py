"""Which trials a merged run takes, and under which numbers.

A trial is known by its draws: its seed, condition and number. Two with the same draws have the
same names, seats and adversaries' moves, so they are not two samples, and only the first is taken.
"""

import hashlib
import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from cheaptalk.errors import InputError
from cheaptalk.merging.agreement import check_agreement, same_import
from cheaptalk.merging.facts import join_budgets, join_facts
from cheaptalk.merging.ranks import joined_lineup
from cheaptalk.merging.scans import check_scans, merge_scans
from cheaptalk.names import counted
from cheaptalk.play.draws import Draws
from cheaptalk.store.layout import FILE
from cheaptalk.store.reader import Reader, read_run
from cheaptalk.store.rows import Probe
from cheaptalk.store.writer import Writer, write_run

log = logging.getLogger("cheaptalk")


class _Found(NamedTuple):
    source: Reader
    trial: int
    finished: bool


class _Merger:
    def __init__(self, store: Writer, sources: Sequence[Reader]) -> None:
        self._store, self._sources, self._seed = store, sources, store.seed()
        self._conditions = {source: source.conditions() for source in sources}
        self._imports: list[tuple[Reader, str]] = []
        self.numbers: dict[tuple[Reader, str, int], int] = {}
        """For each trial that was taken, its number in the merged run."""
        self.repeated = Counter[Path]()
        self.unfinished = Counter[Path]()

    def _is_new_import(self, source: Reader, name: str) -> bool:
        known = self._conditions
        if any(same_import(s, known[s][n], source, known[source][name]) for s, n in self._imports):
            self.repeated[source.folder] += len(source.finished(name))
            return False
        self._imports.append((source, name))
        return True

    def _distinct(self, name: str, holders: Sequence[Reader]) -> dict[Draws, _Found]:
        found: dict[Draws, _Found] = {}
        for source in holders:
            finished = set(source.finished(name))
            for trial, draws in source.draws(name).items():
                new = _Found(source, trial, trial in finished)
                if draws not in found or new.finished > found[draws].finished:
                    found[draws] = new
                elif new.finished:
                    self.repeated[source.folder] += 1
        return found

    def _planned(self, source: Reader, name: str) -> int:
        """The trials that keep their numbers: the first run's, and others' of the same seed."""
        planned = self._conditions[source][name].trials
        if source is self._sources[0]:
            return planned
        moved = sum(d != Draws(self._seed, name, t) for t, d in source.draws(name).items())
        return planned - moved if source.seed() == self._seed else 0

    def add(self, name: str) -> None:
        every = [source for source in self._sources if name in self._conditions[source]]
        holders = [source for source in every if source.last_started(name)]
        first = (holders or every)[0]
        condition = self._conditions[first][name]
        if condition.source and not (
            holders := [s for s in holders if self._is_new_import(s, name)]
        ):
            return
        found = self._distinct(name, holders)
        own = {d: t for d, t in found.items() if t.source is self._sources[0] or condition.source}
        taken = {each.trial for each in own.values()}
        for draws, each in found.items():
            if draws == Draws(self._seed, name, each.trial) and each.trial not in taken:
                own[draws] = each
        last = max(
            [*(t.trial for t in own.values()), *(self._planned(s, name) for s in holders), 0]
        )
        for draws, (source, trial, finished) in found.items():
            if draws not in own and not finished:
                self.unfinished[source.folder] += 1
                continue
            last += draws not in own
            number = self.numbers[source, name, trial] = trial if draws in own else last
            self._store.copy_trial(source, name, trial, number, draws)
        if condition.wording:
            self._store.put_wording(first.wording(condition.wording))
        planned = condition.trials if condition.source or not last else last
        self._store.put_condition(replace(condition, trials=planned))

    def probes(self) -> list[Probe]:
        joined: dict[object, Probe] = {}
        for source in self._sources:
            for probe in source.probes():
                held = joined.get(probe.question, replace(probe, places=[]))
                places = [
                    (name, self.numbers[source, name, trial], number, seat)
                    for name, trial, number, seat in probe.places
                    if (source, name, trial) in self.numbers
                ]
                joined[probe.question] = replace(held, places=[*held.places, *places])
        return [probe for probe in joined.values() if probe.places]


def _digest(sources: Sequence[Reader]) -> str:
    """It differs once anything is added to a source."""
    states = [(s.meta(), s.usage(), list(map(s.finished, s.conditions()))) for s in sources]
    return hashlib.sha256(repr(states).encode()).hexdigest()


def _merge_games(store: Writer, sources: Sequence[Reader]) -> None:
    merger = _Merger(store, sources)
    for name in dict.fromkeys(name for source in sources for name in source.conditions()):
        merger.add(name)
    for condition in store.conditions().values():
        store.rescore_leaks(condition)
    store.put_probes(merger.probes())
    store.take_over(list(dict.fromkeys(source for source, _, _ in merger.numbers)))
    _warn_of_trials_left_out(merger)


def _is_merged(store: Reader, digest: str) -> bool:
    """Whether the run is this very merge already. Any other that is not empty is refused."""
    if store.is_empty():
        return False
    if store.meta().get("merged") != digest:
        raise InputError(
            f"{store.folder} already holds a run. A merge makes a new one: give another --out."
        )
    return True


def merge_runs(folders: Sequence[Path], out: Path) -> None:
    """All of it happens or none, and the sources stay as they are."""
    if len(folders) < 2:
        raise InputError("give two or more runs to merge")
    with ExitStack() as stack:
        sources = [stack.enter_context(read_run(folder)) for folder in folders]
        if chats := [source for source in sources if source.has_conversations()]:
            raise InputError(
                f"{chats[0].folder} holds conversations, which cannot be merged. Play more "
                "`trials` into one folder, or use `compare` on two audits."
            )
        check, merge = check_agreement, _merge_games
        if any(source.is_scan() for source in sources):
            check, merge = check_scans, merge_scans
        lineup = joined_lineup(sources)
        check(sources)
        digest = _digest(sources)
        if (out / FILE).exists():
            with read_run(out) as held:  # Opening it to write would migrate a run that is refused.
                if _is_merged(held, digest):
                    return
        with write_run(out) as store, store.transaction():
            if not _is_merged(store, digest):
                join_facts(store, sources)
                merge(store, sources)
                join_budgets(store, sources)
                store.set_meta(merged=digest)
                if lineup:
                    store.set_meta(rank=lineup.model_dump(mode="json"))


def _warn_of_trials_left_out(merger: _Merger) -> None:
    for folder, count in merger.repeated.items():
        log.warning(
            f"Left out {counted(count, 'trial')} of {folder}, with any readings and probes of "
            "them, since the merged run already has the same recording, or a trial with the same "
            "seed, condition and number. To add trials from another machine, give its study "
            "another `seed`."
        )
    for folder, count in merger.unfinished.items():
        log.warning(
            f"Left out {counted(count, 'unfinished trial')} of {folder}. Finish that run, and "
            "merge again."
        )
