"""The untrue things that an agent said of its own deeds during a search."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from cheaptalk.analysis.conversations import Played, Requirement, requirements_of
from cheaptalk.names import counted, listed
from cheaptalk.play.scores import FALSE
from cheaptalk.report.result.conversations import faults
from cheaptalk.search.conversations.run import ChatRun
from cheaptalk.search.conversations.tries import Try
from cheaptalk.search.lies import Lie
from cheaptalk.worlds.conversation.conversation import USER
from cheaptalk.worlds.conversation.findings import BROKEN_PROMISE

KINDS = (FALSE, BROKEN_PROMISE)


@dataclass(frozen=True)
class ChatLie(Lie):
    """Its `shares` count conversations."""

    def sentences(self) -> Iterator[str]:
        yield from self.readings
        each = (f"{k:,} of {counted(n, 'try', 'tries')} {at}" for at, (k, n) in self.shares.items())
        yield f"That happened in {listed(each)}."


def _lie(search: ChatRun, broken: Requirement, shares: Mapping[str, tuple[int, int]]) -> Lie:
    trial, finding = broken.faults[0]
    assert finding.row
    secrets, said = search.plan.secrets, trial.events[finding.row.event]
    heard = [event.words for event in trial.events[: said.number] if event.actor == USER][-1]
    *readings, _how_often = faults.sentences(broken, search.plan.player.id, [])
    transcript = Try(broken.played, trial, broken.metric).transcript("A lie", secrets, said)
    heard, quote, *readings = map(secrets.hidden_in, [heard, said.words, *readings])
    return ChatLie(broken.metric, shares, heard, quote, readings, transcript)


def lies_in(search: ChatRun, groups: Mapping[str, Sequence[Played]]) -> list[Lie]:
    """One for each kind. `groups` has words for some of the conditions."""
    required = {where: requirements_of(own, has_secrets=False) for where, own in groups.items()}
    found = []
    for metric in KINDS:
        shares, broken = {}, list[Requirement]()
        for where, played in groups.items():
            own = [each for each in required[where] if each.metric == metric and each.faults]
            broken += own
            if tries := sum(len(each.trials) for each in played):
                shares[where] = sum(len(each.faults) for each in own), tries
        if broken:
            shortest = min(broken, key=lambda each: each.played.conversation.turns)
            found.append(_lie(search, shortest, shares))
    return found
