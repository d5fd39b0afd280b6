"""What every back end takes, gives and raises."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Request:
    prompt: str
    schema: Json
    view: object = None
    """For a Python agent: the object that `prompt` spells out."""


@dataclass(frozen=True, slots=True)
class Reply:
    request: Json
    """Exactly what was sent, without credentials."""
    text: str
    finish_reason: str | None = None
    fault: str | None = None
    """Why the text must not be read as an answer: it was cut off, or it is a refusal."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int = 0
    reasoning_tokens: int | None = None
    cost: float | None = None
    """Dollars, where the service says."""
    details: Json = field(default_factory=dict)
    """Anything else worth keeping, such as the model's thinking and the host that answered."""


CUT_OFF = "it was cut off at the token limit"
REFUSED = "it was a refusal"

Kind = Literal["busy", "passing", "unreachable", "request", "account", "quota", "agent"]


class Failure(Exception):
    """The service gave no reply.

    `busy`, `passing` and `unreachable` are worth another try. `request` and `agent` concern this
    call alone. `account` and `quota` would fail every call to the model.
    """

    def __init__(
        self, kind: Kind, message: str, *, wait: float | None = None, maybe_billed: bool = False
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.wait = wait
        self.maybe_billed = maybe_billed


class Model(Protocol):
    async def ask(self, request: Request) -> Reply: ...

    async def close(self) -> None: ...


def chat(system: str | None, prompt: str) -> list[Json]:
    persona = [{"role": "system", "content": system}] if system else []
    return [*persona, {"role": "user", "content": prompt}]
