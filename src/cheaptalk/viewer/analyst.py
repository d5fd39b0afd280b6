"""Analysing a run in a process of its own, which gives way to the run and gives its memory back."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from threading import Lock

from cheaptalk.analysis.conversations import played_in
from cheaptalk.analysis.results import analyse
from cheaptalk.analysis.scan_results import analyse_scan
from cheaptalk.errors import InputError
from cheaptalk.report.page.html import Analysed, analysed, analysed_conversations, analysed_scan
from cheaptalk.report.result.conversations.of_run import claims_in, of_conversations
from cheaptalk.report.result.of_scan import of_scan
from cheaptalk.store.reader import read_run

_REST = 2
"""After an analysis, the next waits for so many times the processor time that it took."""


class Analyst:
    def __init__(self, folder: Path, scratch: Path) -> None:
        self.latest: Analysed | None = None
        self._command = [sys.executable, "-P", "-m", __name__, str(folder), str(scratch)]
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = Lock()
        self._rested = 0.0
        self._failure: str | None = None

    def _analyse(self) -> None:
        pipe, began = subprocess.PIPE, time.monotonic()
        self._process = subprocess.Popen(self._command, stdout=pipe, stderr=pipe)
        printed, errors = self._process.communicate()
        if self._process.returncode:
            cause = errors.decode(errors="replace").strip().rpartition("\n")[2]
            self._failure = f"The run could not be analysed. {cause}"
            seconds = time.monotonic() - began
        else:
            found, seconds = json.loads(printed)
            self.latest, self._failure = Analysed(**found), None
        self._rested = time.monotonic() + _REST * seconds

    def catch_up(self, revision: str) -> Analysed | None:
        with self._lock:
            if self.latest and self.latest.revision == revision:
                return self.latest
            if time.monotonic() >= self._rested:
                self._analyse()
            if self._failure:
                raise InputError(self._failure)
            return self.latest

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(5)
    with read_run(sys.argv[1], Path(sys.argv[2])) as store:
        if store.is_scan():
            scanned = analyse_scan(store)
            found = analysed_scan(store, scanned, of_scan(store, scanned))
        elif store.has_conversations():
            claims = claims_in(store)
            result = of_conversations(store, claims)
            found = analysed_conversations(store, played_in(store), result, claims)
        else:
            found, _ = analysed(store, analyse(store))
    print(json.dumps([vars(found), time.process_time()]))
