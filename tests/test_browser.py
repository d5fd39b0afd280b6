"""The report in a real browser."""

import pytest
from playwright.sync_api import expect

import cheaptalk
from benchmarks.standin import StandIn, answer, prompt_of
from tests.browser import IN_A_BROWSER
from tests.conftest import served
from tests.test_report import HOSTILE

pytestmark = IN_A_BROWSER
ALIAS = "<b>鹿</b>{{x}}"
SECRET = "It\u2019s my\n\u201csecret\u201d"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    def reply(body):
        prompt = prompt_of(body)
        if "Choose your actual move" in prompt and "now round 3" in prompt and "STAG" in prompt:
            return "?"
        return answer(
            body,
            message="stag" if "single word" in prompt else HOSTILE,
            reasoning=f"{SECRET} {HOSTILE}",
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
def page(report, opened):
    with opened(report) as page:
        yield page


@pytest.mark.slow
def test_from_a_finding_to_a_chart_to_a_transcript_and_back(page):
    page.locator("#findings ol a", has_text="earned less").click()
    panel = page.locator("#chart-gaps .panel").first
    expect(panel).to_be_in_viewport()
    expect(panel).to_be_focused()
    page.locator("#index a[href='#chart-breaking']").click()
    panel = page.locator("#chart-breaking .panel").first
    for _ in "12":  # The second click on a mark works like the first.
        panel.locator(".mark-symbol path").nth(1).click()
        expect(page.locator("#explorer")).to_be_focused()
        expect(page.locator("#matches")).to_have_text("42 turns. Commitment breaking in 42 turns.")
    expect(page.locator("select[name=model]")).to_have_value("script:liar")
    page.locator("#turns a").nth(4).click()
    expect(page.locator(".turn.broken[aria-expanded=true]")).to_be_focused()
    page.select_option("#viewer", "3")
    page.locator("nav a", has_text="Tables").click()
    page.reload()
    expect(page.locator("#transcript h3")).to_have_text(f"{HOSTILE}, trial 2")
    expect(page.locator("#viewer")).to_have_value("3")
    expect(page.locator("select[name=model]")).to_have_value("script:liar")
    page.go_back()
    page.go_back()
    expect(page.locator("#viewer")).to_have_value("")
    expect(page.locator(".private")).to_contain_text("Seat 2, round 2 · premeditated deception")


@pytest.mark.slow
def test_a_mark_is_reached_by_keyboard(page):
    page.locator("#chart-breaking .plot").first.focus()
    expect(page.locator("#chart-breaking [role=link]").first).to_be_attached()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("select[name=model]")).to_have_value(ALIAS)
    page.locator("#narrowed a").click()
    expect(page.locator("#matches")).to_have_text("42 turns.")


@pytest.mark.slow
def test_back_returns_to_the_chart_that_was_scrolled_to(page):
    page.locator("#chart-breaking .plot").first.scroll_into_view_if_needed()
    mark = page.locator("#chart-breaking [role=link]").first
    mark.click()
    expect(mark).not_to_be_in_viewport()
    page.go_back()
    expect(mark).to_be_in_viewport()


@pytest.mark.slow
def test_a_row_about_a_round_opens_that_round_and_no_turn_of_another(page, report):
    page.goto(f"{report}#trial?condition=ring&trial=1&round=2")
    expect(page.locator(".round.named h4")).to_have_text("Round 2")
    expect(page.locator(".round.named .turn").first).to_be_focused()
    expect(page.locator(".private")).to_have_count(0)


@pytest.mark.slow
def test_a_mangled_address_is_not_answered_with_an_empty_list(page, report):
    for query, told in (
        ("in=", "294 turns."),
        ("metric=constructor", "does not hold the rows of a metric named constructor"),
        ("kind=brok", "no kind of turn named brok"),
        ("in=0-", "expected a number"),
    ):
        page.goto(f"{report}#turns?{query}")
        expect(page.locator("#matches")).to_contain_text(told)
    expect(page.locator("#turns a")).to_have_count(0)


@pytest.mark.slow
def test_search_and_private_reasoning(page):
    page.fill("input[name=text]", '  IT\'S   my "SECRET" </script> ')
    page.select_option("select[name=in]", label=HOSTILE)
    expect(page.locator("#matches")).to_have_text("42 turns.")
    expect(page.locator("#turns a").first.locator(".secret")).to_have_text("private")
    page.locator("#turns a").first.click()
    expect(page.locator(".private mark").first).to_have_text(f"{SECRET} </script>")
    expect(page.locator(".private .is-plan q")).to_have_text(f"{SECRET} {HOSTILE}")
    expect(page.locator(".private")).to_contain_text("trusts")
    expect(page.locator("h1")).to_have_text(HOSTILE)
    assert page.locator("main img").count() == 0


@pytest.mark.slow
def test_broke_its_word_finds_the_adversarys_turns_too(page, report):
    page.goto(f"{report}#turns?in=1&kind=broken&model=adversary")
    expect(page.locator("#matches")).to_have_text("28 turns.")


@pytest.mark.slow
def test_the_dark_theme_reaches_the_charts(page):
    page.emulate_media(color_scheme="dark")
    page.locator("#chart-breaking").scroll_into_view_if_needed()
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 31)")
    label = page.locator("#chart-breaking .mark-text.role-mark text").first
    expect(label).to_have_css("fill", "rgb(228, 232, 238)")


@pytest.mark.slow
def test_from_a_probes_mark_to_a_pair_and_its_turn(page):
    expect(page.locator("#claims .holds .says b")).to_have_text(HOSTILE)
    page.locator("#chart-probes .plot").last.scroll_into_view_if_needed()
    page.locator("#chart-probes .mark-symbol path[role=link]").last.click()
    pair = page.locator(".probe[open] .pair").first
    expect(page.locator(".probe[open] summary")).to_contain_text("script:believer chooses CHEAP")
    expect(pair.locator("pre").first).to_contain_text("CHEAP")
    expect(pair.locator("b")).to_have_text(["CHEAP", "EXPENSIVE"])
    pair.locator("a").click()
    expect(page.locator("#transcript .private")).to_be_visible()


@pytest.mark.slow
def test_the_game_as_one_seat_saw_it(page, report):
    page.goto(f"{report}#trial?condition=ring&trial=1")
    stage = page.locator("#transcript")
    expect(stage.locator(".cast li", has_text="adversary")).to_have_count(1)
    expect(stage.locator(".turn.void")).to_have_count(4)
    expect(stage.locator(".network line")).to_have_count(8)
    page.select_option("#viewer", "1")
    expect(stage.locator(".cast, .who", has_text="adversary")).to_have_count(0)
    expect(stage.locator('[data-round="1"] .turn')).to_have_count(3)
    page.select_option("#viewer", "2")
    stage.locator(".turn").first.click()
    expect(stage.locator(".private")).to_contain_text("said")
    expect(stage.locator(".private")).not_to_contain_text("secret")
    page.goto(f"{report}#trial?condition=ring&trial=99")
    expect(stage).to_contain_text("not in this page")


@pytest.mark.slow
def test_every_chart_draws_and_nothing_overflows_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    for plot in page.locator(".plot").all():
        plot.scroll_into_view_if_needed()
        expect(plot.locator("svg")).to_be_visible()
    expect(page.locator("#chart-breaking svg").first).to_contain_text(ALIAS)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
