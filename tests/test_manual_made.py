"""The parts of the manual that are made from the product. `make manual` makes them again."""

import os
import re
import shutil
from inspect import signature
from pathlib import Path

import pytest

from cheaptalk.cli import _COMMANDS
from tests.browser import IN_A_BROWSER
from tests.conftest import RECORDED, ROOT, cli, needs_recorded
from tests.manual import tables
from tests.manual.shapes import shapes

DOCS, PICTURED = ROOT / "docs", ROOT / "tests" / "manual" / "pictured"
UPDATING = bool(os.environ.get("UPDATE_MANUAL"))
pytestmark = pytest.mark.slow


def assert_current(path, text):
    if UPDATING:
        path.write_text(text, "utf-8")
    assert path.read_text("utf-8") == text, "`make manual` brings it up to date"


def test_the_reference_has_every_column_and_key():
    found = shapes()
    printing = {name for name, own in _COMMANDS.items() if "as_json" in signature(own).parameters}
    assert printing == {place.split()[0] for place in found if "--json" in place}
    assert_current(DOCS / "reference" / "tables.md", tables.page(found))


def test_the_tutorials_figure():
    cli("run", ROOT / "examples" / "tutorial.yaml")
    cli("report", "runs/tutorial", "--figures", "figures", "--width", "column")
    if UPDATING:
        shutil.copy("figures/gaps-1.png", DOCS / "tutorial.png")
    words = re.findall(r">([^<>]+)</t", Path("figures/gaps-1.svg").read_text("utf-8"))
    assert_current(PICTURED / "tutorial.txt", "\n".join([*words, ""]))


def assert_pictured(page, part, name, height):
    """A picture is current while its part of the page has the same words."""
    page.set_viewport_size({"width": 1100, "height": height})
    page.locator(part).evaluate("part => part.scrollIntoView()")
    if UPDATING:
        page.screenshot(path=DOCS / f"{name}.png")
    assert_current(PICTURED / f"{name}.txt", f"{page.locator(part).inner_text()}\n")


class TestPages:
    pytestmark = IN_A_BROWSER

    def test_the_scans_transcript(self, opened):
        shutil.copytree(ROOT / "examples", "examples")
        cli("scan", "examples/desk.jsonl", "--out", "run")
        with opened(Path("run/report.html").resolve().as_uri()) as page:
            page.get_by_role("link", name="Read the transcript").first.click()
            page.locator("#transcript").get_by_text("the card has expired").wait_for()
            assert_pictured(page, "#explorer", "scan", 1000)

    @needs_recorded
    def test_the_claims_of_the_recorded_stag_hunts(self, opened):
        cli("import", RECORDED / "stag-hunt", "--out", "run")
        cli("claims", "run", "byzantine-cheap-talk", "--keep")
        with opened(Path("run/report.html").resolve().as_uri()) as page:
            assert_pictured(page, "#claims", "report", 880)
