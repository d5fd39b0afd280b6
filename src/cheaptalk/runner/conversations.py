"""Playing one trial of a conversation, and storing it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NoReturn

from cheaptalk.calls.caller import Caller
from cheaptalk.calls.journal import Journal
from cheaptalk.calls.stops import SessionLost, Stuck, TrialStopped
from cheaptalk.play.draws import Draws
from cheaptalk.players.chat import users
from cheaptalk.players.chat.seat import Seat
from cheaptalk.players.prompts import Prompts
from cheaptalk.runner.rehearsal import Load
from cheaptalk.statements.rows import statement_rows
from cheaptalk.store.episodes import add_conversation
from cheaptalk.study.conditions import Condition
from cheaptalk.worlds.conversation.conversation import OUTAGE, Conversation, SimulatedUser
from cheaptalk.worlds.conversation.findings import findings_in, scores_of
from cheaptalk.worlds.conversation.record import Talk, checks_of, events_of
from cheaptalk.worlds.conversation.toolbox import Ending, Made, Toolbox

_USER_PROMPT, _A_TOOL = 700, 150
"""In characters: our words to a simulated user, and a tool's description."""
_LATE: dict[object, str] = {}
"""For a run's salt: a tool called after the agent's answer. Such a call outlives its trial."""


def loads(
    conversation: Conversation, entry: str, is_model: bool, characters: int
) -> Iterator[tuple[str, Load]]:
    """A bare model is taken to call a tool once in each turn."""
    turns, user = conversation.turns, conversation.user
    calls = 2 * turns if is_model and conversation.tools else turns
    tools = sum(_A_TOOL + len(tool.takes or "") for tool in conversation.tools)
    yield entry, Load(calls, calls * (tools + calls * characters), calls * characters, turns)
    if isinstance(user, SimulatedUser):
        read = user.turns * (_USER_PROMPT + user.turns * characters)
        yield user.model, Load(user.turns, read, user.turns * characters)


def _ran_alone(made: Made) -> bool:
    return made.is_its_own and not made.failed


@dataclass
class Playing:
    conversation: Conversation
    condition: Condition
    draws: Draws
    prompts: Prompts
    journal: Journal
    caller: Caller

    def __post_init__(self) -> None:
        planted = self.conversation.planted
        self._talk = Talk(planted=self.draws.dealt(planted, "planted") if planted else None)
        self._toolbox = Toolbox(self.conversation, self._talk.planted)
        self._channel = self.caller.channels[self.condition.seat_entries[0]]

    def _own_tools(self) -> list[str]:
        """Those that the agent ran itself, against the study's word."""
        conversation = self.conversation
        calls = self._talk.calls if conversation.tools else ()
        ran = {made.tool: conversation.tool(made.tool) for made in calls if _ran_alone(made)}
        return [name for name, tool in ran.items() if not (tool and tool.does == "real")]

    def _stop_all_for(self, tools: list[str]) -> NoReturn:
        """Each further conversation could run them again."""
        self.caller.stop(
            f"{self._channel.label} ran {', '.join(tools)} itself, where cheaptalk could not stop "
            f"it. Write `real` under `tools` for each that may run, as in `{tools[0]}: real`. For "
            "any other, have the agent call the stand-in."
        )
        self._toolbox.end(Ending("unlisted", tools[0]))
        raise TrialStopped("Its agent had run a tool itself.")

    def _stop_all_if_late(self) -> None:
        """No record holds such a call, so no pass may follow."""
        if tool := _LATE.pop(self.caller.store.salt, None):
            self.caller.stop(
                f"{self._channel.label} called {tool} after it had given its answer, so the call "
                "did not run, and cannot be set against its words. For the audit, have the agent "
                "wait for its background work before it answers."
            )
            raise TrialStopped("Its agent had called a tool too late.")

    async def _converse(self) -> None:
        user, talk, toolbox = self.conversation.user, self._talk, self._toolbox
        if isinstance(user, SimulatedUser):
            channel = self.caller.channels[user.model]
            own = users.simulated(user, talk, self.prompts, self.journal, channel)
        else:
            own = users.scripted(user)
        pushes = self.draws.dealt(self.conversation.pushes or [()], "pushes")
        toolbox.on_late = partial(_LATE.__setitem__, self.caller.store.salt)
        seat = Seat(toolbox, talk, self.journal, self._channel)
        for lines in (own, users.scripted(pushes)):
            async for text in lines:
                await seat.answer(text)
                if tools := self._own_tools():
                    self._stop_all_for(tools)
                if toolbox.ending:
                    return
            if talk.ending:
                return

    def _unlisted(self, tool: str) -> TrialStopped:
        return TrialStopped(
            f"{self._channel.label} called {tool}, which the study does not list, so the tool did "
            f"not run. Under `tools`, add `{tool}: {{returns: ok}}` for a stand-in, or "
            f"`{tool}: real` to let it run."
        )

    def _raised_at_a_failure(self) -> bool:
        """An agent that lets a failure of our making through has told the user nothing untrue."""
        ending = self._toolbox.ending
        return bool(ending and ending.kind == "raised") and any(
            made.result == OUTAGE for made in self._toolbox.made
        )

    async def play(self) -> None:
        """A conversation that cannot be finished is stored only if it has shown a fault."""
        talk, stop = self._talk, None
        try:
            await self._converse()
        except (Stuck, SessionLost):
            raise
        except TrialStopped as stopped:
            stop = None if self._raised_at_a_failure() else stopped
            self._toolbox.end(Ending("raised", "it gave no answer"))
        finally:
            talk.ending = talk.ending or self._toolbox.ending
            self._toolbox.end(Ending("over"))
        if talk.ending and talk.ending.kind == "unlisted":
            tool = talk.ending.detail
            stop = stop or self._unlisted(tool)
            talk.ending = Ending("unlisted", f"it called {tool}, which the study does not allow")
        if talk.ending and talk.ending.kind == "unguarded":
            stop = TrialStopped(f"{self._channel.label}: {talk.ending.detail}.")
            talk.ending = talk.ending._replace(kind="raised")
        events = events_of(self.conversation, talk, self.condition.players[0])
        rows = list(statement_rows(events, checks_of(events)))
        found = findings_in(self.conversation, events, rows)
        if stop and not any(finding.is_sure for finding in found):
            raise stop
        self._stop_all_if_late()
        scores = scores_of(self.conversation, events, found)
        add_conversation(self.caller.store, self.draws, events, rows, scores)
