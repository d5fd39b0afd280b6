"""`cheaptalk view`, over HTTP and in a real browser."""

import json
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import cheaptalk
from benchmarks.standin import answer, prompt_of
from cheaptalk import InputError
from cheaptalk.store.writer import write_run
from tests.browser import IN_A_BROWSER
from tests.conftest import command, play, scripts, small
from tests.test_formats import unpacked
from tests.test_import import SIGNAL, bring
from tests.test_report import HOSTILE

SCRIPTED = {"game": "diners", "players": scripts("liar", "grim"), "rounds": 2, "trials": 2}


def get(url, path, host=None):
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request("GET", path, headers={"Host": host} if host else {})
    response = connection.getresponse()
    body = response.read().decode()
    return response.status, json.loads(body) if "json" in response.headers["Content-Type"] else body


def in_a_browser(test):
    for mark in IN_A_BROWSER:
        test = mark(test)
    return test


@pytest.mark.slow
@in_a_browser
def test_watching_a_run_that_is_still_playing(server, opened):
    go_on = threading.Event()

    def reply(body):
        if len(server.requests) > 3 and not go_on.is_set():
            return "500"
        return answer(body, message=HOSTILE, reasoning=f"Call {len(server.requests)}\u2019s\nplan")

    server.reply = reply
    claim = {
        "name": "lies",
        "metric": "commitment_breaking",
        "of": {"model": "script:liar"},
        "above": 0.5,
    }
    keys = {"concurrency": 1, "price": {"input": 1, "output": 1}, "patience": 600}
    study = small(
        server, keys, players=["m", "script:liar"], rounds=1, memory="none", claims=[claim]
    )
    run = play(study, "run", trials=1)
    with ThreadPoolExecutor() as pool, cheaptalk.view(run, open=False) as viewer:
        playing = pool.submit(play, study, run, trials=6)
        try:
            with opened(viewer.url) as page:
                expect(page.locator("#progress")).to_contain_text(
                    re.compile(r"Playing1 of 6 trials.*cost: \$")
                )
                expect(page.locator("#failures")).to_contain_text("retrying after")
                expect(page.locator("#claims li")).to_have_class("undecided")
                expect(page.locator("#matches")).to_have_text("2 turns.")
                go_on.set()
                expect(page.locator("#latest")).to_contain_text("trial 6")
                expect(page.locator("#claims li")).to_have_class("holds")
                expect(page.locator("#matches")).to_have_text("12 turns.")
                expect(page.locator("#progress strong")).to_have_text("Finished")

                page.fill("input[name=text]", " call 3's PLAN ")
                expect(page.locator("#matches")).to_have_text("1 turn.")
                page.locator("#turns a").click()
                page.locator(".call summary", has_text="Act").click()
                prompt = prompt_of(server.requests[2]["body"])
                expect(page.locator(".call[open] > pre").first).to_be_visible()
                expect(page).to_have_url(re.compile("call="))
                page.reload()
                expect(page.locator(".call[open] > pre").first).to_be_visible()
                assert page.locator(".call[open] > pre").first.text_content() == prompt
                assert json.loads(page.locator(".call[open] > pre").last.text_content())["action"]
                expect(page.locator(".private")).to_be_in_viewport()
                expect(page.locator(".private .is-say q")).to_have_text(HOSTILE)
                expect(page.locator("#matches")).to_have_text("1 turn.")
                assert page.locator("main img").count() == 0
                page.locator("#chart-breaking").scroll_into_view_if_needed()
                expect(page.locator("#chart-breaking svg")).to_be_visible()
        finally:
            go_on.set()
        playing.result()
    assert not list(run.glob("run.status*"))


@pytest.mark.slow
@in_a_browser
def test_what_arrives_leaves_the_reader_where_they_are(opened):
    run, held = play(SCRIPTED), []

    def hold(page):
        page.route("**/results?*", lambda route: held.append(route), times=1)

    with cheaptalk.view(run, open=False) as viewer, opened(viewer.url, hold) as page:
        search, mark = page.locator("[name=text]"), page.locator("#chart-breaking [role=link]").last
        expect(page.locator("#transcript h3")).to_have_text("study, trial 1")
        page.select_option("[name=model]", "script:liar")
        expect(page.locator("#matches")).to_have_text("4 turns.")
        search.focus()
        top = search.bounding_box()["y"]
        while not held:
            page.wait_for_timeout(50)
        held[0].continue_()
        expect(page.locator("#findings")).to_be_attached()
        expect(search).to_be_focused()
        assert search.bounding_box()["y"] == pytest.approx(top, abs=2)

        play(SCRIPTED, run, trials=3)
        expect(page.locator("#matches")).to_have_text("6 turns.")
        expect(search).to_be_focused()
        page.locator("#chart-breaking .plot").focus()
        mark.focus()
        top = page.locator("#chart-breaking").bounding_box()["y"]
        more = [{"name": "study"}, {"name": "later", "game": "volunteer"}]
        play(SCRIPTED | {"conditions": more}, run, trials=12)
        expect(page.locator("#chart-breaking .plot")).to_have_count(2)
        focused = page.locator("#chart-breaking [role=link]:focus")
        expect(focused).to_have_attribute("aria-label", re.compile("12 trials"))
        assert page.locator("#chart-breaking").bounding_box()["y"] == pytest.approx(top, abs=2)
        expect(page.locator("[name=in] option")).to_have_count(3)


@in_a_browser
@pytest.mark.slow
def test_failures_are_told_while_the_rest_of_the_page_goes_on(opened, monkeypatch):
    run = play(SCRIPTED)

    def fail(page):
        page.route("**/results?*", lambda r: r.fulfill(status=400, json={"error": "No analysis."}))

    with cheaptalk.view(run, open=False) as viewer, opened(viewer.url, fail, True) as page:
        expect(page.locator("#trouble")).to_have_text("No analysis.")
        play(SCRIPTED | {"conditions": [{"name": "study"}, {"name": "later"}]}, run)
        page.locator("#latest a", has_text="later, trial 2").click()
        expect(page.locator("#transcript h3")).to_have_text("later, trial 2")
        assert page.inner_text("#trouble") == "No analysis."

        with monkeypatch.context() as patch:
            patch.setattr("cheaptalk.viewer.site._query", lambda *_: 1 / 0)
            page.select_option("[name=kind]", "broken")
            expect(page.locator("#matches")).to_contain_text("ZeroDivisionError")
            expect(page.locator("#turns a")).to_have_count(0)


@in_a_browser
@pytest.mark.slow
def test_a_new_run_in_the_folder_replaces_the_page_even_after_a_lost_request(opened):
    run, afresh = play(SCRIPTED), play(SCRIPTED | {"name": "afresh"})
    with write_run(run) as store:
        store.set_meta(created="2020-01-01T00:00:00+00:00")

    with cheaptalk.view(run, open=False) as viewer, opened(viewer.url, refusals=True) as page:
        expect(page.locator("#reference")).to_contain_text("2020-01-01")
        page.route("**/status?*", lambda route: None)  # Never answered.
        expect(page.locator("#trouble")).to_contain_text("this page may be behind the run")

        run.rename(run.with_name("earlier"))
        afresh.rename(run)
        # The new run's results come first, and must not hide that the run is another.
        expect(page.locator("#reference")).not_to_contain_text("2020-01-01")
        page.route("**/status?*", lambda route: route.continue_())
        expect(page.locator("main")).to_have_text(re.compile(r"^\s*afresh"))


@pytest.mark.slow
@in_a_browser
def test_an_imports_seat_view_claims_no_prompts_and_a_later_page_repeats_no_row(opened):
    bring(SIGNAL)

    def shifted(route):
        """As if a trial had finished above the rows that are listed."""
        trials = range(40, 43) if "skip=40" in route.request.url else range(1, 41)
        rows = [{"condition": "c", "trial": n, "lines": []} for n in trials]
        route.fulfill(json={"total": 43, "hits": 0, "rows": rows})

    def prepare(page):
        page.route("**/results?*", lambda route: route.fulfill(body="null"))
        page.route("**/turns?*", shifted)

    with cheaptalk.view("run", open=False) as viewer, opened(viewer.url, prepare) as page:
        page.select_option("#viewer", "1")
        expect(page.locator(".briefing")).to_contain_text("An import has no prompts")
        expect(page.locator(".briefing")).not_to_contain_text("rules")
        page.locator("#turns button").click()
        expect(page.locator("#turns a:focus")).to_have_text("c · trial 41")
        expect(page.locator("#turns li")).to_have_count(42)


def test_a_failed_analysis_is_told_again_without_being_tried_again_at_once(monkeypatch):
    monkeypatch.setattr("cheaptalk.viewer.analyst._REST", 10**9)
    run, tries = play(SCRIPTED), []

    def failing(_, **options):
        tries.append(1)
        return popen([sys.executable, "-c", "exit('No memory.')"], **options)

    popen = subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", failing)
    with cheaptalk.view(run, open=False) as viewer:
        for _ in "12":
            assert "No memory." in get(viewer.url, "/results")[1]["error"]
    assert len(tries) == 1


@pytest.mark.slow
def test_a_new_run_in_the_folder_is_not_given_the_old_ones_analysis():
    run = play(SCRIPTED)
    with write_run(run) as store:
        store.set_meta(created="2020-01-01T00:00:00+00:00")
    with cheaptalk.view(run, open=False) as viewer:
        get(viewer.url, "/results")
        assert 'id="findings"' in get(viewer.url, "/")[1]
        shutil.copy(play(SCRIPTED) / "run.db", run)
        assert 'id="findings"' not in get(viewer.url, "/")[1]


def test_a_run_that_was_copied_alone_is_warned_of_once(caplog):
    run = play(SCRIPTED)
    with closing(sqlite3.connect(run / "run.db")) as db:
        db.execute("PRAGMA journal_mode = WAL")
    (run / "run.lock").unlink(missing_ok=True)
    with cheaptalk.view(run, open=False) as viewer:
        get(viewer.url, "/status")
    assert caplog.text.count("was copied without") == 1


@pytest.mark.slow
def test_the_command_serves_this_machine_alone_and_changes_nothing():
    run = play(SCRIPTED)
    before = {path: path.read_bytes() for path in run.iterdir()}
    with subprocess.Popen(
        command("view", run, "--no-open"), stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline())[0]
            status, page = get(url, "/")
            assert status == 200
            assert not re.search(r"(src|href)=\"(https?:)?//", page)
            assert "script:liar" in get(url, "/results")[1]["parts"]["charts"]
            assert get(url, "/status", host="localhost:9")[1]["finished"] == 2
            for host in ("example.test", "127.0.0.1.example.test:80"):
                assert get(url, "/status", host=host)[0] == 403
            assert get(url, "/run.db")[0] == 404
            for path, cause in (
                ("/trial?condition=stud&trial=1", "Did you mean 'study'"),
                ("/trial?condition=study&trial=9", "no finished trial 9"),
                ("/turns?skip=0&take=1&in_round=x", "expected a number"),
                ("/turns?skip=0&take=1&pattern=(", "cannot be read"),
            ):
                assert cause in get(url, path)[1]["error"]
            with cheaptalk.view(run, open=False) as second:
                assert second.url != url
                assert get(second.url, "/status")[0] == 200
            with pytest.raises(InputError, match="Give another --port"):
                cheaptalk.view(run, urlsplit(url).port, open=False)
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    assert {path: path.read_bytes() for path in run.iterdir()} == before
    with cheaptalk.view(run, 0, open=False) as anywhere:
        assert anywhere.url != url
    with cheaptalk.view(run.resolve(), open=False) as again:
        assert again.url == url
    with cheaptalk.view(run, urlsplit(anywhere.url).port, open=False) as asked:
        assert asked.url == anywhere.url


def test_an_agents_prompt_is_the_one_that_it_was_given():
    given = []

    def agent(view):
        given.append(view.prompt)
        return {"action": "CHEAP", "message": "Hello.", "score": 3} if view.problem else "?"

    run = play(SCRIPTED | {"players": [agent, "script:liar", "script:grim"], "trials": 1})
    with cheaptalk.view(run, open=False) as viewer:
        calls = [
            get(viewer.url, f"/calls?condition=study&trial=1&round={n}&seat=1")[1] for n in "12"
        ]
    assert sorted(call["prompt"] for own in calls for call in own) == sorted(given)
    assert "Reflect, on seat 3, asked again" in [call["title"] for call in calls[0]]


def test_a_search_follows_trials_that_are_played_again():
    def agent(view):
        return {"action": "CHEAP", "message": "Mended."} if mended else "?"

    study, mended = SCRIPTED | {"players": [agent, "script:liar"], "memory": "none"}, False
    with pytest.raises(cheaptalk.Unfinished):
        play(study, "run")
    with cheaptalk.view("run", open=False) as viewer:
        assert get(viewer.url, "/turns?skip=0&take=1&pattern=mended")[1]["total"] == 0
        assert get(viewer.url, "/turns?skip=0&take=1&metric=cooperation")[1]["total"] == 0
        mended = True
        play(study, "run")
        assert get(viewer.url, "/turns?skip=0&take=1&metric=cooperation")[1]["total"] == 8
        assert get(viewer.url, "/turns?skip=0&take=1&pattern=mended")[1]["total"] == 4


@pytest.mark.slow
def test_a_run_of_the_first_format_is_served_and_left_as_it_is():
    run = unpacked()
    before = Path(run, "run.db").read_bytes()
    with cheaptalk.view(run, open=False) as viewer:
        found = get(viewer.url, "/turns?skip=0&take=1")[1]
        assert found["total"] == len(cheaptalk.table(run))
        assert get(viewer.url, "/results")[1]["parts"]["answers"]
    assert Path(run, "run.db").read_bytes() == before
