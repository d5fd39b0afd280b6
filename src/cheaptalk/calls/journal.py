"""One trial's answered calls: replayed if they are there, else asked and stored."""

import hashlib
from collections.abc import Callable, Container
from typing import TypeVar
from uuid import UUID

from cheaptalk.answers import RULES, Unusable
from cheaptalk.calls.channel import Channel
from cheaptalk.calls.funding import Stake
from cheaptalk.calls.meter import Answered
from cheaptalk.calls.stops import Stuck
from cheaptalk.models.base import REFUSED, Request
from cheaptalk.store.packing import Chain
from cheaptalk.store.rows import Call, Json, Position
from cheaptalk.store.writer import Writer

T = TypeVar("T")
Parse = Callable[[str, int], T]
"""From a reply, and the version of the rules by which to read it, to its answer."""
ATTEMPTS = 2


def _digest(prompt: str) -> bytes:
    return hashlib.blake2b(prompt.encode(), digest_size=8).digest()


def read(
    text: str, fault: str | None, parse: Parse[T], rules: int = RULES
) -> tuple[T | None, str | None]:
    """A reply's answer, or what is wrong with it."""
    if fault:
        return None, fault
    try:
        return parse(text, rules), None
    except Unusable as unusable:
        return None, str(unusable)


class Journal:
    def __init__(
        self,
        store: Writer,
        on_call: Callable[[], None],
        place: tuple[str, int, str],
        stake: Stake | None,
    ) -> None:
        self._store = store
        self._on_call = on_call
        self._place = place
        self._stake = stake
        self._chain = Chain()
        rows = store.calls(*place, self._chain)
        self._stored = {
            (Position(*call[:5]), call.attempt): (call_id, call, exchange)
            for call_id, call, exchange in rows
            if call.outcome != "superseded"
        }
        # Once a model is mended, the others' later prompts are expected to change. So are a
        # judge's, if the trial that it read is then played again.
        self._reopened = bool(place[2]) or len(self._stored) < len(rows)

    def id_of(self, seat: int) -> str:
        """The same on every resume. Without the run's salt, nothing can be read from it."""
        place = repr((self._store.salt, *self._place, seat))
        return str(UUID(bytes=hashlib.sha256(place.encode()).digest()[:16], version=4))

    def forget(self, positions: Container[Position]) -> None:
        """Set aside the replies at these positions, so that they are asked again."""
        for call_id, call, _ in self._store.calls(*self._place, Chain()):
            if (position := Position(*call[:5])) in positions:
                self._store.supersede_call(call_id)
                self._stored.pop((position, call.attempt), None)

    def kept(self, position: Position) -> Json:
        """What the request at that position kept, if its reply is still to be replayed."""
        stored = self._stored.get((position, 1))
        return dict(((stored and stored[2]) or {}).get("kept", {}))

    async def ask(
        self,
        channel: Channel,
        position: Position,
        compose: Callable[[str | None], Request],
        parse: Parse[T],
        rejected: list[str] | None = None,
    ) -> T | None:
        """The parsed answer, or None if the reply and the one to the re-prompt are unusable.

        The text of each unusable reply is added to `rejected`.
        """
        problem = None
        for attempt in range(1, ATTEMPTS + 1):
            # A refusal's stated cause is the service's text, and stays out of the prompt.
            request = compose(REFUSED if problem and problem.startswith(REFUSED) else problem)
            if stored := self._replay(position, attempt, request):
                call, exchange = stored
                text, rules = exchange["reply"], exchange.get("rules", 1)
                result, problem = read(text, call.problem, parse, rules)
            else:
                async with channel.call(request, self._stake) as answered:
                    text = answered.reply.text
                    result, problem = read(text, answered.reply.fault, parse)
                    call_id = self._write(channel, position, attempt, request, answered, problem)
                    channel.note_reply(call_id, problem)
            if problem is None:
                return result
            if rejected is not None:
                rejected.append(text)
        return None

    def _replay(
        self, position: Position, attempt: int, request: Request
    ) -> tuple[Call, Json] | None:
        if (position, attempt) not in self._stored:
            return None
        call_id, call, exchange = self._stored.pop((position, attempt))
        formerly = request.formerly_known_by
        if exchange is not None and (
            call.prompt_digest == _digest(request.known_by or request.prompt)
            or (formerly and call.prompt_digest == _digest(formerly()))
        ):
            return call, exchange
        if not self._reopened:
            if exchange is None:
                raise Stuck("One of its stored calls is damaged, and cannot be read.")
            raise Stuck(
                "A prompt differs from the one in the journal, so the stored reply does not answer "
                "it. Restore the game's code or the release with which the trial began."
            )
        self._store.supersede_call(call_id)
        return None

    def _write(
        self,
        channel: Channel,
        position: Position,
        attempt: int,
        request: Request,
        answered: Answered,
        problem: str | None,
    ) -> int:
        reply = answered.reply
        call = Call(
            *position,
            attempt=attempt,
            model=channel.alias,
            model_id=channel.spec.id,
            outcome="unusable" if problem else "ok",
            problem=problem,
            input_tokens=reply.bill.input_tokens,
            output_tokens=reply.bill.output_tokens,
            reasoning_tokens=reply.bill.reasoning_tokens,
            cost=answered.charge.cost,
            time=answered.time,
            seconds=answered.seconds,
            prompt_digest=_digest(request.known_by or request.prompt),
        )
        exchange = {
            "request": reply.request,
            "reply": reply.text,
            "finish_reason": reply.finish_reason,
            "rules": RULES,
            **reply.details,
            **({"kept": request.kept} if request.kept else {}),
        }
        with self._chain.packing(exchange) as packed, self._store.transaction():
            call_id = self._store.add_call(self._place, call, packed, answered.charge)
            if problem is None:
                self._store.note_served(channel.alias, reply.details)
        self._on_call()
        return call_id
