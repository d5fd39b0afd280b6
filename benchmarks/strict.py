"""What each model service refuses, and in which shape.

Fields and their types are read from the installed SDKs, so an SDK that drops one fails the tests.
The other rules are the services' documented ones. None was compared with a live service.
"""

import json
import re
from functools import cache
from types import UnionType
from typing import Literal, Required, Union, get_args, get_origin

from aiohttp import web
from anthropic._constants import ANTHROPIC_API_VERSION
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from typing_extensions import get_type_hints, is_typeddict

from benchmarks import strict_tools
from benchmarks.strict_tools import subschemas

OLD_ANTHROPIC = "2023-06-01"
_SAMPLING = {"temperature": float, "top_p": float, "top_k": int}
_BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
_OPEN_MODELS = {"top_k": int, "min_p": float, "repetition_penalty": float, "reasoning": dict}

# OpenRouter and DeepInfra may ignore any other field. That would change an experiment in silence,
# so here they refuse it.
_OWN_FIELDS = {
    "openai": {},
    "google": {"extra_body": dict},
    "deepinfra": _OPEN_MODELS | {"chat_template_kwargs": dict},
    "openrouter": _OPEN_MODELS
    | {"top_a": float, "provider": dict, "usage": dict}
    | dict.fromkeys(("models", "transforms", "plugins"), list),
}


@cache
def _fields(kind):
    """A TypedDict's fields, and the required ones, which deferred annotations hide from it."""
    marked = get_type_hints(kind, include_extras=True)
    required = [name for name, hint in marked.items() if get_origin(hint) is Required]
    return get_type_hints(kind), required


def _mismatches(value, kind, path):
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        if all(any(_mismatches(value, part, path)) for part in parts):
            yield f"{path} has an invalid value"
    elif origin is Literal:
        if value not in parts:
            yield f"{path} must be one of {', '.join(map(json.dumps, parts))}"
    elif is_typeddict(kind) and isinstance(value, dict):
        yield from _object(value, kind, {}, f"{path}.")
    elif origin is dict and isinstance(value, dict):
        for key, item in value.items():
            yield from _mismatches(item, parts[1], f"{path}.{key}")
    elif origin not in (None, dict) and isinstance(value, list):
        for index, item in enumerate(value):
            yield from _mismatches(item, parts[0], f"{path}.{index}")
    elif kind not in (object, type(value)) and (kind, type(value)) != (float, int):
        yield f"{path} has an invalid type"


def _object(value, kind, more, path=""):
    """How `value` departs from the TypedDict `kind` with `more` fields."""
    fields, required = _fields(kind)
    yield from (f"{path}{name} is required" for name in required if name not in value)
    for name, item in value.items():
        if hint := fields.get(name) or more.get(name):
            yield from _mismatches(item, hint, path + name)
        else:
            yield f"{path}{name} is not an accepted field"


def _left_open(schema):
    if any(
        "properties" in p and p.get("additionalProperties") is not False for p in subschemas(schema)
    ):
        yield "every object in the schema needs additionalProperties: false"


def _anthropic(body, headers):
    version = headers.get("anthropic-version")
    if version not in (OLD_ANTHROPIC, ANTHROPIC_API_VERSION):
        yield f"anthropic-version: {version} is not a valid version"
    older = _SAMPLING if version == OLD_ANTHROPIC else {}
    yield from _object(body, MessageCreateParamsNonStreaming, older)
    release = re.match(r"claude-[a-z]+-(\d+)(?:-(\d\d?)\b)?", body["model"])
    if release and (int(release[1]), int(release[2] or 0)) > (4, 6):
        yield from (f"`{name}` is deprecated for this model" for name in _SAMPLING if name in body)
    schema = (body.get("output_config", {}).get("format") or {}).get("schema", {})
    yield from _left_open(schema)
    for part in subschemas(schema):
        yield from (f"{bound} is not supported in a schema" for bound in _BOUNDS & part.keys())


def _openai(body):
    if re.match(r"o\d|gpt-(?![34])\d", body["model"]):
        if "max_tokens" in body:
            yield "max_tokens is not supported with this model. Use max_completion_tokens instead"
        if body.get("reasoning_effort") != "none":
            yield from (f"{n} is not supported with this model" for n in _SAMPLING if n in body)
    elif re.match(r"gpt-[34]", body["model"]):
        if "reasoning_effort" in body:
            yield "reasoning_effort is not supported with this model"
        if body.get("service_tier") == "flex":
            yield "service_tier flex is not available for this model"
    shape = body.get("response_format", {}).get("json_schema", {})
    if shape.get("strict"):
        schema = shape.get("schema", {})
        yield from _left_open(schema)
        if any(
            set(p.get("properties", ())) != set(p.get("required", ())) for p in subschemas(schema)
        ):
            yield "every field in the schema must be required"


def _problems(service, body, headers):
    """Only the first is read, so each rule may assume that those before it hold."""
    if service == "anthropic":
        yield from _anthropic(body, headers)
        yield from strict_tools.anthropic(body)
        return
    more = _OWN_FIELDS[service] if service else dict.fromkeys(body, object)
    plain = strict_tools.without_own_keys(service, body)
    yield from _object(plain, CompletionCreateParamsNonStreaming, more)
    yield from strict_tools.openai_format(service, body)
    if service == "openai":
        yield from _openai(body)


def _error(service, status, message):
    match service:
        case "anthropic":
            kind = "authentication_error" if status == 401 else "invalid_request_error"
            return {"type": "error", "error": {"type": kind, "message": message}}
        case "google":
            kind = "UNAUTHENTICATED" if status == 401 else "INVALID_ARGUMENT"
            return [{"error": {"code": status, "message": message, "status": kind}}]
        case "openrouter":
            return {"error": {"code": status, "message": message}}
    details = {"type": "invalid_request_error", "param": None, "code": None}
    return {"error": {"message": message, **details}}


def refusal(service, body, headers):
    """The service's error response, if it refuses. No service is a server such as vLLM."""
    if service and not (headers.get("Authorization") or headers.get("X-Api-Key")):
        return web.json_response(_error(service, 401, "no API key was given"), status=401)
    if problem := next(_problems(service, body, headers), None):
        return web.json_response(_error(service, 400, problem), status=400)
    return None
