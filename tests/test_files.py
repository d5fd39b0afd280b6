"""A run's files in the places, and with the text, that users really have."""

import errno
import sqlite3
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest
from aiohttp import web

import cheaptalk
from benchmarks.standin import answer
from cheaptalk.store.layout import read_only_address
from tests.conftest import cli, play, scripts, small

SCRIPTED = {"game": "diners", "players": scripts("liar", "grim"), "trials": 1, "rounds": 1}


def test_sqlite_takes_the_address_of_a_windows_network_path():
    # Elsewhere too, a path may start with two slashes.
    shared = PureWindowsPath(f"/{play(SCRIPTED, 'a run#1').resolve()}/run.db")
    assert shared.drive.startswith("\\\\")
    with closing(sqlite3.connect(read_only_address(shared), uri=True)) as db:
        assert db.execute("SELECT count(*) FROM turns").fetchone() == (2,)
    assert read_only_address(PureWindowsPath("C:/a/run.db")) == "file:///C:/a/run.db?mode=ro"


def test_a_folder_that_cannot_be_written_is_reported_by_the_users_own_file(monkeypatch):
    def mkdir(path, **options):
        if not path.exists():
            raise PermissionError(errno.EACCES, "Permission denied", str(path))

    play(SCRIPTED, "run")
    monkeypatch.setattr(Path, "mkdir", mkdir)  # A mode would not stop root, who may run the tests.
    said = cli("export", "run", "--to", "run/t.csv", expect=2).stderr
    assert said == "Error: run/t.csv: Permission denied\n"


def test_a_csv_for_excel_differs_only_by_its_mark():
    play(SCRIPTED, "run")
    cli("export", "run", "--to", "marked.csv", "--excel")
    plain = cheaptalk.export("run", "plain.csv").read_bytes()
    assert Path("marked.csv").read_bytes() == b"\xef\xbb\xbf" + plain
    with pytest.raises(cheaptalk.InputError, match="--excel is for"):
        cheaptalk.export("run", "t.jsonl", excel=True)


def test_half_a_character_from_a_service_breaks_no_report_or_table(server):
    def reply(body):
        choice = {"finish_reason": "stop\ud800", "message": {"content": answer(body)}}
        version = f"v{len(server.requests) % 2}\ud83d"
        return web.json_response({"model": version, "choices": [choice]})

    server.reply = reply
    run = cheaptalk.run(small(server, {"concurrency": 1}, trials=1, rounds=1))
    assert "several model versions (v1?, v0?)" in (run / "report.html").read_text()
    assert set(cheaptalk.table(run, "calls")["finish_reason"]) == {"stop?"}
