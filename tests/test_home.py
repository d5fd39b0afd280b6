"""`list FOLDER` and `view FOLDER`."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from rich.cells import cell_len

import cheaptalk
from cheaptalk import InputError, Unfinished, list_runs
from cheaptalk.store.writer import write_run
from tests.browser import IN_A_BROWSER, expect
from tests.conftest import cli, scripts, small
from tests.test_formats import STORED, name_of
from tests.test_scan_as_run import episodes, scan

STUDY = {"game": "diners", "players": scripts("liar", "grim"), "trials": 1, "rounds": 1}


def scanned(folder, broken=0, day=1):
    Path(folder).parent.mkdir(parents=True, exist_ok=True)
    scan("made", episodes(3, broken), require="broken<1")
    Path("made").rename(folder)
    change(folder, f"""UPDATE meta SET value = '"2026-01-0{day}T12:00:00"' WHERE key = 'created'""")


def change(folder, sql):
    with closing(sqlite3.connect(Path(folder, "run.db"))) as db, db:
        db.execute(sql)


def by_folder(folder="runs"):
    return {run["folder"]: run for run in list_runs(folder)}


def contents(folder):
    """A reader of a killed run may rebuild SQLite's index of its log, which holds no data."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if path.name != "run.db-shm"}


def get(viewer, path):
    with closing(HTTPConnection(urlsplit(viewer.url).netloc)) as connection:
        connection.request("GET", path)
        answer = connection.getresponse()
        return answer.status, answer.read().decode()


def test_runs_at_any_depth_are_listed_newest_first_within_100_columns(monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    deep = "runs/" + "/".join(["深い" * 20] * 2)
    scanned("runs/old", day=1)
    scanned(deep, broken=1, day=3)
    scanned("runs/middle", day=2)
    runs = json.loads(cli("list", "runs", "--json").stdout)
    assert runs == list_runs("runs")
    assert [(run["folder"], run["kind"], run["outcome"]) for run in runs] == [
        (deep, "scan", "fail"),
        ("runs/middle", "scan", "pass"),
        ("runs/old", "scan", "pass"),
    ]
    lines = cli("list", "runs").stdout.splitlines()
    assert lines[0] == "3 runs in runs: 2 passed, 1 failed."
    assert max(map(cell_len, lines)) <= 100
    assert runs[0]["headline"] in " ".join(" ".join(lines).split())


@pytest.mark.slow
@pytest.mark.usefixtures("no_report")
def test_a_stopped_run_shows_its_cause_and_its_cost(server):
    study = small(server, {"price": {"input": 10, "output": 10}})
    with pytest.raises(Unfinished):
        cheaptalk.run(study, "runs/s", budget=0.2)
    (run,) = list_runs("runs")
    assert (run["outcome"], run["player"]) == ("stopped", "openai:stand-in")
    assert "budget" in run["cause"]
    assert 0 < run["cost"] <= 0.2
    assert "budget" in cli("list", "runs").stdout


def test_a_run_that_cannot_be_read_says_why_and_hides_no_other():
    scanned("runs/sound")
    for name in ("cut", "newer", "locked", "garbled", "empty", "text"):
        shutil.copytree("runs/sound", f"runs/{name}")
    os.truncate("runs/cut/run.db", 20_000)
    os.truncate("runs/empty/run.db", 0)
    Path("runs/text/run.db").write_text("no database at all")
    change("runs/newer", "PRAGMA user_version = 99")
    change("runs/garbled", "UPDATE meta SET value = '[1]' WHERE key = 'result'")
    with closing(sqlite3.connect("runs/locked/run.db", isolation_level=None)) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        runs = by_folder()
    assert runs.pop("runs/sound")["outcome"] == "pass"
    assert {(run["kind"], run["outcome"]) for run in runs.values()} == {("unknown", "stopped")}
    causes = {"cut": "damaged", "newer": "Upgrade", "locked": "locked", "garbled": "damaged"}
    for name, word in causes.items():
        assert word in runs[f"runs/{name}"]["cause"]
    assert "5 could not be read" in cli("list", "runs").stdout


def test_a_folder_that_cannot_be_searched_gets_a_row(monkeypatch):
    def scandir(path, scandir=os.scandir):
        if Path(path).name == "private":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    scanned("runs/private/a")
    monkeypatch.setattr("os.scandir", scandir)
    assert by_folder()["runs/private"]["cause"] == "Permission denied."


def test_a_run_that_is_being_written_is_listed():
    scanned("runs/a")
    with write_run(Path("runs/a")) as store, store.transaction():
        store.set_meta(name="changing")
        assert by_folder()["runs/a"]["outcome"] == "pass"


def test_links_are_followed_once_and_loops_end():
    scanned("runs/real")
    scanned("elsewhere/far")
    scanned("beside")
    for name, target in {"a": "real", "loop": ".", "up": "..", "self": "self"}.items():
        Path("runs", name).symlink_to(target)
    Path("runs/shelf").symlink_to("../elsewhere")
    assert set(by_folder()) == {"runs/real", "runs/shelf/far"}


def test_an_empty_folder_and_a_missing_one_say_so():
    Path("runs").mkdir()
    assert cli("list", "runs").stdout.startswith("There is no run in runs")
    assert cli("list", "runs", "--json").stdout == "[]\n"
    assert "there is no folder nowhere" in cli("list", "nowhere", expect=2).stderr
    with pytest.raises(InputError, match="is not a run"):
        cheaptalk.view("runs", open=False)


def test_a_games_name_means_the_game_and_a_path_the_folder():
    scanned("diners/a")
    game = cli("list", "diners")
    assert "equilibri" in game.stdout.lower()
    assert "./diners" in game.stderr
    assert "1 run in ./diners" in cli("list", "./diners").stdout


@pytest.mark.slow
def test_released_runs_are_listed_and_left_as_they_are():
    for archive in STORED:
        shutil.unpack_archive(archive, f"runs/{name_of(archive)}")
    before, runs = contents("runs"), by_folder()
    assert contents("runs") == before
    assert len(runs) == len(STORED)
    for folder, run in runs.items():
        assert run["kind"] != "unknown", run
        assert (run["outcome"] == "stopped") == ("killed" in folder or "stopped" in folder)
    assert "read 10 episodes" in runs["runs/v3-scanned-pattern"]["headline"]
    bound = '[{"measure": "broken", "comparison": "<", "bound": 1, "scope": null}]'
    sql = f"UPDATE meta SET value = json_set(value, '$.bounds', json('{bound}')) WHERE key = 'scan'"
    change("runs/v3-scanned-pattern", sql)
    assert list_runs("runs/v3-scanned-pattern")[0]["outcome"] == "fail"


@pytest.mark.slow
def test_listing_loads_no_data_frames():
    scanned("runs/a")
    command = [sys.executable, "-X", "importtime", "-m", "cheaptalk", "list", "runs"]
    assert "polars" not in subprocess.run(command, capture_output=True, text=True).stderr


def test_the_viewer_serves_each_run_of_its_folder_and_nothing_else():
    scanned("runs/a b/#1")
    scanned("outside", broken=1)
    Path("runs/link").symlink_to("../outside")
    Path("runs/borrowed").mkdir()
    Path("runs/borrowed/run.db").symlink_to("../../outside/run.db")
    with cheaptalk.view("runs", 0, open=False) as viewer:
        _, home = get(viewer, "/")
        assert 'href="/a%20b/%231/"' in home
        assert (home.count("a link to a run outside"), "FAIL" in home) == (2, False)
        status, page = get(viewer, "/a%20b/%231/")
        assert (status, "All runs" in page) == (200, True)
        paths = ["/../outside/", "/%2e%2e/outside/", "/link/", "/borrowed/", "/a%20b/", "/%00/"]
        for path in (*paths, f"/{Path('outside').resolve()}/", "/a%20b/%231/run.db", "/status"):
            assert get(viewer, path)[0] == 404, path


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    cheaptalk.run(STUDY, folder / f"<b>{'long' * 40}")
    return folder


@pytest.mark.slow
class TestInABrowser:
    pytestmark = IN_A_BROWSER

    @pytest.mark.parametrize("width", [390, 1280])
    def test_the_home_leads_to_a_run_and_back(self, runs, opened, width):
        with cheaptalk.view(runs, 0, open=False) as viewer, opened(viewer.url) as page:
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            for fact in page.locator("dl div").all():
                label, value = (fact.locator(tag).bounding_box() for tag in ("dt", "dd"))
                assert label["y"] == value["y"]
            page.get_by_role("link", name="<b>long").click()
            expect(page.locator("#transcript .turn").first).to_be_visible()
            expect(page.locator("#verdict")).to_be_visible()
            page.get_by_role("link", name="All runs").click()
            expect(page.locator("h1")).to_contain_text("All runs")
