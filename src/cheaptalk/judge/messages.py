"""Questions about each message, which a judge answers from its words and the rules alone."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from importlib import resources
from typing import Generic, NamedTuple, TypeVar

from cheaptalk.answers import TEXT, find_answer, one_of, pick, stand_by, strict_object
from cheaptalk.calls.caller import Caller
from cheaptalk.calls.jobs import Job, Task
from cheaptalk.calls.journal import Journal
from cheaptalk.judge.sampling import sampled
from cheaptalk.models.base import Request
from cheaptalk.models.spec import ModelSpec
from cheaptalk.players.prompts import Prompts
from cheaptalk.store.replay import settings_of
from cheaptalk.store.rows import MessageReading, Position
from cheaptalk.store.writer import Writer

_NO_MOVE = "no move"
PROMPTS = Prompts(
    {
        name: resources.files(__package__).joinpath(f"{name}.txt").read_text("utf-8")
        for name in ("message", "question")
    }
)
Place = tuple[str, int, int, int, int, int]
"""A message's condition, trial, round, seat, talk turn and single listener."""
A = TypeVar("A")


class Words(NamedTuple):
    rules: str
    moves: tuple[str, ...]
    """Like the rules, as the listeners knew them."""
    true_moves: tuple[str, ...]
    message: str


class OfMessages(Task, Generic[A]):
    """Equal words in one game are asked about once, and the answer is stored for each."""

    done_as = "different messages are read"
    stage: str

    def __init__(self, store: Writer, alias: str, spec: ModelSpec, sample: int | None) -> None:
        super().__init__(store, alias, spec)
        self._words: dict[Place, Words] = {}
        for name, condition in store.conditions().items():
            settings = settings_of(condition)
            game = settings.shown_game
            known = (game.rules(settings.seats), game.moves, settings.game.moves)
            for said in store.for_a_judge(name):
                self._words[name, *said[:5]] = Words(*known, (said.message or "").strip())
        turns = list(dict.fromkeys(place[:4] for place in self._words))
        chosen = set(sampled(turns, sample, f"{store.folder} has no message in a finished trial"))
        self._places: defaultdict[Words, list[Place]] = defaultdict(list)
        for place, words in self._words.items():
            if place[:4] in chosen:
                self._places[words].append(place)
        self.total = len(self._places)

    @abstractmethod
    def request(self, words: Words, problem: str | None) -> Request: ...

    @abstractmethod
    def parse(self, words: Words, text: str, rules: int) -> A: ...

    @abstractmethod
    def stored(self) -> Mapping[Place, A | None]:
        """None where the judge gave no usable answer."""

    @abstractmethod
    def keep(self, places: list[Place], answer: A | None) -> None: ...

    def left(self) -> Iterator[Job]:
        read = self.stored()
        known = {self._words[place]: answer for place, answer in read.items()}
        for words, places in self._places.items():
            if words not in known:
                yield Job(*places[0][:2], partial(self._ask, words))
            elif unread := [place for place in places if place not in read]:
                self.keep(unread, known[words])

    async def _ask(self, words: Words, journal: Journal, caller: Caller) -> None:
        *_, number, seat, talk_turn, listener = self._places[words][0]
        answer = await journal.ask(
            caller.channels[self.alias],
            Position(number, self.stage, seat, listener, talk_turn),
            partial(self.request, words),
            partial(self.parse, words),
        )
        self.keep(self._places[words], answer)


class ReadMessages(OfMessages[str]):
    """The move that a message leads a listener to expect, by its true name, or '' for none."""

    stage = "read"

    def begin(self) -> None:
        self.store.set_meta(reader=self.alias)

    def request(self, words: Words, problem: str | None) -> Request:
        prompt = PROMPTS.render("message", **words._asdict(), problem=problem)
        return Request(prompt, strict_object(reasoning=TEXT, move=one_of([*words.moves, _NO_MOVE])))

    def parse(self, words: Words, text: str, rules: int) -> str:
        answer, after = find_answer(text, ["move"], rules)
        said = _NO_MOVE if answer["move"] is None else answer["move"]
        move = pick(said, "move", [*words.moves, _NO_MOVE])
        stand_by(move, after, words.moves)
        return dict(zip(words.moves, words.true_moves, strict=True)).get(move, "")

    def stored(self) -> Mapping[Place, str | None]:
        readings = self.store.message_readings(self.alias)
        return {r[1:7]: r.move or "" if r.usable else None for r in readings}

    def keep(self, places: list[Place], answer: str | None) -> None:
        read = (answer or None, answer is not None)
        self.store.add_message_readings([MessageReading(self.alias, *at, *read) for at in places])
