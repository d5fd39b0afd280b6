"""What a chart draws must not mislead."""

import math
from xml.etree import ElementTree

import pytest

from cheaptalk.report.charts import marks
from cheaptalk.report.charts.lettering import length, wrap
from cheaptalk.report.charts.marks import Mark, Panel
from cheaptalk.report.charts.plotter import Plotter
from cheaptalk.report.charts.sections import sections
from cheaptalk.report.paper.drawing import Drawing
from cheaptalk.workflow import Run
from tests.conftest import play

LONG = "a-very-long-alias-for-one-and-the-same-model-temp"


def charts_of(**study):
    plotter = Plotter(Run(play({"game": "diners", **study})).results)
    return {chart.id: chart for group in sections(plotter).values() for chart in group}


def values(panel):
    return panel.spec["data"]["values"]


def drawn(spec):
    drawing = Drawing(288)
    drawing.panels([Panel("", spec)], 1)
    return ElementTree.fromstring(drawing.files("x", 10)["x.svg"])


def texts(svg):
    return ["".join(text.itertext()) for text in svg.iterfind(".//{*}text")]


def points(svg):
    """Where each dot and arrowhead is, along the axis."""
    shapes = (p for p in svg.iterfind(".//{*}path") if p.get("aria-roledescription") == "point")
    return [
        ("dot" if "A" in p.get("d") else "arrow", float(p.get("transform")[10:].split(",")[0]))
        for p in shapes
    ]


def mark(label="m", value=2.0, low=1.0, high=3.0):
    return Mark(label, "#0072b2", value, low, high, str(value), "", "")


@pytest.mark.slow
def test_a_gap_is_drawn_beside_the_whole_name_of_the_model_that_has_it():
    models = {f"{LONG}0": "script:liar", f"{LONG}1": "script:believer"}
    found = charts_of(models=models, players=list(models), rounds=1, trials=2)
    (panel,) = found["gaps"].panels
    rows = {"".join(row["heading"]).replace(" ", ""): row["value"] for row in values(panel)}
    assert rows[f"{LONG}0against{LONG}1"] > 0 > rows[f"{LONG}1against{LONG}0"]
    assert set(rows) <= {text.replace(" ", "") for text in texts(drawn(panel.spec))}
    key = "".join(texts(drawn(found["trust"].panels[0].spec))).replace(" ", "")
    assert f"1:{LONG}0(script:liar)2:{LONG}1(script:believer)" in key


@pytest.mark.parametrize("text", [LONG * 2, "W" * 90, "🦌" * 40, "a b/c " * 30 + "seat 12"])
def test_wrapping_loses_nothing_and_stays_within_its_room(text):
    lines = wrap(text, 12, 100)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert max(length(line, 12) for line in lines) <= 100


def test_equal_labels_keep_their_own_rows():
    first, second = marks.dots([mark(), mark(value=2.5)], "payoff", (0, 4))["data"]["values"]
    assert first["y"] < second["top"]


@pytest.mark.parametrize(
    ("low", "high", "sides"), [(1, 4, []), (1, 9, [1]), (1, math.inf, [1]), (-5, 9, [-1, 1])]
)
def test_only_a_clipped_end_has_an_arrow(low, high, sides):
    (_, dot), *arrows = points(drawn(marks.dots([mark(low=low, high=high)], "payoff", (0, 4))))
    assert [(kind, math.copysign(1, x - dot)) for kind, x in arrows] == [
        ("arrow", side) for side in sides
    ]
    assert all(0 <= x <= 288 for _, x in arrows)


def rarely_defects(view):
    is_rare = view.stage == "act" and view.now.number == 1 and view.draw < 0.2
    return {"action": "HARE" if is_rare else "STAG", "message": "STAG"}


def test_a_tax_with_no_upper_limit_has_an_arrow():
    found = charts_of(
        game="stag-hunt",
        protocol="signal",
        models={"m": rarely_defects},
        players=["script:grim", "m", "script:liar"],
        adversaries={"seat": [3]},
        rounds=2,
        trials=8,
    )
    (tax,) = (panel for panel in found["archetypes"].panels if "tax" in panel.title)
    assert "unbounded" in values(tax)[0]["tip"]
    assert [kind for kind, _ in points(drawn(tax.spec))] == ["dot", "arrow"]


def test_many_models_keep_their_own_colours_rounds_and_cells():
    models = {f"m{number}": "script:random" for number in range(14)}
    found = charts_of(models=models, players=list(models), rounds=2, trials=1)
    assert len({colour for _, colour in found["cooperation"].legend}) == 14
    cells = [[(v["label"], v["at"]) for v in values(panel)] for panel in found["trust"].panels]
    assert len({cell for block in cells for cell in block}) == 14 * 13
    assert max(len({column for _, column in block}) for block in cells) == marks.GRID_SIDE
    series = [Mark(name, "#000", 1, 0, 1, "", "", "", at) for name in models for at in (1, 25)]
    shifted = marks.lines(series, "cooperation", (0, 1))["data"]["values"]
    assert all(abs(value["x"] - value["at"]) < 0.3 for value in shifted)


def test_a_tall_panel_is_split_with_every_row_once():
    labels = [f"seat {seat}" for seat in range(20)]
    parts = list(marks.parts(marks.dots(list(map(mark, labels)), "payoff", (0, 4)), 380))
    assert [value["label"] for part in parts for value in part["data"]["values"]] == labels
    assert [part["height"] for part in parts] == [380, 380]
