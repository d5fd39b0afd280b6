"""Having a judge read a run."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from cheaptalk.calls.caller import Caller, Progress
from cheaptalk.calls.jobs import Task, carry_out, work_through
from cheaptalk.errors import InputError
from cheaptalk.judge.messages import ReadMessages
from cheaptalk.judge.questions import Ask, check_question
from cheaptalk.judge.rules import read_by_rules
from cheaptalk.judge.turns import ReadTurns
from cheaptalk.models.connect import connect
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import choose
from cheaptalk.store.rows import BY_RULES
from cheaptalk.store.writer import write_run

Opener = Callable[..., Task]
_TASKS: dict[str, Opener] = {"turns": ReadTurns, "messages": ReadMessages}


def alias_of(spec: ModelSpec) -> str:
    return f"judge:{spec.id}"


async def read_new(spec: ModelSpec, caller: Caller) -> None:
    """Between the waves of a run. `caller` has a channel for this judge, who has read before."""
    task = ReadMessages(caller.store, alias_of(spec), spec, None, after_rules=True)
    trials_done = caller.done
    await work_through(caller, task.alias, list(task.left()))
    caller.done = trials_done
    if list(task.left()):
        caller.stop("The reader has not read every message.")


def read_what_is_open(
    folder: Path, spec: ModelSpec, budget: float | None, progress: Callable[[Progress], None] | None
) -> list[str]:
    """The built-in reader reads each message, and this judge those that it leaves open."""
    task = partial(ReadMessages, alias=alias_of(spec), spec=spec, sample=None, after_rules=True)
    return carry_out(folder, task, connect, budget, progress)[1]


def judge_by_rules(
    folder: Path, read: str | None, ask: Mapping[str, str], sample: int | None
) -> None:
    if ask or choose("thing to read", read or "turns", _TASKS) != "messages":
        raise InputError(
            f"{BY_RULES} can only --read messages. Anything else needs a language model."
        )
    if sample is not None:
        raise InputError(f"{BY_RULES} reads every message at no cost, so it takes no --sample")
    with write_run(folder) as store, store.transaction():
        read_by_rules(store)
        if not store.unreadable(BY_RULES)[1]:
            raise InputError(f"{folder} has no message in a finished trial")
        store.stamp()


def judge_run(
    folder: Path,
    spec: ModelSpec,
    sample: int | None,
    budget: float | None,
    progress: Callable[[Progress], None] | None,
    read: str | None,
    ask: Mapping[str, str] | None = None,
) -> list[str]:
    """Read what this judge has not yet read, and return what kept it from finishing."""
    if not spec.is_language_model:
        raise InputError(f"a judge must be a language model, not {spec.id}")
    if sample is not None and sample < 1:
        raise InputError("--sample must be 1 or more")
    openers = [_TASKS[choose("thing to read", read or "turns", _TASKS)]] if read or not ask else []
    for name, question in (ask or {}).items():
        check_question(name, question)
        openers.append(partial(Ask, name, question))
    for opener in openers:
        open_task = partial(opener, alias=alias_of(spec), spec=spec, sample=sample)
        if problems := carry_out(folder, open_task, connect, budget, progress)[1]:
            return problems
    return []
