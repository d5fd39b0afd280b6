"""A rank's page, in a browser."""

import re
from pathlib import Path

import pytest

import cheaptalk
from tests.browser import IN_A_BROWSER

pytestmark = [pytest.mark.slow, *IN_A_BROWSER]


def test_the_leaderboard_draws_its_ranges_and_each_cell_leads_to_its_turns(opened):
    cheaptalk.rank(["script:liar", "script:believer", "script:grim"], only="diners", out="run")
    with opened(Path("run/report.html").resolve().as_uri()) as page:
        page.locator("#chart-ranks .plot").first.scroll_into_view_if_needed()
        assert "1 to 2" in page.locator("#chart-ranks svg").first.text_content()
        page.locator("#chart-mixes .plot").scroll_into_view_if_needed()
        page.locator("#chart-mixes svg text", has_text="gains").first.click()
        page.wait_for_selector("#turns li")
        assert re.search(r"metric=payoff_gap&model=script-liar", page.url)
        assert "script-liar/among/script-believer/diners" in page.locator("#turns").text_content()
