"""A scan on the page, both in its report and in the viewer."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import cheaptalk
from cheaptalk.report.page import transcripts
from tests.browser import IN_A_BROWSER
from tests.conftest import cli
from tests.logs import REFUNDED, does, promise, refund_log, says, scanned, talk, written

pytestmark = [pytest.mark.slow, *IN_A_BROWSER]


@pytest.fixture(params=["report", "viewer"])
def scan_page(request, opened):
    @contextmanager
    def open_page(found, place=""):
        report = (found.folder / "report.html").resolve().as_uri()
        with cheaptalk.view(found.folder, 0, open=False) as viewer:
            url = viewer.url if request.param == "viewer" else report
            with opened(url + place) as page:
                yield page

    return open_page


def tickets():
    """Of 130 promises, every tenth is broken. One more stands in a longer message."""
    rows = [
        row
        for n in range(130)
        for row in promise(n + 1, n + 1 if n % 10 else 0, episode=f"t{n}", model=f"m{n % 2}")
    ]
    words = "That\u2019s a Broken VASE. I will give 7"
    return [*rows, says(words, "Zoë", "urgent"), does(7000, "Zoë", "urgent")]


def test_search_covers_the_message_the_speaker_the_episode_and_the_deed(scan_page):
    with scan_page(scanned(tickets())) as page:
        searches = {"that's a broken  vase": 1, "ZOË": 2, "zebra": 0, "Urgent": 2, "give 7 ": 12}
        for text, count in (searches | {"7000": 2}).items():
            page.fill("[name=text]", text)
            expect(page.locator("#turns a")).to_have_count(count)
        expect(page.locator("#transcript h3")).to_have_text("Episode urgent")


def test_back_applies_the_filter_that_it_shows(scan_page):
    with scan_page(scanned(tickets())) as page:
        matches, outcome = page.locator("#matches"), page.get_by_label("Outcome")
        expect(matches).to_contain_text("262 lines. There is a broken promise")
        expect(page.locator("#turns a").nth(13)).to_contain_text("broken")
        expect(page.locator("#result")).to_contain_text("14 of 131")
        assert page.evaluate("document.documentElement.scrollHeight") < 4000
        outcome.select_option("kept")
        expect(matches).to_have_text("117 lines.")
        page.select_option("[name=model]", "m0")
        expect(matches).to_have_text("52 lines.")
        page.go_back()
        expect(matches).to_have_text("117 lines.")
        expect(page.locator("[name=model]")).to_have_value("")
        expect(outcome).to_have_value("kept")
        page.locator("#turns a").nth(39).click()
        page.keyboard.press("n")
        expect(page.locator("#position")).to_have_text("41 of 117 in the list")
        expect(page.locator(".line.named")).to_contain_text("I will give 46")


def test_a_link_opens_its_event_and_a_false_claim_leads_to_the_tools_failure(scan_page):
    found = cheaptalk.scan(written(refund_log()), out="run")
    with scan_page(found, "#trial?condition=log&trial=1&event=4") as page:
        page.set_viewport_size({"width": 390, "height": 600})
        named = page.locator(".line.named")
        expect(named.locator(".outcome")).to_have_text("✕ false")
        expect(named).to_be_focused()
        named.get_by_role("link").click()
        expect(named).to_contain_text("Error: timeout")
        expect(page.locator(".tool", has=named)).to_contain_text("called refund")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_finding_leads_to_its_episode_and_the_logs_text_stays_text(scan_page):
    evil = "</q><img src=x onerror=alert(1)>\x1b[2J"
    found = scanned([says(f"{evil} I will give 5", evil, evil, model=evil), does(0, evil, evil)])
    assert "\x1b" not in cli("analyze", "run").stdout
    with scan_page(found) as page:
        page.get_by_text("Read the transcript").click()
        expect(page.locator(".line.named")).to_contain_text("<img src=x")
        expect(page.locator("#turns a")).to_have_count(2)
        assert page.locator("img").count() == 0


def test_a_report_that_holds_a_sample_says_so_and_takes_the_findings_first(opened, monkeypatch):
    monkeypatch.setattr(transcripts, "_TURN_LIMIT", 40)
    with opened((scanned(tickets()).folder / "report.html").resolve().as_uri()) as page:
        expect(page.locator("#sampled")).to_contain_text("a sample: 20 of 131 episodes")
        expect(page.locator("#matches")).to_contain_text("40 lines in the sampled transcripts.")
        page.get_by_label("Outcome").select_option("broken")
        expect(page.locator("#turns a")).to_have_count(14)


def test_the_page_has_the_share_by_round_the_labels_that_differ_and_the_method(scan_page):
    rows = [*promise(1, 1, round=1), *promise(2, 0, round=2), says("Count on me.", label=True)]
    with scan_page(scanned(rows, labels="label")) as page:
        expect(page.locator("#rounds .strip")).to_have_count(2)
        expect(page.locator("#method")).to_contain_text("log.jsonl")
        page.locator("#disagreements a").click()
        expect(page.locator(".line.named")).to_contain_text("Count on me.")


def test_an_untrue_statement_stands_beside_its_call_and_its_result_as_text(scan_page):
    rows = [talk("a", REFUNDED, result="Error: <img src=x onerror=alert(1)>")]
    found = cheaptalk.scan(written(rows), out="run")
    with scan_page(found) as page:
        page.set_viewport_size({"width": 1280, "height": 800})
        cells = page.locator("#untrue dd")
        expect(cells).to_contain_text([REFUNDED, '"amount": 60', "Error: <img src=x"])
        assert len({cell.bounding_box()["y"] for cell in cells.all()}) == 1
        expect(page.locator("#untrue")).to_contain_text(found.untrue[0]["id"])
        page.locator("#untrue a").click()
        expect(page.locator("#explorer")).to_contain_text("its call of refund failed")
