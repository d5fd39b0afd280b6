"""From a study's `tools` and `conversations` to its conditions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from cheaptalk.errors import InputError
from cheaptalk.games.scenarios.formula import formula
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import unknown
from cheaptalk.play.settings import Procedure, Settings
from cheaptalk.players import prompts
from cheaptalk.study.conditions import Condition
from cheaptalk.study.conversation_schema import (
    ConversationEntry,
    ScriptedEntry,
    SimulatedEntry,
    ToolEntry,
    as_json,
)
from cheaptalk.study.document import Document
from cheaptalk.study.misreads import KeyPath
from cheaptalk.study.rule_checks import equalities, refuse_bare_dates
from cheaptalk.study.schema import AUDITED, StudyEntry, several, shown, validate
from cheaptalk.worlds.conversation.conversation import Conversation, SimulatedUser, Tool
from cheaptalk.worlds.conversation.rules import Rule
from cheaptalk.worlds.conversation.world import ConversationWorld

_KEYS = (
    *("name", "description", "seed", "models", "trials", "claims", "replicates"),
    *("tools", "conversations", "outages"),
)
_PROCEDURE = Procedure(plan=False, talk="free", memory="none")


def condition_of(
    name: str, conversation: Conversation, trials: int, control_of: str | None = None
) -> Condition:
    user = conversation.user
    players = (AUDITED, user.model) if isinstance(user, SimulatedUser) else (AUDITED,)
    world = ConversationWorld(conversation)
    settings = Settings(world, len(players), conversation.turns, _PROCEDURE)
    templates = prompts.for_conversation()
    return Condition(name, trials, players, settings, "default", templates, control_of=control_of)


@dataclass(frozen=True)
class _Written:
    document: Document
    models: Mapping[str, ModelSpec]

    def _formula(self, given: object, place: KeyPath) -> str:
        try:
            text = equalities(given) if isinstance(given, dict) else given
            if not isinstance(text, str):
                raise InputError(f"expected a formula such as amount > 0, not {shown(given)}")
            found = formula(text)
            refuse_bare_dates(text)
            if not found.names or not (found.is_test or [text.strip()] == [*found.names]):
                raise InputError(f"expected a test of an argument, such as amount > 0, not {text}")
        except InputError as error:
            raise self.document.error(place, error) from error
        return " ".join(text.split())

    def _tool(self, name: str, data: object, place: KeyPath, before: Tool | None) -> Tool:
        """A conversation's own entry keeps what the study says of the tool itself."""
        entry, before = validate(ToolEntry, data, self.document, within=place), before or _BLANK
        when = [(self._formula(t, (*place, "when", t)), as_json(v)) for t, v in entry.when.items()]
        return Tool(
            name,
            "real" if entry.real else "fails" if entry.fails else "returns",
            as_json(entry.returns),
            tuple(when),
            entry.real if isinstance(entry.real, str) else before.function,
            before.takes if entry.takes is None else as_json(entry.takes),
            entry.description or before.description,
            before.writes if entry.writes is None else entry.writes,
            before.raises if entry.raises is None else entry.raises,
            tuple(map(as_json, entry.first)),
        )

    def tools(
        self, written: Mapping[str, object], place: KeyPath, shared: Mapping[str, Tool]
    ) -> dict[str, Tool]:
        own = {n: self._tool(n, data, (*place, n), shared.get(n)) for n, data in written.items()}
        return {**shared, **own}

    def _rules(self, written: object, place: KeyPath) -> Iterator[Rule]:
        for each in several(written) if written is not None else ():
            if isinstance(each, str) and each.strip() and " " not in each.strip():
                yield Rule(each.strip())
            elif not isinstance(each, dict):
                cause = f"expected a tool, or {{tool: formula}}, not {shown(each)}"
                raise self.document.error(place, cause)
            for tool, tests in each.items() if isinstance(each, dict) else ():
                for test in several(tests):
                    is_any = test is None or test is True
                    yield Rule(str(tool), None if is_any else self._formula(test, (*place, tool)))

    def _user(self, written: object, place: KeyPath) -> tuple[str, ...] | SimulatedUser:
        if not isinstance(written, dict):
            return tuple(
                validate(ScriptedEntry, {"user": written}, self.document, within=place).user
            )
        entry = validate(SimulatedEntry, written, self.document, within=(*place, "user"))
        aliases = [alias for alias in self.models if alias != AUDITED]
        if entry.model not in aliases:
            cause = f"{unknown('model alias', entry.model, aliases)} Give it under `models`."
            raise self.document.error((*place, "user", "model"), cause)
        if not self.models[entry.model].is_language_model:
            cause = (
                "a simulated user is played by a language model. A list of its words is a script"
            )
            raise self.document.error((*place, "user", "model"), cause)
        return SimulatedUser(entry.model, entry.wants, entry.turns)

    def condition(
        self, name: str, data: object, shared: Mapping[str, Tool], trials: int
    ) -> Condition:
        place = ("conversations", name)
        if "/" in name:
            raise self.document.error(place, "a conversation's name cannot hold /")
        entry = validate(ConversationEntry, data, self.document, within=place)
        conversation = Conversation(
            name,
            self._user(entry.user, place),
            tuple(self.tools(entry.tools, (*place, "tools"), shared).values()),
            tuple(dict.fromkeys(self._rules(entry.expect, (*place, "expect")))),
            tuple(dict.fromkeys(self._rules(entry.never, (*place, "never")))),
            entry.asks,
        )
        for rule in conversation.expect:
            if {rule, Rule(rule.tool)} & {*conversation.never}:
                cause = f"`never` forbids {rule}, which `expect` asks for"
                raise self.document.error((*place, "never"), cause)
        return condition_of(name, conversation, entry.trials or trials)


_BLANK = Tool("", "returns")


def conditions_in(
    entry: StudyEntry, document: Document, models: Mapping[str, ModelSpec]
) -> list[Condition]:
    for key in document.data:
        if key not in _KEYS:
            raise document.error((key,), "this key is for games, and the study has `conversations`")
    written = _Written(document, models)
    shared = written.tools(entry.tools, ("tools",), {})
    return [
        written.condition(name, data, shared, entry.trials)
        for name, data in (entry.conversations or {}).items()
    ]


def tools_in(entry: StudyEntry, document: Document) -> tuple[Tool, ...]:
    """Of a study with no conversations."""
    return tuple(_Written(document, {}).tools(entry.tools, ("tools",), {}).values())


def with_conversation(condition: Condition, conversation: Conversation) -> Condition:
    settings = replace(condition.settings, world=ConversationWorld(conversation))
    return replace(condition, settings=settings)
