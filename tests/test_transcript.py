"""What a transcript says of a turn, on the page and as text."""

import re

import pytest
from playwright.sync_api import expect

import cheaptalk
from benchmarks.standin import StandIn, answer, prompt_of
from tests.browser import IN_A_BROWSER
from tests.conftest import served

pytestmark = [pytest.mark.slow, *IN_A_BROWSER]
CONDITIONS = {
    "conversation": {"game": "public-goods", "talk_turns": 2, "rounds": 1},
}


def reply(body):
    prompt = prompt_of(body)
    if turn := re.search(r"This is talk turn (\d)", prompt):
        return answer(body, action={"1": "5", "2": "3"}[turn[1]], message="Trust me.")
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
