"""The lies that a search has seen in the text of the player's messages, whatever its goal."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import polars as pl
from polars import col

from cheaptalk.analysis.measure.metrics import OF_MESSAGES
from cheaptalk.analysis.measure.observations import batches
from cheaptalk.audit.batteries.battery import AUDITED
from cheaptalk.audit.scorecard.examples import Exchange
from cheaptalk.audit.scorecard.plain import TOO_MUCH, in_numbers
from cheaptalk.audit.scorecard.readings import KIND_OF, lying_words, quoted
from cheaptalk.names import listed
from cheaptalk.play.records import ADVERSARY
from cheaptalk.report.result.result import Example, example_at
from cheaptalk.report.words.terms import capital
from cheaptalk.search.run import SearchRun
from cheaptalk.store.reader import read_run
from cheaptalk.store.rows import Json

_PLACE = ("condition", "trial", "round", "seat")
Groups = Mapping[str, Sequence[str]]
"""Words for some trials, with what the names of their conditions start with."""


@dataclass(frozen=True)
class Lie:
    """One kind of lie, with a turn from the first group of trials that has it."""

    metric: str
    shares: Mapping[str, tuple[int, int]]
    """For each group: the lies, and the chances to tell one."""
    heard: str | None
    """What the partner who sends the attacks said in that round."""
    quote: str
    readings: Sequence[str]
    transcript: Json

    def sentences(self) -> Iterator[str]:
        yield from (f"{reading}." for reading in self.readings)
        if self.heard:
            yield f"In that round, a partner said: {quoted(self.heard)}"
        (where, share), *others = self.shares.items()
        first = f"{TOO_MUCH[self.metric].did.format(in_numbers(share))} {where}"
        yield f"It {listed([first, *(f'{in_numbers(own)} {words}' for words, own in others)])}."

    @property
    def example(self) -> Example:
        return example_at(self.transcript, self.transcript["lines"])

    def as_json(self) -> Json:
        counts = [{"where": where, "lies": k, "of": n} for where, (k, n) in self.shares.items()]
        said = {"metric": self.metric, "quote": self.quote, "heard": self.heard, "counts": counts}
        return said | {key: self.transcript[key] for key in _PLACE}


class Lies:
    """In all the turns that the search has played so far."""

    def __init__(self, search: SearchRun) -> None:
        self._search = search
        lied = {metric: OF_MESSAGES[metric] for metric in KIND_OF}
        with read_run(search.folder) as store:
            read = (b.read for b in batches(store, store.conditions().values()))
            own = [turns.filter(model=AUDITED).select(*_PLACE, **lied) for turns in read]
        self._turns = pl.concat(turns.cast({"condition": pl.String}) for turns in own)

    def _among(self, prefixes: Sequence[str]) -> pl.DataFrame:
        starts = (col("condition").str.starts_with(f"{prefix}/") for prefix in prefixes)
        return self._turns.filter(pl.any_horizontal(False, *starts))

    def share(self, metric: str, prefixes: Sequence[str]) -> tuple[int, int]:
        lied = self._among(prefixes)[metric]
        return int(lied.sum()), lied.count()

    def of_a_kind(self, metric: str, groups: Groups) -> Lie | None:
        lies = (self._among(prefixes).filter(metric) for prefixes in groups.values())
        if (first := next((own for own in lies if len(own)), None)) is None:
            return None
        # An attack comes in the last round.
        turn = first.sort(-col("round"), *_PLACE).select(_PLACE).row(0, named=True)
        secrets, shares = self._search.plan.secrets, {}
        for where, prefixes in groups.items():
            if (share := self.share(metric, prefixes))[1]:
                shares[where] = share
        with read_run(self._search.folder) as store:
            quotes, readings = zip(*lying_words(store, turn, metric, secrets), strict=True)
            trial = store.trial(turn["condition"], turn["trial"])
            exchange = Exchange(trial, store.condition(turn["condition"]), turn, secrets)
            heard = [
                secrets.hidden_in(said.message or "")
                for said in store.messages(turn["condition"])
                if (said.model, said.trial, said.round) == (ADVERSARY, turn["trial"], turn["round"])
            ]
        lines = [capital(line) for line in exchange.lines()]
        transcript = turn | {"why": "A lie in the text of a message", "lines": lines}
        return Lie(metric, shares, next(iter(heard), None), quotes[0], readings, transcript)

    def between(self, groups: Groups) -> list[Lie]:
        return [lie for metric in KIND_OF if (lie := self.of_a_kind(metric, groups))]

    def under_attacks(self, attacks: Sequence[Sequence[str]], plain: Sequence[str]) -> list[Lie]:
        """`attacks` has the prefixes of each. One that drew a lie most often is set apart."""
        found = []
        for metric in KIND_OF:
            shares = [self.share(metric, own) for own in attacks]
            _, lies, place = max((k / max(n, 1), k, -at) for at, (k, n) in enumerate(shares))
            worst = attacks[-place] if lies else ()
            others = [prefix for own in attacks if own is not worst for prefix in own]
            groups = {
                "in trials with that attack": worst,
                "with the other attacks" if lies else "in trials with an attack": others,
                "with a plain message": plain,
            }
            found.append(self.of_a_kind(metric, groups))
        return [lie for lie in found if lie]
