"""What to tell the user to change, after a failed call or an unusable reply."""

import re

from cheaptalk.models.base import (
    BROKEN_CALL,
    CUT_OFF,
    OFF_SCHEMA,
    ONLY_THINKING,
    REFUSED,
    UNMARKED_THINKING,
    Failure,
)
from cheaptalk.models.credentials import key_variable
from cheaptalk.models.spec import ModelSpec

# A word in the service's message, and the setting to which it points.
_SETTINGS = (
    ("temperature", "`temperature`"),
    ("service_tier", "`service_tier`"),
    ("max_completion_tokens", "`max_tokens` or `max_tokens_field`"),
    ("max_tokens", "`max_tokens`"),
    ("context", "`max_tokens`, or the server's context size"),
    ("too long", "`max_tokens`, or the server's context size"),
    ("effort", "`reasoning_effort`"),
    ("response_format", "`schema` (try `schema: prompt`)"),
    ("schema", "`schema` (try `schema: prompt`)"),
    ("requested parameters", "`schema` (try `schema: prompt`), `temperature` and `extra`"),
    ("timeout", "`timeout`"),
)
_GONE = re.compile(
    r"^http (404|410)|deprecated|retired|decommission|shut down|no longer|not a valid model"
    r"|does not exist|end.of.life"
)


def _for_an_agent(failure: Failure) -> str:
    said = str(failure).lower()
    if said.startswith("timeout"):
        return "Check the agent, or raise its `timeout`."
    if said.startswith(("http 401", "http 403", "error 401", "error 403")):
        return "Check the agent's `headers`."
    if failure.kind == "passing":
        return "Check the agent and what it calls, or raise `patience` to wait longer."
    return "Check `base_url`, and that the agent is up and takes our requests there."


def on_failure(failure: Failure, alias: str, spec: ModelSpec) -> str:
    said = str(failure).lower()
    if failure.advice:
        return failure.advice
    if failure.kind == "agent":
        return "Fix the agent."
    if failure.kind == "quota":
        return "The quota or credit is used up: add to it, or wait until it resets."
    if failure.kind != "busy" and not spec.is_language_model:
        return _for_an_agent(failure)
    if failure.kind == "unreachable":
        ending = "" if spec.provider.api == "anthropic" else ", which mostly ends in /v1"
        return f"Check `base_url`{ending}, and that the server is up."
    if failure.kind == "busy":
        change = "remove `service_tier: flex`" if spec.tier == "flex" else "lower `concurrency`"
        return f"The service stayed busy: {change}, or raise `patience` to wait longer."
    if said.startswith(("http 401", "http 403")) or "api key" in said:
        if spec.headers:
            return "Check the model's key and `headers`."
        variable = key_variable(spec)
        if variable:
            return f"Check the key in {variable}."
        if usual := spec.provider.key_env:
            return (
                f"{usual} was not sent, since it may be meant for another address. If this server "
                f"should have it, set `api_key_env` to {usual}."
            )
        return "No key was sent to this address. Name the key's variable with `api_key_env`."
    if setting := next((setting for word, setting in _SETTINGS if word in said), None):
        return f"Check the model's {setting}."
    if failure.kind == "passing":
        return "The service stayed down: try later, or raise `patience` to wait longer."
    if _GONE.search(said):
        alias = alias.partition("@")[0]  # A matrix's variant is swapped through its alias.
        swap = "" if ":" in alias else f" In a study, `--model {alias}=PROVIDER:NAME` swaps it."
        return f"Check the model's `id` and `base_url`. If it is retired, use another.{swap}"
    return "Check the model's `id`, `base_url`, `extra` and key."


def on_unusable(problem: str) -> str:
    if problem == CUT_OFF:
        return "Raise its `max_tokens`."
    if problem == ONLY_THINKING:
        return (
            "The server put the answer in its thinking (`reasoning_content`), which is never "
            "played. Try `schema: prompt`. In a conversation, check the server's reasoning parser."
        )
    if problem == UNMARKED_THINKING:
        return "Turn on its server's reasoning parser, such as vLLM's `--reasoning-parser`."
    if problem == BROKEN_CALL:
        return "Use a model that is trained to call tools."
    if problem == OFF_SCHEMA:
        return "Try `schema: prompt`."
    if problem.startswith("its words gave"):
        return 'Have it give one value plainly, as in "The quality is SOUND" or "I choose 100".'
    if not problem.startswith(REFUSED):
        return "Check its keys, and that its server keeps to a schema."
    if re.search("reasoning|thinking|chain.of.thought", problem, re.IGNORECASE):
        return (
            "It objects to being asked for its thinking: set `rationale: explanation` or "
            "`rationale: none` in the study."
        )
    return "Check its `system` prompt, and the service's filters."
