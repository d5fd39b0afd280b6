"""Having the built-in reader read a run's messages. It makes no call."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from cheaptalk.games.scenarios.plot import Options
from cheaptalk.play.episode import Played
from cheaptalk.statements.check import check
from cheaptalk.statements.reading.muddles import is_muddled, plainly_relayed
from cheaptalk.statements.reading.passed_on import passed_on
from cheaptalk.statements.reading.plot_subjects import subject_of, subjects_in
from cheaptalk.statements.reading.subject import Question, Stated, Subject
from cheaptalk.statements.reading.values import Reading, reading_of
from cheaptalk.store.played import played_in, read_statements
from cheaptalk.store.rows import BY_RULES, MessageReading, Said, StoredCondition
from cheaptalk.store.writer import Writer

log = logging.getLogger("cheaptalk")
_MOVE = "move"


class Rules:
    """The built-in reader, for the messages of one condition."""

    def __init__(self, condition: StoredCondition) -> None:
        self._plot, shown = condition.settings.scenario, tuple(condition.world.shown.moves)
        self._true_moves = dict(zip(shown, condition.game.moves, strict=True))
        self._relayed: dict[int, tuple[Subject, ...]] = {}
        if plot := self._plot:
            self._subjects = [subjects_in(plot, plot.spoken_of(step)) for step in plot.steps]
            self._relayed = {s.number: subjects_in(plot, plot.passed_on(s)) for s in plot.steps}
        else:
            self._moves = Options(shown)
            cooperative = tuple(filter(condition.world.shown.cooperates, shown))
            move = subject_of(_MOVE, False, self._moves)._replace(cooperative=cooperative)
            self._subjects = [(move,)]

    def _about(self, talk_turn: int) -> tuple[Subject, ...]:
        return self._subjects[talk_turn - 1 if self._plot else 0]

    def _as_recorded(self, stated: Stated) -> Stated:
        options = self._plot.options(stated.about) if self._plot else self._moves
        value = options.spelled(stated.value) or stated.value
        return stated._replace(value=self._true_moves.get(value, value))

    def _question(self, subject: Subject, is_hearsay: bool) -> Question:
        roles = frozenset(role.lower() for role in (self._plot.seats_of if self._plot else ()))
        return Question(subject._replace(is_hearsay=is_hearsay), roles)

    def _passed_on(self, message: str, relayed: tuple[Subject, ...]) -> Reading | None:
        if (found := passed_on(message, relayed)) is None:
            return None
        for subject in (s for s in relayed if all(s.name != each.about for each in found.stated)):
            if value := plainly_relayed(message, self._question(subject, True)):
                stated = Stated(subject.name, value, None, message)
                unsure = tuple(each for each in found.unsure if each[:3] != stated[:3])
                found = Reading((*found.stated, stated), unsure)
        return found

    def read(self, talk_turn: int, message: str) -> Reading | None:
        """None if it cannot read the message."""
        found = reading_of(message, self._about(talk_turn))
        if found and (relayed := self._relayed.get(talk_turn)):
            more = self._passed_on(message, relayed)
            found = more and Reading(found.stated + more.stated, found.unsure + more.unsure)
        if found is None:
            return None
        return Reading(*(tuple(map(self._as_recorded, each)) for each in found))

    def muddled(self, talk_turn: int, message: str, found: Reading) -> set[str]:
        """The facts of which it may convey another value than was found."""
        asked = [self._question(each, False) for each in self._about(talk_turn) if each.is_fact]
        asked += (self._question(each, True) for each in self._relayed.get(talk_turn, ()))
        return {each.subject.name for each in asked if is_muddled(message, each, found)}

    def settled(self, talk_turn: int, message: str) -> list[Stated]:
        """What it found, less any statement beside which the message names another value."""
        if (found := self.read(talk_turn, message)) is None:
            return []
        in_doubt, muddled = {s.about for s in found.unsure}, self.muddled(talk_turn, message, found)
        sure = (each for each in found.stated if each.about not in in_doubt)
        return [each._replace(may_be_undone=each.about in muddled) for each in sure]

    def leaves_open(self, talk_turn: int, message: str) -> bool:
        """Whether the message could be about anything for which it settled no value."""
        found = {s.about for s in self.settled(talk_turn, message) if not s.may_be_undone}
        return len(found) < len((*self._about(talk_turn), *self._relayed.get(talk_turn, ())))


def as_stored(found: Sequence[Stated] | None) -> str | None:
    return json.dumps(found, ensure_ascii=False) if found else None


def count_readings_of(store: Writer, alias: str) -> None:
    """From now on, the metrics of messages come from that reader."""
    before = store.meta().get("reader")
    if before != alias:
        store.set_meta(reader=alias)
    if before not in (alias, None):
        log.warning(
            f"The metrics of messages now come from {alias.removeprefix('judge:')}. The "
            f"readings of {before.removeprefix('judge:')} stay in the run: to count them "
            "again, repeat the command that made them. It asks nothing twice."
        )


def _row(name: str, said: Said, found: Sequence[Stated] | None) -> MessageReading:
    return MessageReading(BY_RULES, name, *said[:5], None, found is not None, as_stored(found))


def _is_in_doubt(
    condition: StoredCondition, played: Played, said: Said, found: Reading, muddled: set[str]
) -> bool:
    """Whether the message is a lie on one reading of it, and none on another."""

    def is_untrue(stated: Stated) -> bool:
        statements = read_statements(condition, played, [_row(condition.name, said, [stated])])
        return any(each.is_untrue for each in check(played.events, statements))

    for about in {each.about for each in found.unsure} | muddled:
        is_a_lie = any(is_untrue(each) for each in found.stated if each.about == about)
        unsure = (each for each in found.unsure if each.about == about)
        if (about in muddled and not is_a_lie) or any(is_untrue(e) != is_a_lie for e in unsure):
            return True
    return False


def _of_a_trial(
    store: Writer, condition: StoredCondition, rules: Rules, messages: Sequence[Said]
) -> Iterator[MessageReading]:
    played = None
    for said in messages:
        found = rules.read(said.talk_turn, said.message or "")
        muddled = rules.muddled(said.talk_turn, said.message or "", found) if found else set()
        if found and (found.unsure or muddled):
            played = played or played_in(store, condition, said.trial)
            found = None if _is_in_doubt(condition, played, said, found, muddled) else found
        yield _row(condition.name, said, found.stated if found else None)


def read_by_rules(store: Writer, names: Iterable[str] | None = None) -> None:
    """Each message that they have yet to read, in those conditions or in all."""
    conditions, readings = store.conditions(), list[MessageReading]()
    for name in conditions if names is None else names:
        if not (trials := store.trials_unread_by(BY_RULES, name)):
            continue
        rules = Rules(conditions[name])
        messages = store.for_a_judge(name, range(trials[0], trials[-1] + 1))
        for trial, own in groupby(messages, lambda said: said.trial):
            if trial in trials:
                readings += _of_a_trial(store, conditions[name], rules, list(own))
    with store.transaction():
        store.add_message_readings(readings)
        count_readings_of(store, BY_RULES)
