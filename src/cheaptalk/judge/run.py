"""Having a judge read a run, through the same journal and budget as play."""

from collections.abc import Callable
from pathlib import Path

from cheaptalk.calls.budget import open_budget
from cheaptalk.calls.caller import Caller, Progress
from cheaptalk.calls.jobs import do_all, work_through
from cheaptalk.calls.registration import register_models, silent_models
from cheaptalk.errors import InputError
from cheaptalk.judge.messages import ReadMessages
from cheaptalk.judge.task import Task
from cheaptalk.judge.turns import ReadTurns
from cheaptalk.models.access import find_access
from cheaptalk.models.connect import connect
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import choose
from cheaptalk.store.writer import Writer, write_run

_TASKS: dict[str, Callable[[Writer, str, int | None], Task]] = {
    "turns": ReadTurns,
    "messages": ReadMessages,
}


def alias_of(spec: ModelSpec) -> str:
    return f"judge:{spec.id}"


async def read_new(spec: ModelSpec, caller: Caller) -> None:
    """Between the waves of a run. `caller` has a channel for this judge, who has read before."""
    task, trials_done = ReadMessages(caller.store, alias_of(spec), None), caller.done
    await work_through(caller, task.judge, list(task.left()))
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
    open_task, alias = _TASKS[choose("thing to read", read, _TASKS)], alias_of(spec)
    specs = {alias: spec}
    with write_run(folder) as store:
        with store.transaction():
            register_models(store, specs)
            task = open_task(store, alias, sample)
            jobs = list(task.left())
            access = find_access(specs if jobs else {}, [Path()])
            ceiling = open_budget(store, budget, specs, specs)
            store.stamp()
        if jobs:
            caller = Caller(store, specs, access, ceiling, connect)
            do_all(caller, alias, jobs, task.total, progress)
            if left := len(list(task.left())):
                done = f"{task.total - left:,} of {task.total:,} {task.unit} are read."
                return [*caller.problems(), done]
        return silent_models(store, specs)
