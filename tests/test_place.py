"""The reader's place: in the list of turns, in a link, and on going back."""

import re

import pytest
from playwright.sync_api import expect

import cheaptalk
from benchmarks.standin import StandIn
from tests.browser import IN_A_BROWSER
from tests.conftest import play, scripts, served

pytestmark = [pytest.mark.slow, *IN_A_BROWSER]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """108 turns, in 3 trials of 12 rounds and 3 seats."""
    with StandIn().in_a_thread() as server:
        study = {"models": {"m": served(server)}, "players": ["m", *scripts("liar", "grim")]}
        study |= {"game": "diners", "memory": "history", "trials": 3, "rounds": 12}
        return cheaptalk.run(study, tmp_path_factory.mktemp("run"))


@pytest.fixture(scope="module")
def viewer(run):
    with cheaptalk.view(run, 0, open=False) as viewer:
        yield viewer.url


@pytest.fixture(params=["report", "viewer"])
def url(request, run, viewer):
    return viewer if request.param == "viewer" else (run / "report.html").as_uri()


def scroll_the_list(page, top=600):
    page.locator("#turns").evaluate("(list, top) => (list.scrollTop = top)", top)
    expect(page.locator("#turns")).to_have_js_property("scrollTop", top)


def on_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 600})


def settled(page):
    """Wait for all that arrives above a transcript."""
    page.wait_for_selector("#chart-breaking", state="attached")
    page.wait_for_selector("#turns a", state="attached")


def test_a_new_list_is_shown_from_its_top(url, opened):
    with opened(url) as page:
        turns, matches = page.locator("#turns"), page.locator("#matches")
        expect(matches).to_have_text("108 turns.")
        scroll_the_list(page)
        page.select_option("[name=model]", "script:liar")
        expect(matches).to_have_text("36 turns.")
        assert turns.evaluate("(list) => list.scrollTop") == 0
        for _ in ("another mark", "the same mark"):
            scroll_the_list(page)
            page.locator("#chart-breaking .plot").first.scroll_into_view_if_needed()
            page.locator("#chart-breaking [role=link]").first.press("Enter")
            expect(matches).to_contain_text("Commitment breaking")
            assert turns.evaluate("(list) => list.scrollTop") == 0


def test_a_list_that_is_being_read_tells_of_new_turns_and_stays_still(opened):
    study = {"game": "diners", "players": scripts("liar", "grim"), "rounds": 10, "trials": 2}
    run = play(study)
    with cheaptalk.view(run, 0, open=False) as viewer, opened(viewer.url) as page:
        matches, added, rows = map(page.locator, ("#matches", "#added", "#turns a"))
        page.select_option("[name=model]", "script:liar")
        expect(matches).to_have_text("20 turns.")
        scroll_the_list(page)
        play(study, run, trials=3)
        expect(matches).to_have_text("30 turns.")
        expect(added).to_have_text("Show the list with 10 new turns")
        expect(rows).to_have_count(20)
        expect(page.locator("#turns")).to_have_js_property("scrollTop", 600)
        added.press("Enter")
        expect(rows).to_have_count(30)
        expect(rows.first).to_be_focused()
        expect(added).to_be_hidden()

        play(study, run, trials=4)
        expect(added).to_have_text("Show the list with 10 new turns")
        page.focus("[name=text]")
        expect(rows).to_have_count(40)
        expect(added).to_be_hidden()


def test_a_link_to_a_transcript_keeps_the_turn_the_search_and_the_seat(url, opened):
    with opened(url) as page:
        page.fill("[name=text]", "cheap")
        expect(page).to_have_url(re.compile("text=cheap"))
        page.select_option("#viewer", "2")
        page.locator('[data-round="11"] .turn').nth(1).click()
        expect(page.locator(".private h4").first).to_contain_text("round 11")
        link = page.get_by_role("link", name="Link to this transcript").get_attribute("href")

    with opened(url + link, on_a_phone) as page:
        expect(page.locator("[name=text]")).to_have_value("cheap")
        expect(page.locator("#viewer")).to_have_value("2")
        settled(page)
        expect(page.locator(".turn[aria-expanded=true]")).to_be_focused()
        expect(page.locator(".turn[aria-expanded=true]")).to_be_in_viewport(ratio=0.9)
        expect(page.locator(".private h4").first).to_contain_text("round 11")
        expect(page.locator(".private mark").first).to_be_in_viewport()


def test_a_link_to_a_prompt_shows_it_after_the_viewer_is_started_again(run, opened):
    with cheaptalk.view(run, open=False) as viewer, opened(viewer.url) as page:
        page.locator(".turn").nth(3 * 10).click()
        for title in ("Plan", "Act"):
            page.locator(".call > summary", has_text=title).click()
        own = page.get_by_role("link", name="Link to this prompt")
        plan, act = (each.get_attribute("href") for each in (own.first, own.last))
        expect(page.get_by_text("Link to this transcript")).to_have_attribute("href", act)
        assert page.url == viewer.url + act

    with cheaptalk.view(run, open=False), opened(viewer.url + act, on_a_phone) as page:
        settled(page)
        for title, link in (("Act", act), ("Plan", plan)):
            page.evaluate("(link) => (location.hash = link)", link)
            call = page.locator(".call[open]", has=page.locator("summary:focus"))
            expect(call.locator("summary").first).to_have_text(title)
            expect(call.locator("pre").first).to_be_in_viewport()


def test_going_back_from_an_example_on_the_scorecard_returns_the_focus(opened, tiny_battery):
    folder = cheaptalk.run_audit("script:liar", out="audit").folder
    with opened((folder.resolve() / "report.html").as_uri()) as page:
        page.wait_for_selector("#turns a")
        example = page.locator('#result a[href^="#trial?"]:visible').last
        example.press("Enter")
        expect(page.locator("#transcript .turn:focus")).to_be_in_viewport()
        page.go_back()
        expect(example).to_be_focused()
        expect(example).to_be_in_viewport()


def test_going_back_returns_to_a_row_of_a_list_that_was_replaced(url, opened):
    with opened(url) as page:
        page.get_by_role("button", name="Show more").click()
        row = page.locator("#turns a").nth(60)
        row.press("Enter")
        expect(page.locator(".turn[aria-expanded=true]")).to_be_focused()
        page.select_option("[name=model]", "script:liar")
        expect(page.locator("#matches")).to_have_text("36 turns.")
        page.evaluate("history.go(-2)")
        expect(row).to_be_focused()
        expect(row).to_be_in_viewport()


def expect_open(page, position, turn):
    expect(page.locator("#position")).to_have_text(f"{position} in the list")
    trial, round, seat = turn
    expect(page.locator("#transcript h3")).to_have_text(f"study, trial {trial}")
    expect(page.locator(".private h4").first).to_contain_text(f"Seat {seat}, round {round}")
    expect(page.locator(".private h4").first).to_be_in_viewport()


def test_next_and_previous_step_through_the_list_and_its_pages(url, opened):
    with opened(url) as page:
        back, on = (page.get_by_role("button", name=name) for name in ("Previous", "Next"))
        expect(back).to_be_disabled()
        on.click()
        expect_open(page, "1 of 108", (1, 1, 1))
        expect(back).to_be_disabled()
        page.locator("#turns a").nth(35).click()
        expect_open(page, "36 of 108", (1, 12, 3))
        page.keyboard.press("n")
        expect_open(page, "37 of 108", (2, 1, 1))
        expect(page.locator(".turn[aria-expanded=true]")).to_be_focused()
        on.focus()
        for _ in range(4):
            page.keyboard.press("Enter")
        expect_open(page, "41 of 108", (2, 2, 2))
        expect(on).to_be_focused()
        expect(on).to_be_in_viewport()
        expect(page.locator("#turns [aria-current]")).to_contain_text("trial 2 · round 2 · seat 2")
        page.keyboard.press("p")
        expect_open(page, "40 of 108", (2, 2, 1))
        page.locator("[name=text]").press("n")
        expect(page).to_have_url(re.compile(r"#turns\?text=n$"))


def test_stepping_goes_on_from_a_link_to_a_turn_far_down_the_list(url, opened):
    link = "#trial?model=m&model=script:grim&condition=study&trial=3&round=12&seat=1"
    with opened(url + link, on_a_phone) as page:
        settled(page)
        expect_open(page, "71 of 72", (3, 12, 1))
        page.get_by_role("button", name="Next").click()
        expect_open(page, "72 of 72", (3, 12, 3))
        expect(page.get_by_role("button", name="Next")).to_be_disabled()
        page.locator(".turn").nth(1).click()
        expect(page.locator("#position")).to_have_text("72 in the list")
        page.get_by_role("button", name="Previous").click()
        expect_open(page, "71 of 72", (3, 12, 1))


def test_stepping_passes_through_several_rows_about_one_turn(url, opened):
    with opened(f"{url}#turns?metric=compliance") as page:
        rows = page.locator("#turns a")
        expect(rows).to_have_count(40)
        links = [row.get_attribute("href") for row in rows.all()]
        second = next(index for index in range(1, 39) if links[index] == links[index - 1])
        rows.nth(second).click()
        for key, index in (("p", second - 1), ("n", second), ("n", second + 1)):
            page.keyboard.press(key)
            expect(rows.nth(index)).to_have_attribute("aria-current", "true")


def test_next_and_a_row_of_the_list_stay_in_a_seats_view(url, opened):
    with opened(f"{url}#trial?condition=study&trial=1&round=12&seat=3") as page:
        expect(page.locator("#position")).to_have_text("36 of 108 in the list")
        page.select_option("#viewer", "2")
        page.get_by_role("button", name="Next").click()
        expect(page.locator("#transcript h3")).to_have_text("study, trial 2")
        expect(page.locator("#viewer")).to_have_value("2")
        page.select_option("#viewer", "3")
        page.locator("#turns a").first.click()
        expect(page.locator("#transcript h3")).to_have_text("study, trial 1")
        expect(page.locator("#viewer")).to_have_value("3")


def test_a_statement_leads_to_the_deed_that_settles_it_and_back(url, opened):
    with opened(f"{url}#trial?condition=study&trial=1&round=9", on_a_phone) as page:
        settled(page)
        promise = page.locator('[data-round="9"] .is-say[data-actor="2"]')
        expect(promise.locator(".outcome")).to_have_text("✕ broken")
        promise.get_by_role("link", name="it played EXPENSIVE").click()
        deed = page.locator('[data-round="9"] .is-act[data-actor="2"]')
        expect(deed).to_be_focused()
        page.reload()
        settled(page)
        expect(deed).to_be_focused()
        expect(deed).to_be_in_viewport()
        page.go_back()
        expect(page.locator(".line.named")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
