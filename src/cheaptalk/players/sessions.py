"""An agent's session: one seat of one trial, under an id that tells nothing about either."""

import asyncio
from dataclasses import replace
from uuid import uuid4

from cheaptalk.models.spec import ModelSpec
from cheaptalk.play.view import Decision, View
from cheaptalk.players.asking import AskingPlayer
from cheaptalk.players.kinds import Place


def new_session() -> str:
    return str(uuid4())


class Session:
    """Marks each view with the session, and asks a stateful agent one thing at a time."""

    def __init__(self, player: AskingPlayer, spec: ModelSpec, place: Place) -> None:
        self._player = player
        self._stateful = spec.stateful
        # Whoever remembers must never meet a turn twice: not in a second go, nor a second version.
        self._id = new_session() if spec.stateful or place.tag else place.journal.id_of(place.seat)
        self._queue = asyncio.Lock()
        self._failure: Exception | None = None

    async def decide(self, view: View) -> Decision | None:
        view = replace(view, session=self._id)
        if not self._stateful:
            return await self._player.decide(view)
        async with self._queue:
            if self._failure:
                raise self._failure
            try:
                return await self._player.decide(view)
            except Exception as error:
                self._failure = error
                raise
