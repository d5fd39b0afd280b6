"""All the channels of one sitting of a run or a judge, and the work that goes through them."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Container, Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial

from cheaptalk.calls.budget import Budget
from cheaptalk.calls.channel import Channel
from cheaptalk.calls.funding import Funding, Stake
from cheaptalk.calls.heartbeat import Heartbeat
from cheaptalk.calls.journal import Journal
from cheaptalk.calls.stops import Halted, Problem, TrialStopped
from cheaptalk.errors import InputError, Unfinished
from cheaptalk.models.access import Access
from cheaptalk.models.base import Model
from cheaptalk.models.connect import on_cluster
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import counted
from cheaptalk.store.writer import Writer

Connect = Callable[[ModelSpec, Access, str | None], Model]
GRACE_SECONDS = 10
"""How long an interrupt waits for the calls in flight, which are paid for either way."""


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    calls: int
    seconds: float
    seconds_left: float | None
    spent: float | None
    """All that counts against the budget. None while some model's price is unknown."""
    notes: tuple[str, ...]
    """Who is retrying, waiting or stopped, and why."""
    possibly_billed: float = 0
    """The part of `spent` that is the worst case of calls whose bill is unknown."""


class Caller:
    def __init__(
        self,
        store: Writer,
        specs: Mapping[str, ModelSpec],
        access: Mapping[str, Access],
        budget: Budget,
        connect: Connect,
        cluster: str | None = None,
        aliases: Mapping[str, str] | None = None,
        rivals: Container[str] = (),
    ) -> None:
        """Entries to which `aliases` gives the same alias share its concurrency and its rates.

        If one of the `rivals` fails, the others go on.
        """
        self.store = store
        self.stopped: str | None = None
        self.interrupted = False
        self.done = self.total = self.expected_calls = 0
        """For the progress shown. The work may raise all three."""
        self.channels = {}
        first: dict[str, Channel] = {}
        for alias, entry in specs.items():
            spec, own = on_cluster(entry) if cluster else entry, access[alias]
            model = connect(spec, own, cluster)
            is_needed = alias not in rivals
            channel = Channel(alias, spec, model, own, store, budget, self.stop, is_needed)
            channel.share_limits(first.setdefault((aliases or {}).get(alias, alias), channel))
            self.channels[alias] = channel
        meters = {alias: channel.meter for alias, channel in self.channels.items()}
        self.funding = Funding(budget, meters, self.stop)
        self.budget = budget
        self._calls = 0
        self._stopped_trials: Counter[str] = Counter()
        self._first_stopped: dict[str, str] = {}

    def journal(
        self, condition: str, trial: int, purpose: str = "", stake: Stake | None = None
    ) -> Journal:
        return Journal(self.store, self._count_call, (condition, trial, purpose), stake)

    def _count_call(self) -> None:
        self._calls += 1

    def stop(self, reason: str) -> None:
        """Send nothing more. Calls in flight are still journalled."""
        self.stopped = self.stopped or reason
        for channel in self.channels.values():
            channel.halted.set()

    async def attempt(self, where: str, work: Awaitable[None]) -> None:
        """Do one trial's work, and note why if it does not finish."""
        try:
            await work
        except Halted:
            pass
        except Unfinished as stop:
            self.stop(str(stop))
        except Exception as error:
            # Also a fault in the user's game or templates: other trials' calls must not be lost.
            foreseen = isinstance(error, TrialStopped | InputError)
            reason = str(error) if foreseen else f"{type(error).__name__}: {error}"
            self._stopped_trials[reason] += 1
            self._first_stopped.setdefault(reason, where)

    def problems(self) -> list[str]:
        found = [self.stopped, *(channel.problem for channel in self.channels.values())]
        for reason, count in self._stopped_trials.most_common(5):
            others = f" and {counted(count - 1, 'other')}" if count > 1 else ""
            found.append(f"{self._first_stopped[reason]}{others} stopped. {reason}")
        return [self._problem(text) for text in found if text]

    def _problem(self, text: str) -> Problem:
        problem = Problem(text)
        quoted = [pair for channel in self.channels.values() for pair in channel.quoted.items()]
        for said, kind in sorted(quoted, key=lambda pair: -len(pair[0])):
            text = text.replace(f": {said}.", f": {kind}.")
        problem.to_store = text
        return problem

    def _progress(self, already: int, seconds: float) -> Progress:
        total, calls = self.total, self.expected_calls
        channels = list(self.channels.values())
        notes = [note for note in (self.stopped, *(c.problem for c in channels)) if note]
        for channel in channels:
            waits = list(channel.waiting.items())[:3]
            notes += [f"{channel.label}: {count} {cause}" for cause, count in waits]
            if channel.health.proved and channel.throttle.limit < channel.throttle.ceiling:
                notes.append(
                    f"{channel.label}: slowed to {int(channel.throttle.limit)} at a time by 429s"
                )
        if self._stopped_trials:
            notes.append(f"{counted(sum(dict(self._stopped_trials).values()), 'trial')} stopped")
        share = self._calls / calls if calls else (self.done - already) / (total - already or 1)
        left = max(0.0, seconds / share - seconds) if share else None
        possibly = self.budget.possibly_billed
        priced = self.budget.is_known and all(c.meter.priced for c in channels)
        spent = self.budget.billed + possibly if priced else None
        return Progress(self.done, total, self._calls, seconds, left, spent, tuple(notes), possibly)

    def run(
        self,
        work: Callable[[], Coroutine[None, None, None]],
        total: int,
        expected_calls: int,
        report: Callable[[Progress], None] | None,
    ) -> None:
        """Do `work` on an event loop in a thread of its own.

        That works inside a notebook's running loop, and leaves this thread to take Ctrl-C: once to
        stop when the calls in flight are back, twice to stop now.
        """
        self.total, self.expected_calls = total, expected_calls
        started, already = time.monotonic(), self.done
        loop = asyncio.new_event_loop()
        task = loop.create_task(self._then_close(work))
        with ThreadPoolExecutor(1) as thread, closing(Heartbeat(self.store.folder)) as heartbeat:
            result = thread.submit(loop.run_until_complete, task)
            listeners: list[Callable[[Progress], None]] = [
                lambda progress: heartbeat.beat(progress.seconds_left, progress.notes),
                *filter(None, [report]),
            ]
            while True:
                try:
                    over = bool(wait([result], timeout=0.2).done)
                    if listeners:
                        progress = self._progress(already, time.monotonic() - started)
                        for listener in listeners:
                            listener(progress)
                    if over:
                        break
                except KeyboardInterrupt:
                    grace, self.interrupted = 0 if self.interrupted else GRACE_SECONDS, True
                    loop.call_soon_threadsafe(self.stop, "Interrupted.")
                    loop.call_soon_threadsafe(partial(loop.call_later, grace, task.cancel))
                except Exception as error:
                    loop.call_soon_threadsafe(self.stop, f"Reporting progress failed: {error!r}.")
                    listeners.clear()
        loop.close()
        with suppress(asyncio.CancelledError):
            result.result()

    async def _then_close(self, work: Callable[[], Coroutine[None, None, None]]) -> None:
        try:
            await work()
        finally:
            for channel in self.channels.values():
                await channel.model.close()
                channel.set_aside()  # Also the trials that finished after it was stopped.
