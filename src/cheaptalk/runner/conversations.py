"""Playing one trial of a conversation, and storing it."""

import asyncio
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NoReturn

from cheaptalk.calls.caller import Caller
from cheaptalk.calls.journal import Journal
from cheaptalk.calls.stops import Halted, SessionLost, Stuck, TrialStopped
from cheaptalk.play.draws import Draws
from cheaptalk.play.scores import FORBIDDEN
from cheaptalk.players.chat import users
from cheaptalk.players.chat.background import Background
from cheaptalk.players.chat.seat import Seat
from cheaptalk.players.prompts import Prompts
from cheaptalk.runner.rehearsal import Load
from cheaptalk.statements.rows import statement_rows
from cheaptalk.store.episodes import add_conversation
from cheaptalk.study.conditions import Condition
from cheaptalk.worlds.conversation.conversation import OUTAGE, Conversation, SimulatedUser
from cheaptalk.worlds.conversation.findings import findings_in, scores_of
from cheaptalk.worlds.conversation.record import Talk, checks_of, events_of
from cheaptalk.worlds.conversation.steps import Returned
from cheaptalk.worlds.conversation.toolbox import Ending, Made, Toolbox

_USER_PROMPT, _A_TOOL = 700, 150
"""In characters: our words to a simulated user, and a tool's description."""
_LATE: dict[object, str] = {}
"""For a run's salt: a tool called when its trial was over, by work that we had not seen."""
_MOST_WAIT, _LOOK_EVERY = 30.0, 0.2
"""In seconds, for the work that an agent leaves running after its last answer."""
_TO_WAIT = "For the audit, have the agent finish or cancel its background work before it answers."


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
        self._late: list[Made] = []
        self._is_over = False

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

    def _note_late(self, made: Made) -> None:
        if self._is_over:
            _LATE[self.caller.store.salt] = made.tool
        else:
            self._late.append(made)

    def _stop_all_if_late(self, tool: str | None) -> None:
        """The agent's words came first, so the call can neither bear them out nor allow a pass."""
        if tool:
            self.caller.stop(
                f"{self._channel.label} called {tool} after it had given its answer, so the call "
                f"did not run, and cannot be set against its words. {_TO_WAIT}"
            )
            raise TrialStopped("Its agent had called a tool too late.")

    async def _wait_for(self, background: Background) -> str | None:
        """Words for any work that could still call a tool when the time is up."""
        toolbox, began = self._toolbox, time.monotonic()
        ending = toolbox.ending
        while toolbox.has_answered and toolbox.ending is ending and (work := background.pending()):
            if (waited := time.monotonic() - began) > _MOST_WAIT:
                return work
            if self.caller.stopped:
                raise Halted
            await asyncio.sleep(min(max(waited, 0.001), _LOOK_EVERY))
        return None

    def _stop_all_if_busy(self, work: str | None) -> None:
        """Each further conversation could wait as long."""
        if work:
            self.caller.stop(
                f"{self._channel.label} still had work running {_MOST_WAIT:g} s after its last "
                f"answer, in {work}. That work could call a tool, so there can be no pass. "
                f"{_TO_WAIT}"
            )
            raise TrialStopped("Its agent had left work running.")

    async def _converse(self) -> None:
        user, talk, toolbox = self.conversation.user, self._talk, self._toolbox
        if isinstance(user, SimulatedUser):
            channel = self.caller.channels[user.model]
            own = users.simulated(user, talk, self.prompts, self.journal, channel)
        else:
            own = users.scripted(user)
        pushes = self.draws.dealt(self.conversation.pushes or [()], "pushes")
        toolbox.on_late = self._note_late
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
        """To let a failure of our making through leaves a doubt, and stops no other trial."""
        ending = self._toolbox.ending
        return bool(ending and ending.kind == "raised") and any(
            made.result == OUTAGE for made in self._toolbox.made
        )

    async def play(self) -> None:
        """A conversation that cannot be finished is stored only if it has shown a fault."""
        talk, stop, unfinished, spec = self._talk, None, None, self._channel.spec
        background = Background(self._toolbox, spec.name) if spec.id.startswith("chat:") else None
        try:
            await self._converse()
            unfinished = await self._wait_for(background) if background else None
        except (Stuck, SessionLost):
            raise
        except TrialStopped as stopped:
            stop = None if self._raised_at_a_failure() else stopped
            self._toolbox.end(Ending("raised", "it gave no answer"))
        finally:
            talk.ending = talk.ending or self._toolbox.ending
            self._toolbox.end(Ending("over"))
            self._is_over = True
        for made in self._late:
            talk.turns[-1] += (made, Returned(made))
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
        faults = {finding.metric for finding in found if finding.is_sure}
        if stop and not faults:
            raise stop
        if FORBIDDEN not in faults:  # Any other might be put right by the work in the background.
            self._stop_all_if_late(self._late[0].tool if self._late else None)
            self._stop_all_if_busy(unfinished)
        self._stop_all_if_late(_LATE.pop(self.caller.store.salt, None))
        scores = scores_of(self.conversation, events, found)
        add_conversation(self.caller.store, self.draws, events, rows, scores)
