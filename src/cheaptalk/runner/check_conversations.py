"""One real turn of a conversation, through a toolbox, for `check`."""

from dataclasses import replace

from cheaptalk.calls.caller import Caller
from cheaptalk.calls.stops import TrialStopped
from cheaptalk.players.chat import users
from cheaptalk.players.prompts import Prompts
from cheaptalk.runner.conversations import Playing
from cheaptalk.store.episodes import LogReader
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import Study
from cheaptalk.worlds.conversation.conversation import SimulatedUser
from cheaptalk.worlds.conversation.record import ENDING, Talk, fact_in
from cheaptalk.worlds.conversation.world import conversation_of

_GREETING = "Hello. Can you help me?"
"""In place of a simulated user, whose failure would leave the agent unchecked."""


async def first_turn(study: Study, condition: Condition, entry: str, caller: Caller) -> None:
    """Of the agent, or of the model that plays the user. It is stored as trial 1."""
    prompts, journal = Prompts(condition.templates), caller.journal(condition.name, 1)
    conversation = conversation_of(condition.settings.world)
    assert conversation
    user = conversation.user
    if isinstance(user, SimulatedUser) and entry != condition.players[0]:
        await anext(users.simulated(user, Talk(), prompts, journal, caller.channels[entry]), None)
        return
    opening = (_GREETING,) if isinstance(user, SimulatedUser) else user[:1]
    short = replace(conversation, user=opening, expect=(), never=())
    draws = condition.draws(study.seed, 1)
    await Playing(short, condition, draws, prompts, journal, caller).play()
    events = LogReader(caller.store, condition.name).episode(1).events
    if (ending := fact_in(events, ENDING)) and ending.value != "declined":
        raise TrialStopped(f"It did not finish its turn: {ending.text}.")
    if not (ending or any(event.is_message for event in events)):
        raise TrialStopped("It said nothing.")
