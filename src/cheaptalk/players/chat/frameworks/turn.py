"""What a framework's agent said and called in one turn, as messages in OpenAI's form."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from cheaptalk.models.base import Json
from cheaptalk.worlds.conversation.toolbox import Ending, Made, as_text


class Asked(NamedTuple):
    """A call as the framework's own messages have it."""

    tool: str
    arguments: Any
    result: str | None = None
    """Only if those messages say that it worked."""

    @property
    def sent(self) -> dict[str, Any]:
        try:
            found = (
                json.loads(self.arguments) if isinstance(self.arguments, str) else self.arguments
            )
        except ValueError:
            return {}
        return found if isinstance(found, dict) else {}


def waits_for(tools: Iterable[str]) -> Ending:
    what = " and ".join(dict.fromkeys(tools)) or "its next step"
    return Ending("declined", f"it waits for a person to approve {what}")


def _paired(steps: Sequence[str | Asked], made: Sequence[Made]) -> dict[int, Made]:
    """By its arguments, or else by its tool, since an agent may change them on the way."""
    asked = {place: step for place, step in enumerate(steps) if isinstance(step, Asked)}
    left, paired = list(made), {}
    for is_exact in (True, False):
        for place, step in asked.items():
            if place in paired or (not is_exact and step.result is None):
                continue
            for number, own in enumerate(left):
                has_them = step.sent.items() <= own.arguments.items()
                if own.tool == step.tool and (has_them or not is_exact):
                    paired[place] = left.pop(number)
                    break
    return paired


def _exchange(id: str, made: Made) -> list[Json]:
    function = {"name": made.tool, "arguments": as_text(made.arguments)}
    call = {"id": id, "type": "function", "function": function}
    messages: list[Json] = [{"role": "assistant", "content": None, "tool_calls": [call]}]
    if made.result is not None:
        result = {"role": "tool", "tool_call_id": id, "name": made.tool, "content": made.result}
        messages.append(result | {"is_error": made.failed})
    return messages


def messages(steps: Sequence[str | Asked], made: Sequence[Made]) -> list[Json]:
    """A call that never reached its tool is left out, as when a guardrail refused it."""
    paired = _paired(steps, made)
    found: list[Json] = []
    for place, step in enumerate(steps):
        if isinstance(step, str):
            if step.strip():
                found.append({"role": "assistant", "content": step})
        elif place in paired:
            found += _exchange(f"call_{place}", paired[place])
        elif step.result is not None:
            found += _exchange(f"call_{place}", Made(step.tool, step.sent, result=step.result))
    return found
