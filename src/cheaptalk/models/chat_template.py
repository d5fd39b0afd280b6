"""A `local:` model's conversation with tools as one prompt, and the calls in what it writes.

mistralrs would apply the model's chat template itself. But it hides the model's earlier calls from
the template, and says nothing when a template leaves the tools out.
"""

import json
import re
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from jinja2 import Template, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from cheaptalk.models import conversation
from cheaptalk.models.base import Json

CALL_TAG = "<tool_call>"
_CALL = re.compile(r"<tool_call>(.*?)(?:</tool_call>|(?=<tool_call>)|\Z)", re.DOTALL)
_NAME = re.compile(r"""["']name["']\s*:\s*["']([^"']+)""")
_GENERATION = re.compile(r"(\{%-?\s*)(end)?generation(?=\s*-?%\})")
"""A tag of the transformers library, which marks text for training and changes none."""

_SAMPLE_CALL = conversation.call("call00001", "sample_tool", {"key": "sample_argument"})
_SAMPLE_TOOL = conversation.function({"name": "sample_tool", "description": "A sample."})
_SAMPLE: list[Json] = [
    {"role": "user", "content": "Hello."},
    {"role": "assistant", "content": None, "tool_calls": [_SAMPLE_CALL]},
    {"role": "tool", "tool_call_id": _SAMPLE_CALL["id"], "content": "sample_result"},
]


class CannotCallTools(Exception):
    """The message finishes 'It cannot call tools here, because ...'."""


def _call(text: str) -> Json:
    try:
        given = json.loads(text)
        arguments = given.get("arguments", given.get("parameters"))
        return conversation.call(None, given.get("name"), arguments)
    except (ValueError, RecursionError, AttributeError):
        name = _NAME.search(text)
        return conversation.call(None, name[1] if name else None, text.strip())


def words_and_calls(text: str) -> tuple[str, list[Json]]:
    return _CALL.sub("", text), list(map(_call, _CALL.findall(text)))


def _with_parsed_calls(message: Json) -> Json:
    """As the transformers library gives a message to a template."""
    parsed: Json = message | {"content": message["content"] or ""}
    if "tool_calls" in message:
        parsed["tool_calls"] = []
        for call in message["tool_calls"]:
            function = call["function"] | {"arguments": json.loads(call["function"]["arguments"])}
            parsed["tool_calls"].append(call | {"function": function})
    return parsed


def _with_calls_in_words(message: Json) -> Json:
    """For a template that shows only a message's words, as SmolLM3's does."""
    lines = [message["content"]] if message["content"] else []
    for call in message.get("tool_calls", ()):
        lines += [CALL_TAG, _as_json(call["function"]), "</tool_call>"]
    return message | {"content": "\n".join(lines)}


def _as_json(value: object, ensure_ascii: bool = False, **options: Any) -> str:
    return json.dumps(value, ensure_ascii=ensure_ascii, **options)


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)


def _compiled(source: str) -> Template:
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    environment.filters["tojson"] = _as_json
    source = _GENERATION.sub(lambda tag: tag[1] + ("endif" if tag[2] else "if true"), source)
    return environment.from_string(source, {"raise_exception": _refuse})


class ChatTemplate:
    def __init__(self, source: str, tokens: Json) -> None:
        self._tokens = tokens
        try:
            self._template = _compiled(source)
            self._shows_calls = self._check()
        except (TemplateError, TypeError) as error:
            raise CannotCallTools(f"its chat template fails on them: {error}") from None

    def _check(self) -> bool:
        """Play a sample, and say whether the template shows earlier calls by itself."""
        tools = [{"type": "function", "function": _SAMPLE_TOOL}]
        opening = self._render(_SAMPLE[:1], tools, {})
        if "sample_tool" not in opening:
            raise CannotCallTools("its chat template does not show them")
        whole = self._render(list(map(_with_parsed_calls, _SAMPLE)), tools, {})
        if "sample_result" not in whole:
            raise CannotCallTools("its chat template does not show their results")
        if shows_calls := "sample_argument" in whole:
            written = [call["function"] for call in words_and_calls(whole)[1]]
            is_read = _SAMPLE_CALL["function"] in written
        else:
            is_read = CALL_TAG in opening and '"arguments"' in opening
        if not is_read:
            raise CannotCallTools(f"it does not write its calls as JSON in {CALL_TAG} tags")
        return shows_calls

    def _render(self, messages: Sequence[Json], tools: Sequence[Json], switches: Json) -> str:
        return self._template.render(
            messages=messages,
            tools=tools,
            xml_tools=tools,  # The first releases of SmolLM3 know them only by this name.
            add_generation_prompt=True,
            strftime_now=datetime.now().strftime,
            **self._tokens,
            **switches,
        )

    def prompt(self, messages: Sequence[Json], tools: Sequence[Json], switches: Json) -> str:
        shown = list(map(_with_parsed_calls, messages))
        if not self._shows_calls:
            shown = list(map(_with_calls_in_words, shown))
        prompt = self._render(shown, tools, switches)
        if prompt == self._render(shown, [], switches):
            raise CannotCallTools("with this system prompt, its chat template leaves them out")
        return prompt


@cache
def template_in(folder: Path) -> ChatTemplate:
    settings = json.loads((folder / "tokenizer_config.json").read_bytes())
    file, source = folder / "chat_template.jinja", settings.get("chat_template") or ""
    if file.exists():
        source = file.read_text(encoding="utf-8")
    elif isinstance(source, list):
        named = {entry["name"]: entry["template"] for entry in source}
        source = named.get("tool_use") or named.get("default", "")
    tokens = {
        name: token["content"] if isinstance(token, dict) else token
        for name, token in settings.items()
        if name.endswith("_token") and isinstance(token, str | dict)
    }
    return ChatTemplate(source, tokens)
