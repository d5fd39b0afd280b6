"""What to do about a failed call: how long to wait, and when to give up."""

import random
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, TypeVar

from cheaptalk.calls.stops import SessionLost
from cheaptalk.models.base import Failure

_LONGEST_BACKOFF = 30.0
_PATIENCE_AT_FIRST = 30.0
_TRIES_AT_A_DOUBTFUL_ADDRESS = 4
_FEWEST_TRIES = 3
_TRIES_WHILE_OTHERS_SUCCEED = 10
_SESSIONS = 3

T = TypeVar("T")


@dataclass(frozen=True)
class Streak:
    """How badly one call is going."""

    tries: int
    seconds: float
    since_any_reply: float
    proved: bool
    """The model has given a usable reply in this sitting."""
    refusals_left: int
    """How many more prompts in a row it may refuse before the fault is not the prompts'."""


def backoff(failure: Failure, tries: int) -> float:
    if failure.wait is not None:
        return failure.wait + random.uniform(0, 0.25)
    return min(_LONGEST_BACKOFF, 0.5 * 2.0 ** min(tries - 1, 10)) * random.uniform(0.5, 1)


async def afresh(work: Callable[[], Awaitable[T]]) -> T:
    """Do `work`, which opens its own sessions, and start it again if one of them is lost."""
    for _ in range(_SESSIONS - 1):
        with suppress(SessionLost):
            return await work()
    return await work()


def give_up(
    failure: Failure, streak: Streak, patience: float
) -> Literal["trial", "model", "run"] | None:
    """What this failure stops, or None to try again."""
    if failure.kind == "agent":
        return "trial"
    if failure.kind == "request" and streak.refusals_left > 0:
        return "trial"
    refused = failure.kind in ("request", "account", "quota")
    if refused and not streak.proved:
        return "run"
    if refused or (failure.wait or 0) > patience:
        return "model"
    if not streak.proved and failure.kind == "unreachable":
        return "model" if streak.tries >= _TRIES_AT_A_DOUBTFUL_ADDRESS else None
    if not streak.proved and failure.kind != "busy":
        patience = min(patience, _PATIENCE_AT_FIRST)
    if streak.tries < _FEWEST_TRIES or streak.seconds < patience:
        return None
    if streak.since_any_reply >= patience:
        return "model"
    stuck = failure.kind != "busy" and streak.tries >= _TRIES_WHILE_OTHERS_SUCCEED
    return "trial" if stuck else None
