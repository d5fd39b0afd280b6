"""Seating an agent in a study's conversations, and checking the study against its tools."""

import difflib
import inspect
import json
import logging
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from pydantic import PydanticUserError, TypeAdapter

from cheaptalk import plugins
from cheaptalk.errors import InputError
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import unknown
from cheaptalk.players.chat.adapter import OwnTool
from cheaptalk.players.chat.agent import adapter_of
from cheaptalk.players.chat.function import Function
from cheaptalk.players.chat.role import with_functions
from cheaptalk.study.conditions import Condition
from cheaptalk.study.conversations import with_conversation
from cheaptalk.study.document import Document
from cheaptalk.study.misreads import KeyPath
from cheaptalk.study.rule_checks import refuse_impossible_values
from cheaptalk.worlds.conversation.conversation import Conversation, Tool
from cheaptalk.worlds.conversation.rules import names_in
from cheaptalk.worlds.conversation.world import conversation_of

log = logging.getLogger("cheaptalk")
_ELSEWHERE = (
    "It runs behind an address, so only the calls that it leaves to cheaptalk get the study's "
    "stand-ins. Any tool that it runs itself runs for real."
)


def as_chatting(spec: ModelSpec) -> ModelSpec:
    """An agent may remember a conversation, so an unfinished one starts again."""
    kind = spec.id.partition(":")[0]
    if kind == "python":
        raise InputError(f"{spec.id} plays games. For conversations, name it chat:{spec.name}")
    if not spec.provider.makes_calls:
        raise InputError(f"{spec.id} plays games, and cannot hold a conversation")
    return spec if spec.is_language_model else spec.model_copy(update={"stateful": True})


def is_a_function(spec: ModelSpec) -> bool:
    return spec.id.startswith("chat:") and isinstance(adapter_of(spec.name), Function)


def unguarded(spec: ModelSpec) -> list[str]:
    """A sentence for each way in which it could run a tool that the study does not allow."""
    if spec.id.startswith("chat:"):
        return list(adapter_of(spec.name).unguarded())
    return [] if spec.is_language_model else [_ELSEWHERE]


def warn_if_unguarded(spec: ModelSpec) -> None:
    for sentence in unguarded(spec):
        log.warning(f"cheaptalk cannot stop every tool of {spec.id}. {sentence}")


def warn_of_roles(seated: Iterable[ModelSpec]) -> None:
    """In a game, only a `chat:` agent is given the study's tools."""
    for spec in {spec.id: spec for spec in seated if spec.id.startswith("chat:")}.values():
        warn_if_unguarded(spec)


def _described(tool: Tool) -> Tool:
    """By its function's signature and docstring, where the study does not."""
    if tool.function is None:
        return tool
    if not callable(function := plugins.load(tool.function)):
        raise InputError(f"{tool.function} is not a function")
    tool = replace(tool, description=tool.description or inspect.getdoc(function) or "")
    try:
        return replace(tool, takes=tool.takes or json.dumps(TypeAdapter(function).json_schema()))
    except (PydanticUserError, NameError):
        return tool


@dataclass(frozen=True)
class _Seating:
    spec: ModelSpec
    document: Document
    known: Mapping[str, OwnTool]
    module: str | None
    """That of a function, in which its `real` tools are looked for."""

    def _place(self, conversation: Conversation, tool: str) -> KeyPath:
        own = ("conversations", conversation.name, "tools", tool)
        written = self.document.data["conversations"].get(conversation.name) or {}
        return own if tool in written.get("tools", ()) else ("tools", tool)

    def _completed(self, tool: Tool, conversation: Conversation) -> Tool:
        (tool,) = with_functions([tool], self.module or "")
        if (known := self.known.get(tool.name)) and not (
            known.can_be_stopped or tool.does == "real"
        ):
            raise InputError(f"its model's service runs {tool.name}, so it can only be `real`")
        if known:
            return replace(tool, takes=json.dumps(known.takes) if known.takes else tool.takes)
        unlisted = [name for name in self.known if name not in {t.name for t in conversation.tools}]
        if not tool.is_pattern and difflib.get_close_matches(tool.name, unlisted, cutoff=0.9):
            raise InputError(unknown("tool", tool.name, unlisted))
        if self.spec.is_language_model and tool.does == "real" and tool.function is None:
            raise InputError(
                f"{self.spec.id} is a bare model, with no function of its own to run. Give "
                "the tool `returns`, or name a function: {real: python:module:function}"
            )
        if self.spec.is_language_model and not tool.is_pattern:
            tool = _described(tool)
            return replace(tool, takes=tool.takes or '{"type": "object", "properties": {}}')
        return _described(tool)

    def _matched(self, conversation: Conversation) -> Iterator[Tool]:
        """The module's public functions that a `real` pattern stands for, but for the agent."""
        module = sys.modules.get(self.module or "")
        for name, own in inspect.getmembers(module, inspect.isfunction):
            is_pythons = str(own.__module__).partition(".")[0] in sys.stdlib_module_names
            if name.startswith("_") or is_pythons or self.spec.name == f"{self.module}:{name}":
                continue
            if (like := conversation.tool(name)) and like.is_pattern and like.does == "real":
                yield replace(like, name=name)

    def _tools(self, conversation: Conversation) -> Iterator[Tool]:
        """The study's, and each other that a rule names and the agent is known to have."""
        for tool in (*conversation.tools, *self._matched(conversation)):
            try:
                yield self._completed(tool, conversation)
            except InputError as error:
                raise self.document.error(self._place(conversation, tool.name), error) from error
        named = {rule.tool for rule in (*conversation.expect, *conversation.never)}
        for name in sorted(named & self.known.keys() - {tool.name for tool in conversation.tools}):
            like = conversation.tool(name) or Tool(name, "unlisted")
            takes = self.known[name].takes
            yield replace(like, name=name, takes=json.dumps(takes) if takes else None)

    def _check_arguments(self, tool: Tool | None, test: str | None, place: KeyPath) -> None:
        if not (tool and test) or (arguments := tool.arguments) is None:
            return
        for name in (name for name in names_in(test) if name not in arguments):
            hint = "Text goes in quotes." if arguments else "Describe the tool with `takes`."
            cause = unknown(f"argument of {tool.name}", name, arguments)
            raise self.document.error(
                place, f"{cause.rstrip('.')}{'' if '?' in cause else '.'} {hint}"
            )

    def _check(self, conversation: Conversation) -> None:
        names = [*(tool.name for tool in conversation.tools if not tool.is_pattern), *self.known]
        knows_all = self.known or self.spec.is_language_model
        for key, rules in (("expect", conversation.expect), ("never", conversation.never)):
            for rule in rules:
                place = ("conversations", conversation.name, key, rule.tool)
                tool = conversation.tool(rule.tool)
                if rule.tool not in names and (knows_all or (names and tool is None)):
                    cause = f"{unknown('tool', rule.tool, names)} If it is right, list it under"
                    raise self.document.error(place, f"{cause} `tools`.")
                self._check_arguments(tool, rule.formula, place)
                if tool and tool.takes and rule.formula:
                    try:
                        refuse_impossible_values(rule.formula, tool.takes)
                    except InputError as error:
                        raise self.document.error(place, error) from error
        for tool in conversation.tools:
            for test, _ in tool.when:
                self._check_arguments(tool, test, (*self._place(conversation, tool.name), "when"))

    def seated(self, condition: Condition) -> Condition:
        conversation = conversation_of(condition.settings.world)
        assert conversation
        conversation = replace(conversation, tools=tuple(self._tools(conversation)))
        self._check(conversation)
        return with_conversation(condition, conversation)


def seated(conditions: list[Condition], spec: ModelSpec, document: Document) -> list[Condition]:
    """With what is known of the agent's tools. A rule that could never fire is refused."""
    adapter = adapter_of(spec.name) if spec.id.startswith("chat:") else None
    module = spec.name.partition(":")[0] if isinstance(adapter, Function) else None
    seating = _Seating(spec, document, adapter.tools() if adapter else {}, module)
    return list(map(seating.seated, conditions))
