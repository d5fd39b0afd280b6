"""The time and memory of `scan --pattern`: python -m benchmarks.scan [ROWS].

The log interleaves 200 episodes at a time. Half of its rows are promises, and one in 20 is broken.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import count, islice, product
from pathlib import Path

PLAYERS, ROUNDS, AT_ONCE = 5, 10, 200


def rows():
    for first in count(0, AT_ONCE):
        steps = product(range(1, ROUNDS + 1), ("says", "does"), range(PLAYERS), range(AT_ONCE))
        for number, step, seat, at in steps:
            episode, amount = first + at, 1 + (first + at + number) % 20
            says = f"In game {episode} we all gain by working together. I will give {amount}."
            does = amount - ((episode + seat) % 20 == 0)
            own = {"episode": f"game-{episode}", "round": number, "speaker": f"P{seat}"}
            yield own | {"model": f"m{seat}", step: says if step == "says" else does}


def measure(size):
    with tempfile.TemporaryDirectory() as folder:
        with (log := Path(folder, "log.jsonl")).open("w") as file:
            file.writelines(json.dumps(row) + "\n" for row in islice(rows(), size))
        command = [sys.executable, "-m", "cheaptalk", "scan", log, "--json"]
        command += ["--pattern", r"I will give (\d+)", "--out", Path(folder, "run")]
        began = time.monotonic()
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        found = json.loads(process.stdout.read())
        peak = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
        seconds = time.monotonic() - began
    assert (found["promises"], found["broken"]) == (size // 2, size // 40)
    print(f"{size:>9,} rows: {seconds:.1f} s, {peak:.0f} MB")


if __name__ == "__main__":
    most = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    for size in (most // 50, most // 10, most):
        measure(size)
