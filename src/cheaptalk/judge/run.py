"""Having a judge read a run."""

from collections.abc import Callable
from pathlib import Path

from cheaptalk.calls.caller import Caller, Progress
from cheaptalk.calls.jobs import Task, carry_out, work_through
from cheaptalk.errors import InputError
from cheaptalk.judge.messages import ReadMessages
from cheaptalk.judge.turns import ReadTurns
from cheaptalk.models.connect import connect
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import choose
from cheaptalk.store.writer import Writer

Opener = Callable[[Writer, str, ModelSpec, int | None], Task]
_TASKS: dict[str, Opener] = {"turns": ReadTurns, "messages": ReadMessages}


def alias_of(spec: ModelSpec) -> str:
    return f"judge:{spec.id}"


async def read_new(spec: ModelSpec, caller: Caller) -> None:
    """Between the waves of a run. `caller` has a channel for this judge, who has read before."""
    task, trials_done = ReadMessages(caller.store, alias_of(spec), spec, None), caller.done
    await work_through(caller, task.alias, list(task.left()))
    caller.done = trials_done
    if list(task.left()):
        caller.stop("The reader has not read every message.")


def judge_run(
    folder: Path,
    spec: ModelSpec,
    sample: int | None,
    budget: float | None,
    progress: Callable[[Progress], None] | None,
    read: str = "turns",
) -> list[str]:
    """Read what this judge has not yet read, and return what kept it from finishing."""
    if not spec.is_language_model:
        raise InputError(f"a judge must be a language model, not {spec.id}")
    if sample is not None and sample < 1:
        raise InputError("--sample must be 1 or more")
    opener = _TASKS[choose("thing to read", read, _TASKS)]
    return carry_out(
        folder, lambda store: opener(store, alias_of(spec), spec, sample), connect, budget, progress
    )[1]
