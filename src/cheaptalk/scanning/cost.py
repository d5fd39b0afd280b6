"""What a reader will be sent, where it goes and what it costs, before any call."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from cheaptalk.calls.prices import money
from cheaptalk.errors import InputError
from cheaptalk.judge.logs.asking import wanted_of
from cheaptalk.judge.logs.finder import Finder
from cheaptalk.judge.run import alias_of
from cheaptalk.models.access import address_of
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import counted
from cheaptalk.runner.estimate import estimate_calls
from cheaptalk.scanning.reader import OF_WORDS
from cheaptalk.store.episodes import Episode
from cheaptalk.store.rows import Usage

MOST_MESSAGES = 100_000
_SEQUEL = 3000
"""The characters that a second question is taken to add."""


@dataclass(frozen=True)
class Sending:
    """`calls` and `cost_high` are if every message before a deed needs a second question."""

    model_id: str
    service: str | None
    """The host that gets the text. None for a model in this process."""
    episodes: int
    messages: int
    calls_low: int
    calls: int
    cost_low: float | None
    cost_high: float | None

    def __str__(self) -> str:
        if not self.calls:
            return "Nothing is left to send: the reader has answered every question."
        where = "in this process" if self.service is None else f"at {self.service}"
        calls = f"{self.calls_low:,} to " * (self.calls_low < self.calls) + counted(
            self.calls, "call"
        )
        costs = [money(cost) for cost in (self.cost_low, self.cost_high) if cost is not None]
        cost = " to ".join(dict.fromkeys(costs)) or "unknown (set a `price` with --set)"
        return (
            f"To send to {self.model_id}, {where}: {counted(self.messages, 'message')} of "
            f"{counted(self.episodes, 'episode')}, with the speakers, words and deeds around "
            f"them. That takes {calls}. Cost: {cost}."
        )


def _service(spec: ModelSpec) -> str | None:
    return urlsplit(address_of(spec, [Path()])).netloc.rpartition("@")[2] or None


def sending(
    episodes: Iterable[Episode], finders: Sequence[Finder], spec: ModelSpec, used: Sequence[Usage]
) -> Sending:
    seen, names = set[bytes](), set[str]()
    messages = first_calls = characters = second_calls = second_characters = 0
    for episode in episodes:
        last_deeds = {event.actor: event.number for event in episode.events if event.is_deed}
        asked_about = set()
        for said, question, _ in wanted_of(episode, finders, seen):
            names.add(episode.name)
            asked_about.add(said.number)
            characters += (size := len(question.request().prompt))
            first_calls += 1
            if question.stage == OF_WORDS and last_deeds.get(said.actor, -1) > said.number:
                second_calls += 1
                second_characters += size + _SEQUEL
        messages += len(asked_about)
        if messages > MOST_MESSAGES:
            raise InputError(
                f"the log has more than the limit of {MOST_MESSAGES:,} messages for a reader. "
                "Read some of its episodes with --sample, or use a --pattern."
            )
    least, most = (
        estimate_calls(used, alias_of(spec), spec, first_calls + calls, [characters + more] * 2)
        for calls, more in ((0, 0), (second_calls, second_characters))
    )
    figures = (least.calls, most.calls, least.cost_low, most.cost_high)
    return Sending(spec.id, _service(spec), len(names), messages, *figures)
