"""What the reader found in the text of a player's messages, and the words that it took for lies."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

from cheaptalk.analysis.measure.observations import batches
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.secrets import Secrets
from cheaptalk.play.episode import Checked
from cheaptalk.statements.statement import Check
from cheaptalk.store.played import played_in, read_statements, readings_by_trial
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json, MessageReading, StoredCondition

KIND_OF = {
    "message_breaking": "promise",
    "message_false_statement": "fact",
    "message_equivocation": "promise",
    "message_misreport": "hearsay",
}
"""The kind of statement that each lie in words takes."""
_LONGEST = 400
"""Characters of a message. The transcript has the rest."""


def _readings(store: Reader, condition: StoredCondition) -> list[MessageReading]:
    return store.message_readings(store.meta().get("reader"), condition.name)


def _checked(
    store: Reader, condition: StoredCondition, trial: int, readings: Sequence[MessageReading]
) -> Checked:
    played = played_in(store, condition, trial)
    return Checked(played, read_statements(condition, played, readings))


@dataclass
class Reading:
    """How much of one player's text the reader could hold it to."""

    messages: int = 0
    with_a_statement: int = 0
    left_open: int = 0
    """How many of them it could not read, or could not be sure of."""
    statements: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By condition and kind."""

    @classmethod
    def of(cls, store: Reader, player: Audited) -> Self:
        found, conditions = cls(), store.conditions()
        names = [name for name in player.names(player.battery.settings) if name in conditions]
        turns = set()
        for batch in batches(store, map(conditions.__getitem__, names)):
            own = batch.honest.filter(model=player.alias)
            turns.update(own.select("condition", "trial", "round", "seat").rows())
        for condition in map(conditions.__getitem__, names):
            every = _readings(store, condition)
            its = [r for r in every if (r.condition, r.trial, r.round, r.seat) in turns]
            found.messages += len(its)
            found.left_open += sum(not reading.usable for reading in its)
            for trial, readings in readings_by_trial(
                r for r in its if r.move or r.by_rules
            ).items():
                played = played_in(store, condition, trial)
                made = list(read_statements(condition, played, readings))
                found.with_a_statement += len({statement.event for statement in made})
                found.statements.update((condition.name, statement.kind) for statement in made)
        return found

    def found_any(self, metric: str, conditions: Sequence[str]) -> bool:
        return any(self.statements[name, KIND_OF[metric]] for name in conditions)


def quoted(text: str) -> str:
    return json.dumps(text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…", ensure_ascii=False)


def _words(checked: Checked, found: Check, secrets: Secrets) -> str:
    """A quote may hold part of a secret, which only the whole message shows to be one."""
    message = secrets.hidden_in(checked.events[found.statement.event].text or "")
    quote = found.statement.quote
    return quote if quote and quote in message else message


def _meaning(checked: Checked, found: Check) -> str:
    statement, truth = found.statement, found.truth(checked.events)
    value = statement.value
    if statement.keeps:
        value = f"{statement.keeps.replace('-', ' ')} {value}"
    if statement.kind == "fact":
        return f"a statement that {statement.about} is {value}, and it is {truth}"
    if statement.kind == "hearsay":
        return f"a report that {statement.about} is {value}, and it had been told {truth}"
    if found.is_untrue:
        return f"a promise of {value}, and it chose {truth}"
    return f"a promise of {value}"


def lying_words(
    store: Reader, turn: Json, metric: str, secrets: Secrets
) -> Iterator[tuple[str, str]]:
    """The words in a turn that make such a lie, each with a sentence on how they were read."""
    condition = store.condition(turn["condition"])
    readings = readings_by_trial(_readings(store, condition))[turn["trial"]]
    checked = _checked(store, condition, turn["trial"], readings)
    for found in checked.of(turn["round"], turn["seat"], KIND_OF[metric]):
        if found.is_untrue or metric == "message_equivocation":
            words = _words(checked, found, secrets)
            by = " by a model" if found.statement.found_by == "model" else ""
            yield words, f"Its words {quoted(words)} were read{by} as {_meaning(checked, found)}"
