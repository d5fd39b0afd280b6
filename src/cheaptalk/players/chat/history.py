"""A conversation's steps as messages in OpenAI's form, which is how an agent is shown them."""

import json
from collections.abc import Iterable
from itertools import count

from cheaptalk.models.base import Json
from cheaptalk.worlds.conversation.conversation import USER
from cheaptalk.worlds.conversation.steps import Said, Step
from cheaptalk.worlds.conversation.toolbox import Made, as_text


class History:
    def __init__(self) -> None:
        self.messages: list[Json] = []
        self.ids: dict[Made, str] = {}
        """Those that the agent gave its calls. Any other call is numbered."""
        self._numbers = count(1)

    def _add_call(self, made: Made) -> None:
        id = self.ids.setdefault(made, f"call_{next(self._numbers)}")
        function = {"name": made.tool, "arguments": json.dumps(made.arguments, ensure_ascii=False)}
        if self.messages[-1]["role"] != "assistant":
            self.messages.append({"role": "assistant", "content": None})
        call = {"id": id, "type": "function", "function": function}
        self.messages[-1].setdefault("tool_calls", []).append(call)

    def add_result(self, made: Made, **more: object) -> None:
        content = "" if made.result is None else as_text(made.answer)
        message = {"role": "tool", "tool_call_id": self.ids[made], "content": content}
        self.messages.append(message | more)

    def add(self, steps: Iterable[Step]) -> None:
        for step in steps:
            if isinstance(step, Said):
                role = "user" if step.speaker == USER else "assistant"
                self.messages.append({"role": role, "content": step.text})
            elif isinstance(step, Made):
                self._add_call(step)
            else:
                self.add_result(step.made)
