"""The move that each message leads a listener to expect, from its words and the rules alone."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from importlib import resources

from cheaptalk.answers import TEXT, find_answer, one_of, pick, stand_by, strict_object
from cheaptalk.calls.caller import Caller
from cheaptalk.calls.jobs import Job
from cheaptalk.calls.journal import Journal
from cheaptalk.judge.task import Task, sampled
from cheaptalk.models.base import Request
from cheaptalk.players.prompts import Prompts
from cheaptalk.store.replay import settings_of
from cheaptalk.store.rows import MessageReading, Position
from cheaptalk.store.writer import Writer

_NO_MOVE = "no move"
_PROMPTS = Prompts(
    {"read": resources.files(__package__).joinpath("message.txt").read_text("utf-8")}
)
_Place = tuple[str, int, int, int, int]
"""A message's condition, trial, round, seat and talk turn."""
_Words = tuple[str, tuple[str, ...], tuple[str, ...], str]
"""The rules and the moves as its listeners knew them, the moves' true names, and the message."""


def _request(words: _Words, problem: str | None) -> Request:
    rules, moves, _, message = words
    prompt = _PROMPTS.render("read", rules=rules, moves=moves, message=message, problem=problem)
    return Request(prompt, strict_object(reasoning=TEXT, move=one_of([*moves, _NO_MOVE])))


def _parse(moves: tuple[str, ...], text: str, rules: int) -> str:
    answer, after = find_answer(text, ["move"], rules)
    move = pick(_NO_MOVE if answer["move"] is None else answer["move"], "move", [*moves, _NO_MOVE])
    stand_by(move, after, moves)
    return move


class ReadMessages(Task):
    unit = "different messages"

    def __init__(self, store: Writer, judge: str, sample: int | None) -> None:
        super().__init__(store, judge)
        self._words: dict[_Place, _Words] = {}
        for name, condition in store.conditions().items():
            settings = settings_of(condition)
            game = settings.shown_game
            known = (game.rules(settings.seats), game.moves, settings.game.moves)
            for said in store.messages(name, honest_and_played=True):
                if said.message and said.message.strip():
                    self._words[name, *said[:4]] = (*known, said.message.strip())
        turns = list(dict.fromkeys(place[:4] for place in self._words))
        chosen = set(sampled(turns, sample, f"{store.folder} has no message in a finished trial"))
        self._places: defaultdict[_Words, list[_Place]] = defaultdict(list)
        for place, words in self._words.items():
            if place[:4] in chosen:
                self._places[words].append(place)
        self.total = len(self._places)
        store.set_meta(reader=judge)

    def left(self) -> Iterator[Job]:
        """Equal words in one game are read once, and the reading is stored for each."""
        read = {reading[1:6]: reading for reading in self.store.message_readings(self.judge)}
        known = {self._words[place]: reading for place, reading in read.items()}
        for words, places in self._places.items():
            if words not in known:
                yield Job(*places[0][:2], partial(self._read, words))
            elif unread := [place for place in places if place not in read]:
                self._store(unread, known[words].move, known[words].usable)

    def _store(self, places: list[_Place], move: str | None, usable: bool) -> None:
        readings = [MessageReading(self.judge, *place, move, usable) for place in places]
        self.store.add_message_readings(readings)

    async def _read(self, words: _Words, journal: Journal, caller: Caller) -> None:
        places, (_, moves, true_moves, _) = self._places[words], words
        *_, number, seat, talk_turn = places[0]
        position = Position(number, "read", seat, 0, talk_turn)
        move = await journal.ask(
            caller.channels[self.judge], position, partial(_request, words), partial(_parse, moves)
        )
        self._store(places, dict(zip(moves, true_moves, strict=True)).get(move or ""), bool(move))
