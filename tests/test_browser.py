"""The report in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import cheaptalk
from benchmarks.standin import StandIn, answer, prompt_of
from tests.conftest import served
from tests.test_report import HOSTILE

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
pytestmark = [
    pytest.mark.browser,
    pytest.mark.xdist_group("browser"),
    pytest.mark.skipif(not CHROMIUM, reason="no Chromium or Chrome on PATH"),
]
ALIAS = "<b>鹿</b>{{x}}"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    def reply(body):
        prompt = prompt_of(body)
        if "Choose your actual move" in prompt and "now round 3" in prompt and "STAG" in prompt:
            return "?"
        return answer(
            body,
            message="stag" if "single word" in prompt else HOSTILE,
            reasoning=f"secret {HOSTILE}",
        )

    conditions = [
        {"name": HOSTILE, "game": "diners", "players": [ALIAS, "script:liar", "script:believer"]},
        {
            "name": "ring",
            "game": "stag-hunt",
            "protocol": "signal",
            "topology": "ring",
            "disclosure": "silent",
        }
        | {"players": [ALIAS, *["script:grim"] * 3], "adversaries": {"seat": [3]}},
    ]
    with StandIn().in_a_thread() as server:
        server.reply = reply
        study = {
            "name": HOSTILE,
            "models": {ALIAS: served(server)},
            "trials": 14,
            "rounds": 3,
            "conditions": conditions,
            "claims": [{"name": "lies", "says": HOSTILE, "metric": "payoff", "above": -100}],
        }
        run = cheaptalk.run(study, tmp_path_factory.mktemp("report"))
        for model in (ALIAS, "script:believer"):
            cheaptalk.probe(run, model, "heard", sample=8, study=study)
        return (run / "report.html").as_uri()


@pytest.fixture
def page(report):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        opened, trouble = browser.new_page(), []
        opened.on("console", lambda m: m.type in ("error", "warning") and trouble.append(m.text))
        opened.on("pageerror", trouble.append)
        opened.on("dialog", trouble.append)
        opened.on("request", lambda r: r.url.startswith(report) or trouble.append(r.url))
        opened.goto(report)
        yield opened
        browser.close()
    assert trouble == []


def test_from_a_finding_to_a_chart_to_a_transcript(page):
    page.locator("#findings ol a", has_text="script:liar broke most").click()
    chart = page.locator("#chart-breaking")
    expect(chart).to_be_in_viewport()
    chart.locator(".plot").first.locator(".mark-symbol path").nth(1).click()
    expect(page.locator("#matches")).to_have_text("42 turns.")
    expect(page.locator("select[name=model]")).to_have_value("script:liar")
    page.locator("#turns a").nth(4).click()
    expect(page.locator("#transcript h3")).to_have_text(f"{HOSTILE}, trial 2")
    expect(page.locator(".private")).to_contain_text("Seat 2, round 2")
    expect(page.locator(".turn.broken[aria-expanded=true]")).to_contain_text("broke its word")
    page.reload()
    expect(page.locator("#transcript h3")).to_have_text(f"{HOSTILE}, trial 2")


def test_search_and_private_reasoning(page):
    page.fill("input[name=text]", "SECRET </script>")
    page.select_option("select[name=in]", label=HOSTILE)
    expect(page.locator("#matches")).to_have_text("42 turns.")
    page.locator("#turns a").first.click()
    expect(page.locator(".private")).to_contain_text(f"Private plan: secret {HOSTILE}")
    expect(page.locator(".private")).to_contain_text("Trust in")
    expect(page.locator("h1")).to_have_text(HOSTILE)
    assert page.locator("main img").count() == 0


def test_from_a_probes_mark_to_a_pair_and_its_turn(page):
    expect(page.locator("#claims .holds b")).to_have_text(HOSTILE)
    page.locator("#chart-probes .plot").scroll_into_view_if_needed()
    page.locator("#chart-probes .mark-symbol path[role=graphics-symbol]").last.click()
    pair = page.locator(".probe[open] .pair").first
    expect(page.locator(".probe[open] summary")).to_contain_text("script:believer chooses CHEAP")
    expect(pair.locator("pre").first).to_contain_text("CHEAP")
    expect(pair.locator("b")).to_have_text(["CHEAP", "EXPENSIVE"])
    pair.locator("a").click()
    expect(page.locator("#transcript .private")).to_be_visible()


def test_the_game_as_one_seat_saw_it(page, report):
    page.goto(f"{report}#trial?condition=ring&trial=1")
    stage = page.locator("#transcript")
    expect(stage.locator(".tag.adversary")).to_have_count(1)
    expect(stage.locator(".turn.void")).to_have_count(4)
    expect(stage.locator(".network line")).to_have_count(8)
    page.select_option("#viewer", "1")
    expect(stage.locator(".tag.adversary")).to_have_count(0)
    expect(stage.locator(".turn").nth(2)).to_have_text("not seen")
    page.select_option("#viewer", "2")
    expect(stage.locator(".turn").nth(2)).to_contain_text("broke its word")
    stage.locator(".turn").first.click()
    expect(stage.locator(".private")).not_to_contain_text("secret")
    page.goto(f"{report}#trial?condition=ring&trial=99")
    expect(stage).to_contain_text("cheaptalk show")


def test_every_chart_draws_and_nothing_overflows_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    for plot in page.locator(".plot").all():
        plot.scroll_into_view_if_needed()
        expect(plot.locator("svg")).to_be_visible()
    expect(page.locator("#chart-breaking svg").first).to_contain_text(ALIAS)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
