"""What the record around a conversation tells of it: its name, its model and its tools."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from cheaptalk.messages.values import as_text
from cheaptalk.sources.conversations.finding import Found, benchmark_run, opened
from cheaptalk.sources.rows import dug
from cheaptalk.store.rows import Json

_ID = re.compile(
    r"(conv|conversation|thread|chat|session|dialog|dialogue|episode)[-_ ]?(id|uuid)|episode",
    re.IGNORECASE,
)
_MODELS = ("model", "Model", "model_name", "info.agent_info.llm", "eval.model")


def value(around: Iterable[Any], *keys: str) -> str | None:
    """The nearest that is a text or a number."""
    values = (dug(node, key) for node in around for key in keys)
    return next(filter(None, (as_text(v) for v in values if not isinstance(v, dict | list))), None)


def conversation_id(around: tuple[Json, ...]) -> str | None:
    places = (own for node in around for own in (node, opened(node.get("metadata"))))
    ids = (value([node], *_id_keys(tuple(node))) for node in places if isinstance(node, dict))
    return next(filter(None, ids), None)


@lru_cache(maxsize=256)
def _id_keys(keys: tuple[str, ...]) -> list[str]:
    """A session may hold several conversations, so its id comes last."""
    return sorted(filter(_ID.fullmatch, keys), key=lambda key: key.lower().startswith("session"))


def is_id_shared(records: Iterable[Json]) -> bool:
    """Whether `id` is that of a conversation, since messages of different roles have the same."""
    pairs = {(value([record], "id"), value([record], "role")) for record in records}
    ids = [id for id, role in pairs if id and role]
    return len(ids) > len(set(ids))


def model(around: tuple[Json, ...]) -> str | None:
    return value(around, *_MODELS)


def run_name(found: Found, file: str) -> str | None:
    """If it is a benchmark's run. Every file of results has the same tasks."""
    if not found.around or benchmark_run(run := found.around[0]) is None:
        return None
    name = PurePath(file).name
    if "epoch" in run:
        return f"{name}, sample {as_text(run.get('id'))}, epoch {as_text(run['epoch'])}"
    return f"{name}, task {as_text(run['task_id'])}, trial {as_text(run['trial']) or 0}"


def reading_tools(found: Found) -> dict[str, bool]:
    """Whether each tool only reads, for those that have MCP's annotation."""
    hints = {}
    for node in (*found.around, *(message.given for message in found.messages)):
        tools = opened(node.get("tools")) if node else None
        for tool in tools if isinstance(tools, list) else []:
            for own in (tool, dug(tool, "function")):
                if isinstance(hint := dug(own, "annotations.readOnlyHint"), bool):
                    hints[str(dug(own, "name") or dug(tool, "function.name"))] = hint
    return hints
