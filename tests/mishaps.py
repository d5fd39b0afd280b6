"""Kill a command, or fill its disk, at chosen moments, and then give the same command again.

    python -m tests.mishaps FOLDER SEED ARGUMENT...

Each try works in a copy of FOLDER, and prints a line of JSON. The first is of a clean run. A moment
is just before a system call that changes a file: SQLite's through its own hook for tests, and
Python's through its audit hook. Each command is a fork of this process, to save the imports.
"""

import _sqlite3
import ctypes
import errno
import json
import os
import random
import shutil
import signal
import sqlite3
import sys
import tempfile
from collections import Counter
from importlib import import_module
from pathlib import Path

import polars as pl

import cheaptalk
from cheaptalk.cli import main
from cheaptalk.report.page.html import page_is_current
from cheaptalk.store.reader import read_run

_SEEDED = {"write": 3, "file": 3}
_POINTER, _INT, _SIZE = ctypes.c_void_p, ctypes.c_int, ctypes.c_ssize_t
_SYSTEM_CALLS = {
    b"pwrite64": (_SIZE, _INT, _POINTER, ctypes.c_size_t, ctypes.c_int64),
    b"pwrite": (_SIZE, _INT, _POINTER, ctypes.c_size_t, ctypes.c_int64),
    b"unlink": (_INT, _POINTER),
}


class _Vfs(ctypes.Structure):
    _fields_ = (
        ("numbers", _INT * 3),
        ("pointers", _POINTER * 16),
        ("set_call", ctypes.CFUNCTYPE(_INT, _POINTER, ctypes.c_char_p, _POINTER)),
        ("get_call", ctypes.CFUNCTYPE(_POINTER, _POINTER, ctypes.c_char_p)),
    )


def _makes_it_longer(descriptor, _content, size, offset):
    return offset + size > os.fstat(descriptor).st_size


class Watch:
    """Counts moments by their kind: `write`, `file`, or `mode N`.

    The last is in the Nth change of journal mode, once the file's header is written or its log is
    removed. That is where a journal on disk would be left for a writer to undo.
    """

    def __init__(self, mishap=None, moment=None):
        self.counts, self.mishap, self.moment = Counter(), mishap, moment
        self.changes, self.mode, self.is_full, self.hooks = 0, None, False, []

    def reach(self, kind):
        self.counts[kind] += 1
        if [kind, self.counts[kind]] == self.moment:
            self.is_full = True
            if self.mishap == "kill":
                os.kill(os.getpid(), signal.SIGKILL)

    def _statement(self, sql):
        self.changes += (is_change := "journal_mode =" in sql)
        self.mode = f"mode {self.changes}" if is_change else None

    def _audit(self, event, arguments):
        is_written = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if is_written or event in ("os.rename", "os.remove"):
            path = Path(str(arguments[0])).absolute()
            # A cache elsewhere is written only once, and these files hold no result.
            holds_no_result = path.name in ("run.status", "run.new", "run.lock", "lock")
            if path.is_relative_to(Path.cwd()) and not holds_no_result:
                self.reach("file")

    @staticmethod
    def _alters_the_mode(name, first, *rest):
        if name == b"unlink":
            return ctypes.string_at(first).endswith(b"-wal")
        return rest[2] == 0 and ctypes.string_at(rest[0], 6) == b"SQLite"

    def _replace(self, vfs, name, prototype):
        real = prototype(vfs.contents.get_call(vfs, name))

        def call(*arguments):
            self.reach("write")
            if self.is_full and name != b"unlink" and _makes_it_longer(*arguments):
                ctypes.set_errno(errno.ENOSPC)
                return -1
            done = real(*arguments)
            if self.mode and self._alters_the_mode(name, *arguments):
                self.reach(self.mode)
            return done

        self.hooks.append(prototype(call))
        vfs.contents.set_call(vfs, name, ctypes.cast(self.hooks[-1], _POINTER))

    def start(self):
        find = ctypes.CDLL(getattr(_sqlite3, "__file__", None)).sqlite3_vfs_find
        find.restype, connect = ctypes.POINTER(_Vfs), sqlite3.connect
        for name, types in _SYSTEM_CALLS.items():
            if (vfs := find(None)).contents.get_call(vfs, name):
                self._replace(vfs, name, ctypes.CFUNCTYPE(*types, use_errno=True))

        def traced(*arguments, **options):
            db = connect(*arguments, **options)
            db.set_trace_callback(self._statement)
            return db

        sqlite3.connect = traced
        sys.addaudithook(self._audit)


def forked(work):
    """What `work` returns in a process of its own, or None if that is killed, and its output."""
    with tempfile.TemporaryFile("w+") as result, tempfile.TemporaryFile("w+") as output:
        if not (child := os.fork()):
            try:
                for stream in (1, 2):
                    os.dup2(output.fileno(), stream)
                os.write(result.fileno(), json.dumps(work(), default=str).encode())
            except BaseException:
                sys.excepthook(*sys.exc_info())
            finally:
                sys.stdout.flush()
                sys.stderr.flush()
                os._exit(0)
        os.waitpid(child, 0)
        result.seek(0)
        output.seek(0)
        return json.loads(result.read() or "null"), output.read()


def command(arguments, watch=None):
    sys.argv = ["cheaptalk", *arguments]
    if watch:
        watch.start()
    try:
        main()
    except SystemExit as exiting:
        return {"code": exiting.code or 0, "moments": watch and watch.counts}


def _runs():
    return sorted(path.parent for path in Path().rglob("run.db"))


def open_all():
    for run in _runs():
        assert not (run / "run.db-journal").exists()  # A reader who may not write could not go on.
        with read_run(run) as store:
            is_empty = store.is_empty() and not store.usage()
        cheaptalk.table(run, "calls")
        assert is_empty or command(["analyze", str(run)])["code"] == 0
    return True


def _contents(run):
    with read_run(run) as store:
        meta, is_scan, chats = store.meta(), store.is_scan(), store.has_conversations()
    tables = ["promises"] if is_scan else ["turns", "messages", "readings", "probes", "claims"]
    if chats:
        tables = ["events", "statements", "measures", "claims"]
    frames = {name: cheaptalk.table(run, name) for name in (*tables, "calls")}
    if chats:  # An agent's unfinished conversation starts again.
        frames["calls"] = frames["calls"].filter(pl.col("outcome") != "superseded")
    no_session = pl.col("request").str.replace_all(r'"session": ?"[^"]*"', "")  # It is random.
    frames["calls"] = frames["calls"].drop("time", "seconds").with_columns(no_session)
    return {
        **{name: sorted(map(str, frame.rows())) for name, frame in frames.items()},
        "result": [meta.get("result", {}).get(part) for part in ("outcome", "headline", "tables")],
        "budget": meta.get("budget"),
        "has its page": (run / "report.html").exists() and (is_scan or page_is_current(run)),
    }


def results():
    """Each run's contents, and each other file: with its text, if that holds no time."""
    found = {str(run): _contents(run) for run in _runs()}
    for path in Path().rglob("*"):
        is_hidden = any(part.startswith((".", "__")) for part in path.parts)
        if path.is_file() and not is_hidden and not path.name.startswith("run."):
            has_text = path.suffix in (".txt", ".csv", ".yaml", ".tex")
            found[str(path)] = path.read_text() if has_text else None
    return found


def _attempt(template, arguments, mishap=None, moment=None):
    work = template.with_name("work")
    shutil.rmtree(work, ignore_errors=True)
    os.chdir(shutil.copytree(template, work))
    ended, said = forked(lambda: command(arguments, Watch(mishap, moment)))
    found = {"mishap": mishap, "moment": moment, "ended": ended, "said": said}
    if mishap:
        found["opens"], said = forked(open_all)
        found["said on opening"] = said[-1000:]
        found["resumed"], said = forked(lambda: command(arguments))
        found["said on resuming"] = said[-1000:]
    found["results"], found["said on reading"] = forked(results)
    print(json.dumps(found), flush=True)
    os.chdir(template)
    return ended


_MOST_MODES = 12
"""A search opens its run for each step, and all its steps write alike."""


def _mishaps(counts, draw):
    modes = [kind for kind in counts if kind not in _SEEDED]
    passed_over = draw.sample(modes, len(modes) - _MOST_MODES) if modes[_MOST_MODES:] else []
    for kind, count in counts.items():
        if kind in passed_over:
            continue
        if kind in _SEEDED:
            # The last writes are left out, since their number depends on the clock.
            reached = range(1, (count if kind == "file" else count * 3 // 4) + 1)
            for number in draw.sample(reached, min(len(reached), _SEEDED[kind])):
                yield "kill", [kind, number]
        else:
            yield "kill", [kind, count]  # The header has just been written.
    if leaving := [kind for kind in counts if kind not in _SEEDED and counts[kind] > 1]:
        yield "kill", [draw.choice(leaving), 1]  # The log is gone, and the header still names it.
    if counts.get("write"):
        yield "full disk", ["write", draw.randint(1, counts["write"] // 2)]


if __name__ == "__main__":
    for module in ("cli.summaries", "cli.progress", "search.harden", "scanning.scan", "api"):
        import_module(f"cheaptalk.{module}")
    import_module("cheaptalk.models.openai_format")
    folder, seed, *words = sys.argv[1:]
    source = Path(folder).resolve()
    clean = _attempt(source, words)
    for each in _mishaps(clean["moments"], random.Random(seed)) if clean else ():
        _attempt(source, words, *each)
