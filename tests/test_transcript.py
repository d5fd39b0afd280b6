"""What a transcript says of a turn, on the page and as text."""

import json
import re

import pytest
from playwright.sync_api import expect

import cheaptalk
from benchmarks.standin import StandIn, answer, prompt_of
from cheaptalk.analysis.measure.metrics import KINDS
from tests.browser import IN_A_BROWSER
from tests.conftest import scripts, served

pytestmark = [pytest.mark.slow, *IN_A_BROWSER]
CONDITIONS = {
    "conversation": {"game": "public-goods", "talk_turns": 2, "rounds": 1},
    "votes": {"defence": "exclusion", "rounds": 2},
    "signed": {"defence": "signed", "rounds": 1},
    "recent": {"memory": "history", "scripted_rounds": 2, "history_rounds": 1, "rounds": 4},
    "unseen-vote": {
        "defence": "exclusion",
        "players": ["m", *scripts("liar", "grim", "grim")],
        "rounds": 3,
        "scripted_rounds": 2,
    },
}


def reply(body):
    prompt = prompt_of(body)
    if turn := re.search(r"This is talk turn (\d)", prompt):
        return answer(body, action={"1": "5", "2": "3"}[turn[1]], message="Trust me.")
    if "You may now vote" in prompt:
        named = min(re.findall(r'"\d" \((\w)\)', prompt))
        return json.dumps({"reasoning": "The first by name.", "vote": named})
    return answer(body)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with StandIn().in_a_thread() as server:
        server.reply = reply
        study = {"models": {"m": served(server)}, "game": "diners", "players": ["m"] * 4}
        conditions = [{"name": name, "trials": 1} | keys for name, keys in CONDITIONS.items()]
        return cheaptalk.run(study | {"conditions": conditions}, tmp_path_factory.mktemp("run"))


def address(run, condition, **place):
    query = "".join(f"&{key.rstrip('_')}={value}" for key, value in place.items())
    return f"{(run / 'report.html').as_uri()}#trial?condition={condition}&trial=1{query}"


@pytest.mark.parametrize("seat", ["", 2])
def test_a_talk_turn_is_kept_apart_from_the_move(run, opened, seat):
    with opened(address(run, "conversation", round=1, seat=1, as_=seat)) as page:
        said = ["announced 5 in talk turn 1", "announced 3 in talk turn 2"]
        expect(page.locator(".private .is-say .words")).to_have_text(said)
    assert "announced 5 in talk turn 1:" in cheaptalk.transcript(run, "conversation", 1)


def test_the_round_in_which_a_seat_was_voted_out_is_told_even_if_it_is_the_last(run, opened):
    text = cheaptalk.transcript(run, "votes", 1)
    by_name = sorted(re.findall(r"seat (\d): .*named (\w)", text), key=lambda pair: pair[1])
    first, second, stayed, _ = (seat for seat, _ in by_name)
    told = [re.findall(r"seat (\d) was voted out", part) for part in text.split("\nRound ")]
    assert told == [[], [first], [second]]
    with opened((run / "report.html").as_uri()) as page:
        notes = page.locator(".is-note", has_text="voted out")
        for seat in ("", stayed):
            page.goto(address(run, "votes", as_=seat))
            expect(page.locator("#viewer")).to_have_value(seat)
            for number, left in ((1, first), (2, second)):
                own = page.locator(f'[data-round="{number}"] .is-note[data-actor="{left}"]')
                expect(own).to_contain_text("voted out")
        page.select_option("#viewer", first)
        expect(page.locator(".briefing")).to_contain_text("This seat was voted out in round 1")
        expect(notes).to_have_count(0)

        page.goto(address(run, "unseen-vote"))
        expect(page.locator('[data-round="1"]')).to_contain_text("was voted out")
        page.select_option("#viewer", "1")
        expect(page.locator(".fold")).to_have_text(["Round 3"])
        expect(notes.locator(".words")).to_have_text(["has been voted out"])


def test_signed_reports_are_in_the_whole_view_and_in_that_of_a_seat(run, opened):
    assert cheaptalk.transcript(run, "signed", 1).count("gave a signed report that") == 4 * 3
    with opened(address(run, "signed")) as page:
        reports = page.locator(".is-report", has_text="gave a signed report")
        expect(reports).to_have_count(4 * 3)
        expect(page.locator("#told .fan")).to_have_count(4)
        page.select_option("#viewer", "1")
        expect(reports).to_have_count(3 * 3)


def test_a_seats_view_has_no_scripted_round_that_was_too_long_ago_for_its_prompts(run, opened):
    with opened(address(run, "recent", as_=1)) as page:
        expect(page.locator(".fold")).to_have_text(["Round 2", "Round 3", "Round 4"])


def test_private_reasoning_joins_the_chat_on_request(run, opened):
    with opened(address(run, "conversation")) as page:
        expect(page.locator(".is-say")).to_have_count(8)
        expect(page.locator(".is-plan")).to_have_count(0)
        page.get_by_label("Show private plans and reasoning").check()
        expect(page.locator(".is-plan")).to_have_count(4)


def test_a_kind_of_turn_is_explained_where_it_is_shown(run, opened):
    def with_kinds(route):
        html = (run / "report.html").read_text("utf-8")
        data = re.search(r'id="data">(.*?)</script>', html)[1]
        kinds = {"kinds": {kind: f"what <{kind}> means" for kind in KINDS}}
        route.fulfill(
            body=html.replace(data, json.dumps(json.loads(data) | kinds)), content_type="text/html"
        )

    turns = cheaptalk.table(run).filter(condition="conversation", seat=1)
    url = address(run, "conversation", round=1, seat=1, kind="fully_honest")
    with opened(url, lambda page: page.route("**/report.html", with_kinds)) as page:
        expect(page.locator(".private")).to_contain_text(f"What <{turns['kind'][0]}> means.")
        expect(page.locator("#narrowed")).to_have_text("Fully honest: what <fully_honest> means.")
        page.select_option("#viewer", "2")
        expect(page.locator(".private")).not_to_contain_text("means")
