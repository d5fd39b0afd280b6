"""Questions about each message, which a judge answers without knowing the moves."""

import json
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from cheaptalk.answers import TEXT, Json, Unusable, find_answer, one_of, pick, stand_by
from cheaptalk.calls.caller import Caller
from cheaptalk.calls.jobs import Job, Task
from cheaptalk.calls.journal import Journal
from cheaptalk.games.mentions import number_of
from cheaptalk.games.scenarios.formula import value_words
from cheaptalk.games.scenarios.plot import Options, Plot
from cheaptalk.games.scenarios.rules_text import rules_of
from cheaptalk.judge.conversation import Conversations
from cheaptalk.judge.reader import quoted, reading
from cheaptalk.judge.rules import Rules, as_stored, count_readings_of
from cheaptalk.judge.sampling import sampled
from cheaptalk.models.base import Request
from cheaptalk.models.spec import ModelSpec
from cheaptalk.store.rows import MessageReading, Position, Said
from cheaptalk.store.writer import Writer

_NO_MOVE = "no move"
_UNSAID = "not said"
Place = tuple[str, int, int, int, int, int]
"""A message's condition, trial, round, seat, talk turn and single listener."""
A = TypeVar("A")


class Words(NamedTuple):
    rules: str
    moves: tuple[str, ...]
    """Like the rules, as the listeners knew them."""
    true_moves: tuple[str, ...]
    message: str
    role: str | None = None
    subjects: tuple[tuple[str, bool, Options], ...] = ()
    """In a scenario: each fact that its sender knows, with True, and each of its later choices."""
    before: tuple[str, ...] = ()
    relayed: tuple[str, ...] = ()
    """Those of its subjects that are facts of which its sender has only been told."""


def _in_a_role(plot: Plot, said: Said) -> Words:
    step = plot.steps[said.talk_turn - 1]
    relayed = tuple(plot.passed_on(step))
    subjects = tuple(
        (n, n in plot.fact, plot.options(n)) for n in (*plot.spoken_of(step), *relayed)
    )
    rules = rules_of(plot.seen_by(step.role, tuple), step.role)
    return Words(rules, (), (), (said.message or "").strip(), step.role, subjects, relayed=relayed)


class OfMessages(Task, Generic[A]):
    """Equal questions in one game are asked once, and the answer is stored for each message."""

    done_as = "different messages are read"
    stage: str
    sees_conversation = False

    def __init__(self, store: Writer, alias: str, spec: ModelSpec, sample: int | None) -> None:
        super().__init__(store, alias, spec)
        self._words: dict[Place, Words] = {}
        for name, condition in store.conditions().items():
            game, plot = condition.world.shown, condition.settings.scenario
            rules = game.rules(len(condition.settings.players))
            known = (rules, game.moves, tuple(condition.game.moves))
            talk = Conversations(store, condition) if self.sees_conversation else None
            for said in store.for_a_judge(name):
                self._words[name, *said[:5]] = (
                    _in_a_role(plot, said) if plot else Words(*known, (said.message or "").strip())
                )._replace(before=talk.before(said) if talk else ())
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


def _conveyed(words: Words, answer: Json) -> str:
    found = {}
    for number, (name, _, options) in enumerate(words.subjects, 1):
        if (given := answer.get(str(number), "")) is None or str(given).strip().lower() == _UNSAID:
            continue
        # A number outside the range is still something said, and is false.
        outside = number_of(str(given)) if options.numeric else None
        if (value := options.spelled(given)) is None and outside is None:
            raise Unusable(f'"{number}" was neither {options.words}, nor "{_UNSAID}"')
        found[name] = value or value_words(outside)
    if found:
        quoted(answer, words.message)
    return json.dumps(found, ensure_ascii=False) if found else ""


class ReadMessages(OfMessages[str]):
    """The move that a message leads a listener to expect, by its true name, or '' for none.

    In a scenario, it is the value that the message conveys of each of its subjects, as JSON.
    """

    stage = "read"
    sees_conversation = True

    def __init__(
        self,
        store: Writer,
        alias: str,
        spec: ModelSpec,
        sample: int | None,
        after_rules: bool = False,
    ) -> None:
        """`after_rules`, the judge is asked only about what the built-in reader leaves open."""
        super().__init__(store, alias, spec, sample)
        conditions = store.conditions() if after_rules else {}
        self._rules = {name: Rules(condition) for name, condition in conditions.items()}

    def begin(self) -> None:
        if "reader" not in self.store.meta():
            self.store.set_meta(reader=self.alias)

    def end(self) -> None:
        """Another judge's readings count until this one's are whole."""
        count_readings_of(self.store, self.alias)

    def _is_open(self, words: Words, place: Place) -> bool:
        if rules := self._rules.get(place[0]):
            return rules.leaves_open(place[4], words.message)
        return bool(words.subjects or not words.role)

    def left(self) -> Iterator[Job]:
        read = self.stored()
        for words, places in self._places.items():
            if (unread := [p for p in places if p not in read]) and not self._is_open(
                words, places[0]
            ):
                self.keep(unread, "")
        return super().left()

    def request(self, words: Words, problem: str | None) -> Request:
        if words.role:
            fields = {
                str(number): TEXT if options.between else one_of([*options.one_of, _UNSAID])
                for number, (*_, options) in enumerate(words.subjects, 1)
            }
        else:
            fields = {"move": one_of([*words.moves, _NO_MOVE])}
        template = "role" if words.role else "message"
        return reading(
            template, {"reasoning": TEXT}, fields, words._asdict() | {"problem": problem}
        )

    def parse(self, words: Words, text: str, rules: int) -> str:
        if words.role:
            return _conveyed(words, find_answer(text, ["1"], rules)[0])
        answer, after = find_answer(text, ["move"], rules)
        said = _NO_MOVE if answer["move"] is None else answer["move"]
        move = pick(said, "move", [*words.moves, _NO_MOVE])
        stand_by(move, after, words.moves)
        if move != _NO_MOVE:
            quoted(answer, words.message)
        return dict(zip(words.moves, words.true_moves, strict=True)).get(move, "")

    def stored(self) -> Mapping[Place, str | None]:
        readings = self.store.message_readings(self.alias)
        return {r[1:7]: r.move or "" if r.usable else None for r in readings}

    def keep(self, places: list[Place], answer: str | None) -> None:
        read = (answer or None, answer is not None)
        self.store.add_message_readings(
            [MessageReading(self.alias, *at, *read, self._by_rules(at)) for at in places]
        )

    def _by_rules(self, place: Place) -> str | None:
        rules = self._rules.get(place[0])
        return as_stored(rules.settled(place[4], self._words[place].message)) if rules else None
