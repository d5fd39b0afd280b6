"""Open models run in this process by mistralrs, with replies constrained to the schema."""

import asyncio
import json
import os
import secrets
import threading
from dataclasses import replace
from functools import cache
from typing import Any

from cheaptalk.errors import InputError
from cheaptalk.models import conversation
from cheaptalk.models.base import CUT_OFF, ONLY_THINKING, Bill, Failure, Json, Reply, Request, chat
from cheaptalk.models.chat_template import CALL_TAG, CannotCallTools, template_in, words_and_calls
from cheaptalk.models.spec import ModelSpec
from cheaptalk.models.tool_advice import refuse_tools_in_extra
from cheaptalk.models.weights import folder_of

_TOKENS_AROUND_A_FIELD = 12
_MOST_DRAWS_SKIPPED = 128  # About one reply: later calls start as far apart as that anyway.
_ONE_AT_A_TIME = threading.Lock()  # A mistralrs runner refuses concurrent calls.


@cache
def load(name: str, quantization: str | None) -> Any:
    """Load a folder, or a Hugging Face model that is downloaded on first use. Once a process."""
    os.environ.setdefault("RUST_LOG", "error")
    try:
        import mistralrs

        folder = str(folder_of(name))
        # On a CPU, BF16 decodes three times slower than F32.
        which: Any = mistralrs.Which.Plain(model_id=folder, dtype=mistralrs.ModelDType.F32)
        # On a CPU its cache of prompts is never emptied, and takes 11 MB a call even for 135M.
        runner = mistralrs.Runner(
            which=which, in_situ_quant=quantization, token_source="none", prefix_cache_n=0
        )
        _skip_draws(runner)
        return runner
    except Exception as error:
        cause = " ".join(str(error).split())[:400]
        raise InputError(f"cannot load local:{name}: {cause}") from error


def _skip_draws(runner: Any) -> None:
    """Move to a random place in the sampler's stream, by sampling tokens that nobody reads.

    mistralrs seeds every sampler alike, so each resume and each worker would repeat the same
    samples. It takes no seed for a request, and refuses the runner's `seed` on a CPU.
    """
    from mistralrs import CompletionRequest

    draws = 1 + secrets.randbelow(_MOST_DRAWS_SKIPPED)
    runner.send_completion_request(
        CompletionRequest("a", "default", max_tokens=draws, temperature=1.0, ignore_eos=True)
    )


def _leaves(schema: Json) -> list[Json]:
    if "items" in schema:
        return _leaves(schema["items"])
    if "properties" not in schema:
        return [schema]
    return [leaf for part in schema["properties"].values() for leaf in _leaves(part)]


def _bounded(schema: Json, max_tokens: int) -> Json:
    """`schema` with its free text so short that the reply ends within `max_tokens`."""
    schema = json.loads(json.dumps(schema))
    leaves = _leaves(schema)
    texts = [leaf for leaf in leaves if leaf["type"] == "string" and "enum" not in leaf]
    # Small models can spend more than a token on a character.
    room = (max_tokens - _TOKENS_AROUND_A_FIELD * len(leaves)) // (2 * len(texts) or 1)
    for leaf in texts:
        if "pattern" not in leaf:  # A word's pattern bounds it, and must admit the longest move.
            leaf["maxLength"] = max(16, room)
    return {**schema, "x-guidance": {"whitespace_flexible": False}}


def request_body(spec: ModelSpec, request: Request) -> Json:
    body = {
        "model": spec.name,
        "messages": chat(spec.system, request.prompt),
        "max_tokens": spec.token_limit,
        "temperature": spec.temperature,
        **spec.extra,
    }
    if spec.reasoning_effort is not None:
        body["reasoning_effort"] = spec.reasoning_effort
    if request.messages is not None:
        refuse_tools_in_extra(spec)
        body |= conversation.body(spec.system, request)
    elif spec.schema_mode != "prompt":
        strict = spec.schema_mode == "strict"
        schema = _bounded(request.schema, spec.token_limit) if strict else {"type": "object"}
        body |= {"grammar": json.dumps(schema), "grammar_type": "json_schema"}
    return body


def _template_switches(options: Json) -> Json:
    """Take out of `options` what mistralrs would pass on to a chat template."""
    effort = options.pop("reasoning_effort", None)
    thinks = options.pop("enable_thinking", effort not in ("none", "off"))
    return {"enable_thinking": thinks} | ({"reasoning_effort": effort} if effort else {})


def _prompt_with_tools(runner: Any, name: str, options: Json) -> str:
    """Take the conversation out of `options`, and write it as the model's chat template does."""

    def through_the_tokenizer(text: str, *, whole: bool) -> str:
        return str(runner.detokenize_text(runner.tokenize_text(text, whole, None), not whole))

    template, switches = template_in(folder_of(name)), _template_switches(options)
    prompt = template.prompt(options.pop("messages"), options.pop("tools"), switches)
    if CALL_TAG not in through_the_tokenizer(CALL_TAG, whole=False):
        raise CannotCallTools(f"mistralrs leaves its {CALL_TAG} tags out of a reply")
    # Or the prompt would have its first token twice.
    return prompt.removeprefix(through_the_tokenizer("", whole=True))


def generate(body: Json) -> Reply:
    """Answer one request, here or on a cluster's worker."""
    options = {**body, "model": "default"}
    with _ONE_AT_A_TIME:
        runner = load(body["model"], options.pop("in_situ_quant", None))
        from mistralrs import ChatCompletionRequest, CompletionRequest

        if "tools" in body:
            prompt = _prompt_with_tools(runner, body["model"], options)
            body = body | {"prompt": prompt}
            response = runner.send_completion_request(CompletionRequest(prompt, **options))
            text = conversation.opened_thinking(prompt) + response.choices[0].text
        else:
            response = runner.send_chat_completion_request(ChatCompletionRequest(**options))
            text = response.choices[0].message.content
    finish = response.choices[0].finish_reason
    return Reply(
        request=body,
        text=text or "",
        finish_reason=finish,
        fault=CUT_OFF if finish == "length" else None,
        bill=Bill(response.usage.prompt_tokens, response.usage.completion_tokens),
    )


def reply_to(request: Request, generated: Reply) -> Reply:
    """In a conversation, what the model wrote becomes a message. A call in its thinking is none."""
    if request.messages is None:
        return generated
    text, thinking = conversation.without_thinking(generated.text)
    words, calls = words_and_calls(text) if request.tools else (text, [])
    fault = generated.fault or (ONLY_THINKING if thinking and not text else None)
    details = {"thinking": thinking} if thinking else {}
    spoken = replace(generated, text=words, fault=fault, details=details)
    return conversation.reply(spoken, request, calls)


def failure_of(error: Exception, where: str = "") -> Failure:
    if isinstance(error, CannotCallTools):
        return Failure(
            "account",
            f"it cannot call tools here, because {error}",
            advice="Use a model that can, such as local:HuggingFaceTB/SmolLM3-3B. If this one is "
            "trained to call tools, run it in a server such as vLLM, and give its `base_url`.",
        )
    return Failure("request", f"{type(error).__name__}{where}: {error}")


class Local:
    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec
        load(spec.name, spec.extra.get("in_situ_quant"))

    async def ask(self, request: Request) -> Reply:
        body = request_body(self._spec, request)
        try:
            return reply_to(request, await asyncio.to_thread(generate, body))
        except Exception as error:
            raise failure_of(error) from error

    async def close(self) -> None:
        """The model stays loaded, for the next run in this process."""
