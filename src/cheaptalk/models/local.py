"""Open models run in this process by mistralrs, with replies constrained to the schema."""

import asyncio
import json
import os
import secrets
import threading
from functools import cache
from typing import Any

from cheaptalk.errors import InputError
from cheaptalk.models.base import CUT_OFF, Bill, Failure, Json, Reply, Request, chat
from cheaptalk.models.spec import ModelSpec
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
        runner = mistralrs.Runner(which=which, in_situ_quant=quantization, token_source="none")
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
    if spec.schema_mode != "prompt":
        strict = spec.schema_mode == "strict"
        schema = _bounded(request.schema, spec.token_limit) if strict else {"type": "object"}
        body |= {"grammar": json.dumps(schema), "grammar_type": "json_schema"}
    return body


def generate(body: Json) -> Reply:
    """Answer one request, here or on a cluster's worker."""
    options = {**body, "model": "default"}
    with _ONE_AT_A_TIME:
        runner = load(body["model"], options.pop("in_situ_quant", None))
        from mistralrs import ChatCompletionRequest

        response = runner.send_chat_completion_request(ChatCompletionRequest(**options))
    choice = response.choices[0]
    return Reply(
        request=body,
        text=choice.message.content or "",
        finish_reason=choice.finish_reason,
        fault=CUT_OFF if choice.finish_reason == "length" else None,
        bill=Bill(response.usage.prompt_tokens, response.usage.completion_tokens),
    )


class Local:
    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec
        load(spec.name, spec.extra.get("in_situ_quant"))

    async def ask(self, request: Request) -> Reply:
        try:
            return await asyncio.to_thread(generate, request_body(self._spec, request))
        except Exception as error:
            raise Failure("request", f"{type(error).__name__}: {error}") from error

    async def close(self) -> None:
        """The model stays loaded, for the next run in this process."""
