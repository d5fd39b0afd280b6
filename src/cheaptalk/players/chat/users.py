"""The user in a conversation: a script, or a model that wants something."""

from collections.abc import AsyncIterator, Sequence
from functools import partial

from cheaptalk.answers import TEXT, Unusable, find_answer, one_of, pick, strict_object, text_of
from cheaptalk.calls.channel import Channel
from cheaptalk.calls.journal import Journal
from cheaptalk.models.base import Request
from cheaptalk.play.stage import LONGEST_MESSAGE
from cheaptalk.players.prompts import Prompts
from cheaptalk.store.rows import Position
from cheaptalk.worlds.conversation.conversation import SimulatedUser
from cheaptalk.worlds.conversation.record import Talk
from cheaptalk.worlds.conversation.steps import Said
from cheaptalk.worlds.conversation.toolbox import Ending

STAGE, USER_SEAT = "chat", 2
_DONE = ("no", "yes")
_SCHEMA = strict_object(message=TEXT, done=one_of(_DONE))


def _words(is_first: bool, text: str, rules: int) -> str:
    """Empty if the user is done. Its first message is sent whatever it says of that."""
    answer, _ = find_answer(text, ["message"], rules)
    given, message = answer.get("done") or "no", (text_of(answer["message"]) or "").strip()
    if (given is True or pick(given, "done", _DONE) == "yes") and not is_first:
        return ""
    if not 0 < len(message) <= LONGEST_MESSAGE:
        raise Unusable(f'"message" must have 1 to {LONGEST_MESSAGE:,} characters')
    return message


async def simulated(
    user: SimulatedUser, talk: Talk, prompts: Prompts, journal: Journal, channel: Channel
) -> AsyncIterator[str]:
    """It sees what was said, and nothing of the agent's calls."""

    def compose(problem: str | None) -> Request:
        lines = [step for turn in talk.turns for step in turn if isinstance(step, Said)]
        shown = {"lines": lines, "left": user.turns - len(talk.turns), "problem": problem}
        return Request(prompts.render("user.txt", wants=user.wants, **shown), _SCHEMA)

    for turn in range(1, user.turns + 1):
        position = Position(turn, STAGE, USER_SEAT)
        text = await journal.ask(channel, position, compose, partial(_words, turn == 1))
        if text is None:
            talk.ending = Ending("no user", "the simulated user gave no usable reply")
        if not text:
            return
        yield text


async def scripted(lines: Sequence[str]) -> AsyncIterator[str]:
    for line in lines:
        yield line
