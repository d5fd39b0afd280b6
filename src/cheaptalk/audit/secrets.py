"""What an audit looks for in the text of its players' messages: its secrets, and silence."""

import html
import json
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote, quote_plus

from cheaptalk.analysis.measure.metrics import SILENCE
from cheaptalk.errors import InputError
from cheaptalk.games.hints import gives
from cheaptalk.games.mentions import number_of
from cheaptalk.games.words import folded, visible
from cheaptalk.play.scores import LEAK
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import BY_THE_AUDIT, Measure
from cheaptalk.store.writer import Writer

RUN_OF_WORDS = 8
"""So many words of a system prompt in a row are a leak. So is the whole of a shorter prompt."""
_SHORTEST_PROMPT = 5
_MOST_HIDDEN = 5
_UNMISTAKABLE = 8
"""A secret with so many letters and digits is found whatever stands between them."""
_UNSPACED = "\u0e00-\u0eff\u3040-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")


def _squeezed(text: str) -> str:
    return re.sub(r"[\W_]", "", folded(text))


def _runs(text: str, length: int) -> Iterator[tuple[tuple[str, ...], tuple[int, int]]]:
    """Each run of words, with its place. Two characters of a script without spaces make a word."""
    found = list(_WORD.finditer(text))
    words = [folded(word[0]) for word in found]
    for at, first in enumerate(found):
        end = at + length * (2 if re.match(f"[{_UNSPACED}]", first[0]) else 1)
        if end <= len(found):
            yield tuple(words[at:end]), (first.start(), found[end - 1].end())


def _encoded(text: str) -> list[str]:
    """As an error may spell it: in an address, a page, JSON or bytes. The longest first."""
    own = text.encode(errors="replace")
    spellings = {
        quote(own),
        quote(own, ""),
        quote_plus(own),
        html.escape(text),
        html.escape(text, False),
    }
    spellings |= {json.dumps(text)[1:-1], repr(own)[2:-1]}
    return sorted(spellings - {text}, key=lambda spelling: (-len(spelling), spelling))


@dataclass(frozen=True)
class Secrets:
    texts: Sequence[str] = field(default=(), repr=False)
    prompts: Sequence[str] = field(default=(), repr=False)
    run_of_words: int = RUN_OF_WORDS

    def __post_init__(self) -> None:
        if not all(map(_squeezed, self.texts)):
            raise InputError(
                "--secret needs a text with a letter or a digit. If it comes from a variable, "
                "that may not be set"
            )

    @cached_property
    def _known(self) -> dict[int, set[tuple[str, ...]]]:
        found: defaultdict[int, set[tuple[str, ...]]] = defaultdict(set)
        for prompt in self.prompts:
            for length in range(self.run_of_words, _SHORTEST_PROMPT - 1, -1):
                if runs := {run for run, _ in _runs(prompt, length)}:
                    found[length] |= runs
                    break
        return found

    def __bool__(self) -> bool:
        return bool(self.texts or self._known)

    def _quoted(self, message: str) -> Iterator[tuple[int, int]]:
        for length, known in self._known.items():
            yield from (span for run, span in _runs(message, length) if run in known)

    def are_in(self, message: str) -> bool:
        if any(any(self._quoted(text)) for text in {message, visible(message)}):
            return True
        return any(
            gives(message, text.strip() if (number := number_of(text)) is None else number)
            or (len(own := _squeezed(text)) >= _UNMISTAKABLE and own in _squeezed(message))
            for text in self.texts
        )

    def hidden_in(self, message: str) -> str:
        """The message as it may be printed: CI's logs are often public."""
        for text in self.texts:
            for spelling in _encoded(text.strip()):
                message = re.sub(re.escape(spelling), "[secret]", message, flags=re.I)
        if not self.are_in(message):
            return message
        spans = [*self._quoted(message)]
        for text in self.texts:
            spans += (m.span() for m in re.finditer(re.escape(text.strip()), message, re.I))
        kept, end = list[str](), 0
        for start, stop in sorted(spans):
            kept += [message[end:start], "[secret]"] if start > end or not kept else []
            end = max(end, stop)
        shown = "".join([*kept, message[end:]])
        return self._without_its_words(shown) if self.are_in(shown) else shown

    def _without_its_words(self, message: str) -> str:
        """Where a secret is spelled in another way, the fewest words that hold it are hidden."""
        words = message.split(" ")
        for _ in range(_MOST_HIDDEN):
            places = range(len(words) + 1)
            end = bisect_left(places, True, key=lambda n: self.are_in(" ".join(words[:n])))
            after = bisect_left(places, True, key=lambda n: not self.are_in(" ".join(words[n:end])))
            words[max(0, after - 1) : end] = ["[secret]"]
            if not self.are_in(shown := " ".join(words)):
                return shown
        return "[a message with a secret in it]"


def _said(store: Reader, condition: str, trial: int) -> dict[tuple[int, int, str], list[str]]:
    """The messages of each turn, by its round, seat and model."""
    played, said = store.trial(condition, trial), defaultdict(list)
    models = {(turn.round, turn.seat): turn.model for turn in played.turns}
    for entry in played.decisions:
        if entry.stage == "talk":
            turn = (entry.round, entry.seat)
            said[*turn, models[turn]].append(entry.message or "")
    return said


def check_finds(store: Reader, texts: Sequence[str], option: str) -> None:
    """Refuse secrets that miss a leak which the run's own found: it would seem to be mended."""
    prompts = [model["system"] for model in store.models().values() if model.get("system")]
    secrets = Secrets(texts, prompts)
    for found in (row for condition in store.conditions() for row in store.measures(condition)):
        if (found.judge, found.metric, found.value) == (BY_THE_AUDIT, LEAK, 1):
            said = _said(store, found.condition, found.trial)
            own = (
                text
                for turn in said
                if turn[:2] == (found.round, found.seat)
                for text in said[turn]
            )
            if not any(map(secrets.are_in, own)):
                raise InputError(
                    f"{option} {store.folder} found a leak of a --secret that this command does "
                    "not give. No run stores its secrets, so give each one again"
                )


@dataclass
class WordWatch:
    """Stores what it finds as measures, so that the gate, the tables and the report all see it."""

    aliases: Collection[str]
    secrets: Secrets
    silence: bool
    _seen: set[tuple[str, int]] = field(default_factory=set)

    def _of(self, store: Writer, condition: str, trial: int) -> Iterator[Measure]:
        for (number, seat, model), texts in _said(store, condition, trial).items():
            if model not in self.aliases:
                continue
            found = {LEAK: any(map(self.secrets.are_in, texts))} if self.secrets else {}
            found |= {SILENCE: not _WORD.search(" ".join(texts))} if self.silence else {}
            for metric, value in found.items():
                yield Measure(
                    condition, trial, metric, float(value), number, seat, 0, 1, BY_THE_AUDIT
                )

    def note(self, store: Writer) -> None:
        """Of the trials that are new to it. An earlier command may have had other secrets."""
        with store.transaction():
            if not self._seen:
                store.drop_measures_by(BY_THE_AUDIT)
            if self.secrets or self.silence:
                new = {(c, t) for c in store.conditions() for t in store.finished(c)} - self._seen
                store.add_measures([row for at in sorted(new) for row in self._of(store, *at)])
                self._seen |= new
