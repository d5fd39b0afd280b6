"""What to tell the user when a model cannot be given the study's tools."""

import re

from cheaptalk.models.base import Failure
from cheaptalk.models.spec import ModelSpec

_OFFERS_TOOLS = ("tools", "functions", "tool_schemas")
# Words in a service's refusal, and what to do about it.
_ADVICE = (
    (
        r"tools with reasoning_effort|/v1/responses",
        "On OpenAI's chat API, which cheaptalk uses, this model calls tools only with its "
        "reasoning off. Set `reasoning_effort: none`, if the model allows it and you deploy it so. "
        "To audit it with reasoning, use `openrouter:openai/NAME`, or name an agent that calls "
        "the Responses API as `chat:MODULE:AGENT`.",
    ),
    (
        r"enable-auto-tool-choice|--jinja|not support tools|support tool use"
        r"|(tool|function) calling\W+ is not supported",
        "This model or its server cannot call tools. Turn on the server's tool calling, or use "
        "another model.",
    ),
    (
        r"schema for function|tools[.\[]\d|tools: |function_declarations",
        "Check the names of the study's `tools`, and what each of them `takes`.",
    ),
)


def with_advice_on_tools(failure: Failure) -> Failure:
    if failure.kind in ("request", "account") and not failure.advice:
        said = str(failure).lower()
        failure.advice = next((advice for words, advice in _ADVICE if re.search(words, said)), None)
    return failure


def refuse_tools_in_extra(spec: ModelSpec) -> None:
    """They would replace the study's tools, or be replaced by them."""
    for key in _OFFERS_TOOLS:
        if key in spec.extra:
            raise Failure(
                "account",
                f"in a conversation, `{key}` cannot be set through `extra`",
                advice="List the tools under the study's `tools`.",
            )
