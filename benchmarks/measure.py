"""Running the real command line and measuring it from outside."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def measured(*command):
    started = time.monotonic()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            [sys.executable, *map(str, command)], stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(errors.read().decode())
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Cost(time.monotonic() - started, usage.ru_utime + usage.ru_stime, kilobytes / 1024)


def cheaptalk(*arguments):
    return measured("-m", "cheaptalk", *arguments)


def diners(folder, url, trials, rounds, **model):
    """The study file of five seats of one served model, under the promise protocol."""
    study = {
        "models": {"m": {"id": "openai:stand-in", "base_url": url, **model}},
        "game": "diners",
        "players": ["m"] * 5,
        "trials": trials,
        "rounds": rounds,
    }
    path = Path(folder) / "study.yaml"
    path.write_text(json.dumps(study))
    return path


def main(benchmarks):
    """Run the benchmarks named on the command line, or all of them."""
    for name in sys.argv[1:] or benchmarks:
        with tempfile.TemporaryDirectory() as folder:
            benchmarks[name](Path(folder))
        sys.stdout.flush()
