"""LangChain's messages, as `messages_to_dict`, `model_dump` and `dumpd` write them."""

from cheaptalk.answers import Json
from cheaptalk.messages import blocks, chat
from cheaptalk.messages.message import Call, Message, Part, role_named


def _calls(fields: Json) -> list[Part]:
    """One whose arguments could not be parsed never ran."""
    invalid = [
        Call(call.get("id"), call.get("name"), call.get("args"), failed=True)
        for call in fields.get("invalid_tool_calls") or []
    ]
    return [*chat.calls(fields), *invalid] or chat.calls(fields.get("additional_kwargs") or {})


def message(given: Json) -> Message | None:
    kind, fields = given.get("type"), given
    if kind == "constructor" and given.get("lc") and isinstance(given.get("kwargs"), dict):
        kind, fields = given["id"][-1], given["kwargs"]
    elif isinstance(given.get("data"), dict):
        fields = given["data"]
    kind = str(kind).removesuffix("Chunk").removesuffix("Message")
    role = role_named(fields.get("role") if kind.lower() == "chat" else kind)
    if not role or "content" not in fields:
        return None
    if role == "tool":
        return Message(role, [chat.result(fields)])
    calls = _calls(fields)
    # The content may hold the calls too, and after a stream those have no arguments.
    ids = [call.id for call in calls if isinstance(call, Call)]
    content = blocks.parts(fields["content"])
    parts = [part for part in content if not (isinstance(part, Call) and part.id in ids)] + calls
    about = fields.get("response_metadata") or {}
    model = about.get("model_name") or about.get("model")
    return Message(role, parts, fields.get("name"), model)
