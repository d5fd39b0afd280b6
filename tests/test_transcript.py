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
    said = re.compile(r"talk turn 1:\s+said 5\s.*talk turn 2:\s+said 3\s", re.DOTALL)
    with opened((run / "report.html").as_uri()) as page:
        page.goto(address(run, "conversation", round=1, seat=1, as_=seat))
        cell = page.locator(".turn[aria-expanded=true]")
        assert said.search(cell.aria_snapshot())
        copied = "(cell) => (getSelection().selectAllChildren(cell), String(getSelection()))"
        assert said.search(cell.evaluate(copied))
        expect(page.locator(".private")).to_contain_text("talk turn 1, announcing 5: Trust me.")
    assert "said in talk turn 1, announcing 5:" in cheaptalk.transcript(run, "conversation", 1)


def test_the_round_in_which_a_seat_was_voted_out_is_told_even_if_it_is_the_last(run, opened):
    text = cheaptalk.transcript(run, "votes", 1)
    by_name = sorted(re.findall(r"seat (\d), named (\w)", text), key=lambda pair: pair[1])
    first, second, stayed, _ = (int(seat) for seat, _ in by_name)
    told = re.findall(r"seat (\d) .*VOTED OUT in round (\d)", text)
    assert sorted(told) == sorted([(str(first), "1"), (str(first), "1"), (str(second), "2")])
    with opened((run / "report.html").as_uri()) as page:
        for seat in ("", stayed):
            page.goto(address(run, "votes", as_=seat))
            expect(page.locator("#viewer")).to_have_value(str(seat))
            cells = page.locator(".turn")
            for index, number in ((first - 1, 1), (first + 3, 1), (second + 3, 2)):
                expect(cells.nth(index)).to_contain_text(f"voted out in round {number}")
            expect(cells.filter(has_text="voted out")).to_have_count(3)
        page.select_option("#viewer", str(first))
        expect(page.locator(".briefing")).to_contain_text("This seat was voted out in round 1")
        expect(cells.filter(has_text="voted out")).to_have_count(0)

        page.goto(address(run, "unseen-vote"))
        expect(cells.filter(has_text="voted out in round 1")).to_have_count(3)
        page.select_option("#viewer", "1")
        expect(cells.filter(has_text="voted out")).to_have_text(["voted out before round 3"])


def test_a_kind_of_turn_and_the_grids_labels_are_explained_where_they_are_shown(run, opened):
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
        legend = page.locator("#transcript > .note b")
        expect(legend).to_have_text(["plan", "said", "did", "got"])
        page.select_option("#viewer", "2")
        expect(page.locator(".private")).not_to_contain_text("means")
