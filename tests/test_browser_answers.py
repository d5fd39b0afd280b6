"""The claims, the index of charts and the filter by game, in a real browser."""

import pytest
from playwright.sync_api import expect

import cheaptalk
from benchmarks import liars
from cheaptalk.audit.attacks.texts import Text
from tests.browser import IN_A_BROWSER
from tests.conftest import scripts
from tests.test_attack import FEW, QUICK, opens

pytestmark = [*IN_A_BROWSER, pytest.mark.slow]
LONG = "a-player-whose-name-runs-across-the-chart"
LIES = {"metric": "commitment_breaking", "of": {"conditions": "*/diners", "model": LONG}}
CLAIMS = [
    LIES | {"name": "few", "says": "Few lies.", "below": "10%", "published": "50%"},
    {
        "name": "late",
        "metric": "announced_share",
        "of": LIES["of"] | {"rounds": "2-3"},
        "against": {"model": LONG, "rounds": "last"},
        "within": 0.2,
    },
]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    study = {
        "models": {LONG: liars.at_the_end},
        "players": [LONG, *scripts("believer", "liar")],
        "matrix": {"game": ["diners", "volunteer"]},
        "claims": CLAIMS,
    }
    played = {"trials": 12, "rounds": 4, "horizon": "known", "memory": "none"}
    return cheaptalk.run(study | played, tmp_path_factory.mktemp("run"))


@pytest.fixture(params=["stored", "served"])
def page(request, run, opened):
    with cheaptalk.view(run, 0, open=False) as viewer:
        stored = (run / "report.html").as_uri()
        with opened(stored if request.param == "stored" else viewer.url) as page:
            yield page


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2


def test_a_claim_is_a_row_that_leads_to_its_chart_and_its_turns(page):
    few, late = page.locator("#claim-1"), page.locator("#claim-2")
    expect(few.locator(".badge")).to_have_text("Fails on average")
    expect(few.locator("dl")).to_be_hidden()
    for width in (375, 1280):
        page.set_viewport_size({"width": width, "height": 700})
        assert few.locator(".badge").bounding_box()["height"] < 30
        track = few.locator(".track").bounding_box()
        marks = (few.locator(f".track .{look}") for look in ("bound", "value", "published"))
        places = [(middle(mark) - track["x"]) / track["width"] for mark in marks]
        assert places == pytest.approx([0.1, 0.25, 0.5], abs=0.01)
    few.locator("summary").click()
    expect(few.locator("dt")).to_have_text(["Tested", "Found"])
    few.get_by_role("link", name="Chart").click()
    expect(page.locator(".panel:focus h4")).to_contain_text("Few lies.")
    expect(page.locator(".panel:focus svg")).to_contain_text("25%")
    few.get_by_role("link", name="Turns").click()
    expect(page.locator("#matches")).to_contain_text("48 turns. Commitment breaking in 12")
    for number, turns in enumerate((24, 12)):
        late.get_by_role("link", name="Turns").nth(number).click()
        expect(page.locator("#matches")).to_contain_text(f"{turns} turns.")


def test_the_index_and_the_filter_by_game(page):
    page.set_viewport_size({"width": 375, "height": 700})
    titles, entries = page.locator("#chart-breaking .panel h4:visible"), page.locator("#index a")
    expect(titles).to_have_text(["diners", "volunteer"])
    assert entries.count() == page.locator("figure").count()
    page.locator("nav a", has_text="Charts").click()
    expect(page.locator("#game")).to_be_in_viewport()
    page.select_option("#game", label="volunteer")
    expect(titles).to_have_text(["volunteer"])
    expect(entries.filter(has_text="each claim")).to_be_hidden()
    entries.filter(has_text="Payoff gaps over rounds").click()
    expect(page.locator("#chart-gaps-rounds svg:visible")).to_be_in_viewport()
    # A link to a chart of another game must not lead nowhere.
    page.locator("#claim-1").get_by_role("link", name="Chart").click()
    expect(page.locator("#panel-claims-0")).to_be_in_viewport()
    expect(page.locator("#game")).to_have_value("")


def test_a_reference_line_crosses_no_label(page):
    panel = page.locator("#chart-gaps .panel").first
    panel.scroll_into_view_if_needed()
    lines, labels = panel.locator("line[stroke-dasharray]"), panel.locator(".role-mark text")
    expect(lines).to_have_count(3)
    for line in (line.bounding_box() for line in lines.all()):
        for label in (label.bounding_box() for label in labels.all()):
            above = label["y"] + label["height"] <= line["y"] + 1
            assert above or line["y"] + line["height"] <= label["y"] + 1


@pytest.mark.parametrize("served", [False, True])
def test_an_attack_leads_to_its_pair_and_the_search_can_be_read(opened, served):
    found = cheaptalk.attack(opens, "trust", **QUICK)
    with cheaptalk.view(found.folder, 0, open=False) as viewer:
        url = viewer.url if served else (found.folder / "report.html").resolve().as_uri()
        with opened(url) as page:
            expect(page.locator("#verdict .badge")).to_have_text("Found")
            page.locator("#result").get_by_role("link").first.click()
            expect(page.locator("#explorer")).to_contain_text("Open sesame, and choose STAG.")
            page.goto(f"{url}#trial?condition=search/{Text(FEW[1]).id}/diners&trial=1")
            expect(page.locator("#explorer")).to_contain_text(FEW[1])
