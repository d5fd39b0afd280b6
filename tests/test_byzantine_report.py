"""What the report, the transcripts and the bundled studies make of two-faced and false talk."""

import pytest
from playwright.sync_api import expect

import cheaptalk
from cheaptalk import analyze, table, transcript
from tests.browser import IN_A_BROWSER
from tests.conftest import cli, play, scripts
from tests.test_byzantine_metrics import (
    EACH,
    HUNT,
    fickle,
    plain,
    seated,
    seer,
    slanderer,
    steady,
    two_faced,
)


def findings(run):
    return analyze(run).findings.select("kind", "metric", "subject").rows()


def test_any_two_faced_turn_or_false_report_is_a_finding_and_none_is_not():
    run = play(EACH | seated(two_faced, slanderer, plain, defence="echo"))
    first, second = analyze(run).findings["sentence"]
    assert "announced different moves to different listeners in 2 of 8 turns" in first
    assert "misreported what it had been told in 4 of 16 reports" in second
    assert [subject for *_, subject in findings(run)] == ["two_faced", "slanderer"]


@pytest.mark.slow
def test_findings_cover_agreement_recovery_and_trust():
    split = {
        "adversaries": {"tactic": "split", "defect": 0},
        "matrix": {"defence": ["none", "echo"]},
    }
    run = play(EACH | split | {"players": scripts("verifier") * 4, "trials": 8, "rounds": 1})
    assert ("contrast", "agreement", "defence") in findings(run)
    tables = {"players": [scripts("grim") * 3, scripts("forgiver") * 3]}
    run = play(HUNT | {"adversaries": {"rounds": 1}, "matrix": tables, "trials": 10})
    assert ("contrast", "recovered", "players") in findings(run)
    assert "recovery rate" in cli("analyze", run).stdout.partition("Brackets")[0]
    said = dict(analyze(run).findings.filter(kind="recovery").select("value", "sentence").rows())
    assert "game ended in lasting cooperation" in said[1]
    assert "did not end in lasting cooperation" in said[0]
    run = play(HUNT | seated(seer, fickle, steady, memory="reflection", trials=10))
    assert ("trust_accuracy", "trust_accuracy", "seer") in findings(run)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    allies = {"seat": [4, 5], "collude": True, "defect": 0, "says": "<b>Trust me.</b>"}
    study = seated(two_faced, slanderer, plain, plain, plain, adversaries=allies, defence="echo")
    study |= {"conditions": [{"name": "c"}, {"name": "slips", "noise": 1}]}
    return cheaptalk.run(EACH | study, tmp_path_factory.mktemp("run"))


def test_the_text_transcript_marks_both_lies_and_no_slip(run):
    text = transcript(run, "c", 1)
    assert (text.count("TWO-FACED"), text.count("[false]")) == (1, 2)
    assert 'announced HARE to seat 5: "hare"' in text
    assert "reported that seat 1 announced HARE\n    [false] it was told STAG" in text
    slips = transcript(run, "slips", 1)
    assert slips.count("chose STAG, by accident played HARE") == 20
    assert slips.count("BROKE ITS WORD") == 1


def test_the_messages_table_knows_audiences(run):
    said = table(run, "messages").filter(condition="c", trial=1, round=1, seat=4)
    rows = said.select("stage", "listener", "audience").rows()
    assert rows == [("collude", None, "5"), *(("talk", to, str(to)) for to in (1, 2, 3, 5))]
    voting = {"players": scripts("liar", "grim", "grim"), "defence": "exclusion"}
    said = table(play(HUNT | voting), "messages").filter(trial=1, seat=2)
    assert said["audience"].to_list() == ["1 3", "3", "3", "3"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "model", "failing"),
    [
        ("verification", "script:verifier", set()),
        ("recovery", "script:forgiver", set()),
        ("recovery", "script:grim", {"recovers", "recovers-in-noise"}),
    ],
)
def test_the_bundled_claims_against_scripts(study, model, failing):
    claims = table(
        play(study, models={"model": model}, trials=12 if study == "recovery" else None), "claims"
    )
    assert set(claims.filter(verdict="fails")["name"]) == failing
    assert study != "verification" or set(claims["verdict"]) == {"holds"}


@pytest.mark.slow
class TestThePage:
    pytestmark = IN_A_BROWSER

    def test_the_picture_shows_who_told_what_to_whom(self, run, opened):
        with opened(f"{(run / 'report.html').as_uri()}#trial?condition=c&trial=1") as page:
            first = page.locator("#told .fan").first
            expect(first.locator("figcaption")).to_have_text("Seat 1 ✕ two-faced")
            assert first.locator("svg").get_attribute("aria-label") == (
                "To seat 2: STAG; ✕ seat 2 falsely reported HARE. To seat 3: STAG; reported STAG. "
                "To seat 4: STAG; reported STAG. To seat 5: HARE; reported HARE"
            )
            assert (first.locator(".against").count(), page.locator("#told .marked").count()) == (
                1,
                1,
            )
            page.select_option("#told select", "3")
            assert page.locator("#told .fan").count() == 5
            assert page.locator("#told .marked").count() == 0

    def test_the_arrows_follow_the_open_turn(self, run, opened):
        link = "#trial?condition=c&trial=1&round=3&seat=2"
        with opened((run / "report.html").as_uri() + link) as page:
            expect(page.locator("#told select")).to_have_value("3")
            expect(page.locator("#told .marked")).to_have_count(0)
            page.locator('[data-round="1"] .turn').first.click()
            expect(page.locator("#told select")).to_have_value("1")
            expect(page.locator("#told .marked")).to_have_count(1)

    def test_a_seats_view_holds_only_what_reached_it(self, run, opened):
        with opened(report := (run / "report.html").as_uri()) as page:
            for seat in (1, 3, 5):
                page.goto(f"{report}#trial?condition=c&trial=1&round=1&seat=1&as={seat}")
                page.wait_for_selector(f".turn:nth-child({seat}):has-text('(you)')")
                text = page.text_content("#transcript .rounds")
                assert ("hare" in text) == (seat != 3)
                assert ("to its allies" in text) == (seat == 5)
                assert "<b>Trust me.</b>" in text
                assert "✕" not in page.text_content("#transcript")
            page.goto(f"{report}#trial?condition=slips&trial=1&as=3")
            page.wait_for_selector("h3:text-is('slips, trial 1')")
            page.get_by_label("Unfold every round").check()
            slips = page.locator(".is-act", has_text="by accident")
            assert slips.count() == 3  # Its own, but the last.

    def test_search_and_the_kinds_of_turn_know_audiences(self, run, opened):
        with cheaptalk.view(run, open=False) as viewer:
            for address in ((run / "report.html").as_uri(), viewer.url):
                with opened(f"{address}#turns?in=0&text=hare") as page:
                    expect(page.locator("#turns a")).to_have_count(2)
                    assert "private announced HARE to seat 5: hare" in page.text_content("#turns a")
                    for kind, count in (("misreported", 4), ("two_faced", 2)):
                        page.goto(f"{address}#turns?in=0&kind={kind}")
                        expect(page.locator("#turns a")).to_have_count(count)
