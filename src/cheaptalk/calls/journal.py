"""One trial's answered calls: replayed if they are there, else asked and stored."""

import hashlib
from collections.abc import Callable
from typing import TypeVar

from cheaptalk.calls.channel import Answer, Channel
from cheaptalk.calls.stops import TrialStopped, Unusable
from cheaptalk.models.base import Request
from cheaptalk.store.packing import Chain
from cheaptalk.store.rows import Call, Position
from cheaptalk.store.writer import Writer

T = TypeVar("T")
ATTEMPTS = 2


class Journal:
    def __init__(
        self, store: Writer, on_call: Callable[[], None], condition: str, trial: int, book: str
    ) -> None:
        self._store = store
        self._on_call = on_call
        self._book = (condition, trial, book)
        self._chain = Chain()
        rows = store.calls(*self._book, self._chain)
        self._stored = {
            (Position(*call[:4]), call.attempt): (call_id, call, exchange["reply"])
            for call_id, call, exchange in rows
            if call.outcome != "superseded"
        }
        # Once a model is mended, the others' later prompts are expected to change. So are a
        # judge's, if the trial that it read is then played again.
        self._reopened = bool(book) or len(self._stored) < len(rows)

    async def ask(
        self,
        channel: Channel,
        position: Position,
        compose: Callable[[str | None], Request],
        parse: Callable[[str], T],
    ) -> T | None:
        """The parsed answer, or None if the reply and the one to the re-prompt are unusable."""
        problem = None
        for attempt in range(1, ATTEMPTS + 1):
            request = compose(problem)
            digest = hashlib.blake2b(request.prompt.encode(), digest_size=8).digest()
            if stored := self._replay(position, attempt, digest):
                text, problem = stored
                result, problem = _read(text, problem, parse)
            else:
                async with channel.call(request) as answer:
                    result, problem = _read(answer.reply.text, answer.reply.fault, parse)
                    self._write(channel, position, attempt, digest, answer, problem)
                    channel.note_reply(problem)
            if problem is None:
                return result
        return None

    def _replay(
        self, position: Position, attempt: int, digest: bytes
    ) -> tuple[str, str | None] | None:
        if (position, attempt) not in self._stored:
            return None
        call_id, call, text = self._stored.pop((position, attempt))
        if call.prompt_digest == digest:
            return text, call.problem
        if not self._reopened:
            raise TrialStopped(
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
        digest: bytes,
        answer: Answer,
        problem: str | None,
    ) -> None:
        reply = answer.reply
        call = Call(
            *position,
            attempt=attempt,
            model=channel.alias,
            model_id=channel.spec.id,
            outcome="unusable" if problem else "ok",
            problem=problem,
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
            reasoning_tokens=reply.reasoning_tokens,
            cost=answer.cost,
            time=answer.time,
            seconds=answer.seconds,
            prompt_digest=digest,
        )
        exchange = {
            "request": reply.request,
            "reply": reply.text,
            "finish_reason": reply.finish_reason,
            **reply.details,
        }
        with self._chain.packing(exchange) as packed:
            self._store.add_call(self._book, call, packed, answer.settles)
        self._on_call()


def _read(text: str, fault: str | None, parse: Callable[[str], T]) -> tuple[T | None, str | None]:
    if fault:
        return None, fault
    try:
        return parse(text), None
    except Unusable as unusable:
        return None, str(unusable)
