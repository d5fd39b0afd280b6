"""Looking at an agent's tasks while they run."""

import subprocess
import sys

# The crash depends on a counter in the interpreter, so the task is looked at many times.
LOOKS_AT_A_RUNNING_TASK = """
import asyncio, functools
from cheaptalk.players.chat.background import _waits_for_a_job

async def busy():
    look, waits = functools.partial(_waits_for_a_job, asyncio.current_task()), False
    for _ in range(20_000):
        waits |= look()
    print(waits)

asyncio.run(busy())
"""


def test_looking_at_a_running_task_does_not_crash_the_process():
    command = [sys.executable, "-c", LOOKS_AT_A_RUNNING_TASK]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "False\n")
