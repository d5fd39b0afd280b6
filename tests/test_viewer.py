"""`cheaptalk view`, over HTTP and in a real browser."""

import json
import re
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import cheaptalk
from benchmarks.standin import answer, prompt_of
from cheaptalk import InputError
from tests.browser import IN_A_BROWSER, opened
from tests.conftest import command, play, scripts, small
from tests.test_formats import unpacked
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


@in_a_browser
def test_watching_a_run_that_is_still_playing(server):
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
                expect(page.locator(".private")).to_contain_text(f"Said: {HOSTILE}")
                expect(page.locator("#matches")).to_have_text("1 turn.")
                assert page.locator("main img").count() == 0
                page.locator("#chart-breaking").scroll_into_view_if_needed()
                expect(page.locator("#chart-breaking svg")).to_be_visible()
        finally:
            go_on.set()
        playing.result()
    assert not list(run.glob("run.status*"))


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
            with pytest.raises(InputError, match="Give another --port"):
                cheaptalk.view(run, urlsplit(url).port, open=False)
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    assert {path: path.read_bytes() for path in run.iterdir()} == before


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
        mended = True
        play(study, "run")
        assert get(viewer.url, "/turns?skip=0&take=1&pattern=mended")[1]["total"] == 4


def test_a_run_of_the_first_format_is_served_and_left_as_it_is():
    run = unpacked()
    before = Path(run, "run.db").read_bytes()
    with cheaptalk.view(run, open=False) as viewer:
        found = get(viewer.url, "/turns?skip=0&take=1")[1]
        assert found["total"] == len(cheaptalk.table(run))
        assert get(viewer.url, "/results")[1]["parts"]["answers"]
    assert Path(run, "run.db").read_bytes() == before
