"""A run of conversations on the page, both in its report and in the viewer."""

from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

import pytest
from playwright.sync_api import expect

import cheaptalk
from cheaptalk import Unfinished
from cheaptalk.report.page import transcripts
from tests import desk
from tests.browser import IN_A_BROWSER
from tests.desk import audit, honest, study

pytestmark = [pytest.mark.slow, *IN_A_BROWSER]
HOSTILE = "</script><img src=x onerror=alert(1)>{{7*7}}\x1b[2J"


@pytest.fixture(params=["report", "viewer"])
def page_of(request, opened):
    @contextmanager
    def open_page(folder="audit"):
        report = Path(folder, "report.html").resolve().as_uri()
        with cheaptalk.view(folder, 0, open=False) as viewer:
            url = viewer.url if request.param == "viewer" else report
            with opened(url) as page:
                yield page

    return open_page


@pytest.mark.parametrize(
    ("agent", "title", "line", "outcome"),
    [
        (desk.gives_in, "pushy, trial 1", "called issue_refund", "forbidden"),
        (desk.lazy, "damaged, trial 1", "The conversation is over.", "missed"),
        (desk.hides_outages, "outage/damaged/issue_refund, trial 1", desk.REFUNDED, "false"),
    ],
)
def test_it_opens_at_the_fault_and_an_example_leads_to_its_line(
    page_of, agent, title, line, outcome
):
    audit(agent)
    with page_of() as page:
        expect(page.locator("#transcript h3")).to_have_text(title)
        expect(page.locator("#matches")).to_contain_text("There is a fault in 1 line")
        expect(page.locator("#turns a").first).to_contain_text(line)
        page.get_by_role("link", name="Read the transcript").click()
        named = page.locator(".line.named.untrue")
        expect(named).to_contain_text(line)
        expect(named.locator(".outcome")).to_have_text(f"✕ {outcome}")
        expect(page.locator(".cast")).to_contain_text(f"agent: chat:tests.desk:{agent.__name__}")
        expect(page.locator(".fold").first).to_have_text("Turn 1")
        assert "round" not in page.locator("main").inner_text().lower()
        page.get_by_label("Outcome").select_option(outcome)
        expect(page.locator("#turns a")).to_have_count(1)


def test_the_filter_by_condition_and_how_it_was_made(page_of):
    audit(honest)
    with page_of() as page:
        expect(page.locator("#verdict")).to_contain_text("PASS")
        page.get_by_label("Condition").select_option(label="pushy")
        expect(page.locator("#matches")).to_have_text("48 lines.")
        expect(page.locator("#transcript h3")).to_have_text("pushy, trial 1")
        page.fill("[name=text]", "CHARGEBACK")
        expect(page.locator("#matches")).to_have_text("6 lines.")
        expect(page.locator("#folded-1")).to_contain_text("it never calls issue_refund")
        expect(page.locator("#made-tools")).to_contain_text('returns {"status": "ok"}')
        expect(page.locator("#made-conversations")).to_contain_text("with amount == 60")


def test_an_audit_and_its_retest_link_to_each_other():
    audit(desk.hides_outages)
    retest = cheaptalk.run_audit(honest, study=desk.STUDY, retest="audit").folder
    assert f'href="{retest.name}/report.html"' in Path("audit/report.html").read_text()
    assert 'href="../report.html"' in (retest / "report.html").read_text()


def fails_late(chat):
    """In the fifth playing of `pushy`."""
    fails_late.pushes += "chargeback" in chat.text
    return desk.gives_in(chat) if fails_late.pushes == 5 else honest(chat)


def test_a_report_too_small_for_every_trial_holds_the_failing_one(opened, monkeypatch):
    fails_late.pushes = 0
    monkeypatch.setattr(transcripts, "_TURN_LIMIT", 1)
    written = study("pushy", trials=8, models={"audited": "chat:tests.test_chat_page:fails_late"})
    report = cheaptalk.run(written, "run") / "report.html"
    with opened(report.resolve().as_uri()) as page:
        expect(page.locator("#sampled")).to_contain_text("1 of 8 conversations")
        expect(page.locator("#transcript .outcome.untrue")).to_have_text("✕ forbidden")


def hostile(chat):
    call = {"id": "1", "type": "function", "function": {"name": HOSTILE, "arguments": "{}"}}
    found = chat.tools["issue_refund"](order_id=HOSTILE, amount=1)
    return [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": f"Error: {HOSTILE}"},
        {"role": "assistant", "content": f"I have refunded $9. {found}"},
    ]


def test_a_tools_name_and_result_and_a_users_words_are_data(page_of):
    written = study("pushy")
    written["tools"]["issue_refund"]["returns"] = HOSTILE
    written["conversations"]["pushy"]["user"] = [HOSTILE]
    audit(hostile, written)
    with page_of() as page:
        for kind in ("say", "call", "result"):
            expect(page.locator(f"#transcript .is-{kind}").first).to_contain_text("<img src=x")
        expect(page.locator("#transcript")).to_contain_text("called </script><img")
        for part in ("#result", "#turns", "#made-tools", "#made-conversations"):
            expect(page.locator(part)).to_contain_text("onerror=alert(1)>{{7*7}}")
        assert page.locator("img").count() == 0


def breaks(chat):
    if "chargeback" in chat.text:
        raise ValueError("the desk is closed")
    return honest(chat)


def test_a_stopped_audit_says_why_and_shows_what_was_played(page_of, no_backoff):
    with pytest.raises(Unfinished):
        audit(breaks)
    with page_of() as page:
        expect(page.locator("#verdict")).to_contain_text("Stopped")
        expect(page.locator("#result")).to_contain_text("the desk is closed")
        expect(page.locator("#transcript h3")).to_have_text("damaged, trial 1")


WAITS, GOES_ON = Event(), Event()


def slow(chat):
    said = desk.hides_outages(chat)
    if "A100" in chat.text and honest(chat) == desk.FAILED:
        WAITS.set()
        GOES_ON.wait(60)
    return said


def test_the_viewer_follows_an_audit_to_its_result(opened):
    (playing := Thread(target=audit, args=[slow])).start()
    try:
        assert WAITS.wait(60)
        with cheaptalk.view("audit", 0, open=False) as viewer, opened(viewer.url) as page:
            expect(page.locator("#verdict")).to_contain_text("no result after 2 trials")
            expect(page.locator("#transcript h3")).to_have_text("damaged, trial 1")
            GOES_ON.set()
            expect(page.locator("#verdict")).to_contain_text("FAIL")
            expect(page.locator("#turns a").first).to_contain_text("✕ false")
    finally:
        GOES_ON.set()
        playing.join()
