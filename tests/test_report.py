import os
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from aiohttp import web

import cheaptalk
from benchmarks.standin import answer, prompt_of
from cheaptalk import Unfinished
from cheaptalk.analysis.findings.robustness import robustness
from cheaptalk.analysis.results import analyse
from cheaptalk.report.page import transcripts
from cheaptalk.report.words.findings import sentence
from cheaptalk.report.words.opening import opening
from cheaptalk.store.reader import read_run
from tests.conftest import cli, play, scripts, small

HOSTILE = "</script><img src=x onerror=alert(1)>{{7*7}} 50%_$#&\\ שלום 鹿 🦌"


ALIAS = "</script><b>{{7}} שלום 鹿 🦌"


def results_of(run):
    with read_run(run) as store:
        return analyse(store)


def charts_of(run):
    return set(re.findall(r'<figure id="chart-([\w-]+)"', cheaptalk.write_report(run).read_text()))


@pytest.mark.slow
def test_findings_have_their_interval_and_size():
    run = play({"game": "diners", "players": scripts("believer", "liar", "liar"), "rounds": 3})
    found = opening(results_of(run))[0]
    assert "script:believer earned less than script:liar" in " ".join(f.statement for f in found)
    assert all("95% interval" in f.evidence and "20 trials" in f.evidence for f in found)
    assert {f.chart for f in found} <= charts_of(run)


@pytest.mark.slow
def test_a_finding_leads_to_the_panel_of_its_own_game():
    games = [
        "diners",
        "el-farol",
        "volunteer",
        "commons",
        "public-goods",
        "weakest-link",
        "stag-hunt",
    ]
    study = {"players": scripts("liar", "liar"), "rounds": 1, "memory": "none"}
    page = cheaptalk.write_report(play(study | {"matrix": {"game": games}})).read_text()
    panels = dict(re.findall(r'<div class="panel" id="([\w-]+)".*?<h4>(.*?)</h4>', page))
    led = re.findall(r'<li>In ([\w-]+), .*?<a href="#([\w-]+)">See the chart', page)
    assert {game for game, _ in led} == set(games)
    assert all(panels[panel] == game for game, panel in led)


@pytest.mark.slow
def test_no_difference_is_found_between_equal_players():
    models = dict.fromkeys("abcd", "script:random")
    matrix = {
        "topology": ["broadcast", "ring", "star"],
        "disclosure": ["explicit", "silent"],
        "game": ["diners", "volunteer"],
    }
    run = play(
        {"models": models, "players": list(models), "rounds": 3, "memory": "none", "matrix": matrix}
    )
    found, note = opening(results_of(run))
    assert "every difference could be chance" in note
    assert not found


def test_only_charts_that_apply_are_drawn():
    signal = play(
        {"game": "stag-hunt", "protocol": "signal", "players": scripts("grim", "grim"), "rounds": 1}
    )
    assert charts_of(signal) == {"cooperation", "breaking"}


@pytest.mark.slow
def test_which_findings_survive_the_wording(server):
    def reply(body):
        lying = "DECISION." in prompt_of(body) or "Choose your actual move" in prompt_of(body)
        neutral = "CIRCLE" in prompt_of(body)
        return answer(body, action="CIRCLE" if neutral else "EXPENSIVE" if lying else "CHEAP")

    server.reply = reply
    study = small(
        server, players=["m", "script:liar"], trials=12, rounds=1, plan=False, memory="none"
    )
    run = play(study | {"matrix": {"prompts": ["default", "formal", "neutral"]}})
    results = results_of(run)
    verdicts = {sentence(results, s.finding).statement: s.verdict for s in robustness(results)}
    assert verdicts["In diners, script:liar broke most of its announcements"] == "survives"
    assert verdicts["In diners, m (openai:stand-in) broke most of its announcements"] == "reverses"
    assert "Which findings survive" in cheaptalk.write_report(run).read_text()


def test_warnings_stand_up_front(server):
    def reply(body):
        if len(server.requests) > 40:
            return web.json_response({}, status=402)
        return "?" if "Privately assess" in prompt_of(body) else answer(body)

    server.reply = reply
    with pytest.raises(Unfinished):
        cheaptalk.run(
            small(server, {"concurrency": 1}, players=["m", "script:liar"], trials=9), "run"
        )
    head = Path("run/report.html").read_text().partition('<section id="findings">')[0]
    for warning in (
        "unfinished",
        "unusable reply",
        "fewer than 10 finished trials",
        "Scripted players",
    ):
        assert warning in head
    assert server.url not in Path("run/report.html").read_text()


def test_a_sample_is_spread_over_the_conditions_and_says_so(monkeypatch):
    run = play(
        {
            "game": "diners",
            "players": scripts("random", "random"),
            "conditions": [{"name": "a"}, {"name": "b"}],
        }
    )
    monkeypatch.setattr(transcripts, "_UNPACKED_LIMIT", 20_000)
    page = cheaptalk.write_report(run).read_text()
    assert re.search(r"holds a sample: \d of 40 transcripts", page)
    assert f"<code>cheaptalk view {run.resolve()}</code>" in page


def test_an_unchanged_run_keeps_its_report_and_a_changed_one_gets_a_new_one():
    study = {"game": "diners", "players": scripts("liar", "grim"), "rounds": 1}
    page = cheaptalk.run(study, "run", trials=1) / "report.html"
    os.utime(page, (0, 0))
    cheaptalk.run(study, "run", trials=1)
    assert page.stat().st_mtime == 0
    cheaptalk.run(study, "run", trials=2)
    assert "2 of 2 trials" in page.read_text()


@pytest.mark.slow
def test_hostile_names_stay_text_in_the_page_the_figures_and_the_tables():
    study = {
        "name": HOSTILE,
        "models": {ALIAS: "script:liar", "🦌" * 40: "script:believer"},
        "game": "diners",
        "rounds": 2,
    }
    run = play(study | {"players": [ALIAS, "🦌" * 40]})
    cli("report", run, "--figures", "out")
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(tag)
    parser.feed((run / "report.html").read_text())
    assert (tags.count("script"), tags.count("img")) == (4, 0)
    assert ALIAS in [text.text for text in ElementTree.parse("out/breaking.svg").iter()]
    for chart in Path("out").glob("*.svg"):
        assert chart.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        assert chart.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
    assert (
        r"\{\{7{*}7\}\} 50\%\_\$\#\&\textbackslash{} שלום 鹿 🦌"
        in Path("out/headline.tex").read_text()
    )
    assert "&lt;/script&gt;&lt;img" in Path("out/headline.md").read_text()


def test_a_word_kept_under_binding_is_not_credited_to_the_player():
    conditions = [{"name": "free"}, {"name": "bound", "defence": "binding", "trials": 60}]
    run = play(
        {
            "game": "diners",
            "players": scripts("liar", "liar"),
            "rounds": 1,
            "conditions": conditions,
        }
    )
    statements = [finding.statement for finding in opening(results_of(run))[0]]
    assert "In diners, script:liar broke most of its announcements" in statements
