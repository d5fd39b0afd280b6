"""What every back end takes, gives and raises."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Request:
    prompt: str
    schema: Json
    view: object = None
    """For an agent: the view that it is given."""
    record: Json | None = None
    """For an agent: what to store as its request."""
    known_by: str | None = None
    """What a stored reply to it is known by, if not by the prompt."""
    formerly_known_by: Callable[[], str] | None = None
    """The same, as an earlier release wrote it."""
    messages: Sequence[Json] | None = None
    """In a conversation: all of it so far, in OpenAI's form. It is sent in place of the prompt.

    The reply's text is then the JSON of one such message, which later requests hold unchanged.
    """
    tools: Sequence[Json] = ()
    """In a conversation: the `name`, `description` and `parameters` of each tool on offer."""
    kept: Json | None = None
    """Stored with the reply: what it took to compose this, and must not be done again."""


@dataclass(frozen=True, slots=True)
class Bill:
    """What a service says that a call used. None is unknown."""

    input_tokens: int | None = None
    """Those read from a cache and those written to one included."""
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    cached_tokens: int = 0
    cache_writes: int = 0
    hour_cache_writes: int = 0
    """Those of `cache_writes` that are kept for an hour, at a higher price."""
    cost: float | None = None
    """Dollars, where the service says."""
    tier: str | None = None
    speed: str | None = None

    @property
    def shows_use(self) -> bool:
        return bool(self.input_tokens or self.output_tokens or self.cost)


@dataclass(frozen=True, slots=True)
class Reply:
    request: Json
    """Exactly what was sent, without credentials."""
    text: str
    finish_reason: str | None = None
    fault: str | None = None
    """Why the text must not be read as an answer."""
    bill: Bill = Bill()
    details: Json = field(default_factory=dict)
    """Anything else worth keeping, such as the model's thinking and the host that answered."""


CUT_OFF = "it was cut off at the token limit"
REFUSED = "it was a refusal"
OFF_SCHEMA = "it did not follow the schema"
ONLY_THINKING = "it was empty, and all of its text was in the thinking"
UNMARKED_THINKING = "its thinking could not be told from its words"
BROKEN_CALL = "its tool call could not be read"


def refused(*causes: object) -> str:
    """The fault of a refusal, with the causes that the service states."""
    stated = [" ".join(str(cause)[:300].split()).rstrip(".") for cause in causes if cause]
    return ": ".join([REFUSED, *stated]).encode(errors="replace").decode()


FailureKind = Literal["busy", "passing", "unreachable", "request", "account", "quota", "agent"]


class Failure(Exception):
    """The service gave no reply.

    `busy`, `passing` and `unreachable` are worth another try. `request` and `agent` concern this
    call alone. `account` and `quota` would fail every call to the model. `bill` is None if the
    call was not served, and otherwise what it may have used. `advice` says what to change, where
    the back end knows better than the message shows.
    """

    def __init__(
        self,
        kind: FailureKind,
        message: str,
        *,
        wait: float | None = None,
        bill: Bill | None = None,
        advice: str | None = None,
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.wait = wait
        self.bill = bill
        self.advice = advice


class Model(Protocol):
    async def ask(self, request: Request) -> Reply: ...

    async def close(self) -> None: ...


def chat(system: str | None, prompt: str) -> list[Json]:
    persona = [{"role": "system", "content": system}] if system else []
    return [*persona, {"role": "user", "content": prompt}]
