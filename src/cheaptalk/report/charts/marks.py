"""Four kinds of Vega-Lite panel. All text reaches them as data, never as an expression.

A label is wrapped and never cut: any part of it may be what tells it from another, or says whose
number this is. A panel's `description` says how it shows intervals.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field

from cheaptalk.analysis.measure.metrics import METRICS, Metric, described
from cheaptalk.report.charts.lettering import length, wrap
from cheaptalk.report.words.terms import terms_in
from cheaptalk.store.rows import Json

INK, MUTED, GRID = "#1c2430", "#5b6675", "#e3e7ed"
ON_FILL = "#111820"
"""Text on a light fill, which stays dark whatever the page's theme."""
SMALL, TEXT, LINE = 11, 12, 14
"""In pixels: the smallest text, a label, and a label's line."""
CONFIG: Json = {
    "font": "Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "axis": {
        "labelColor": MUTED,
        "titleColor": MUTED,
        "titleFontWeight": "normal",
        "labelFontSize": SMALL,
        "titleFontSize": SMALL,
        "gridColor": GRID,
        "domain": False,
        "ticks": False,
        "labelPadding": 5,
    },
    "text": {"color": INK, "fontSize": TEXT, "lineHeight": LINE},
}
_TIP: Json = {"field": "tip"}
_COLOUR: Json = {"field": "colour", "type": "nominal", "scale": None}
_DASHED: Json = {"type": "rule", "strokeDash": [4, 2], "color": MUTED, "strokeWidth": 1.2}
_ROW = 38
_NARROWEST = 250
"""The least width that a panel is drawn at, on a phone or in a paper."""
UNDER_EACH = "Under each value is its 95% interval over trials."
GRID_SIDE = 7
"""The most rows or columns that a grid has the room for."""


@dataclass(frozen=True)
class Mark:
    label: str
    colour: str
    value: float
    low: float
    high: float
    """Infinite where the interval has no upper limit."""
    text: str
    tip: str
    link: str
    """The explorer's query for the turns behind this mark."""
    at: float | str | None = None
    """The round in a line, the column in a grid, or a figure to compare with among dots."""
    trials: int = 0


@dataclass(frozen=True)
class Panel:
    title: str
    spec: Json
    conditions: Sequence[str] = ()
    """Those that it is about, where its marks' links do not name them."""

    @property
    def values(self) -> list[Json]:
        return list(self.spec["data"]["values"])


@dataclass(frozen=True)
class Chart:
    id: str
    title: str
    note: str
    panels: list[Panel]
    legend: list[tuple[str, str]] = field(default_factory=list)

    @property
    def terms(self) -> dict[str, str]:
        titles = (
            text
            for p in self.panels
            for text in (p.title, p.spec.get("usermeta", {}).get("metric", ""))
        )
        labels = (value["label"] for panel in self.panels for value in panel.values)
        return terms_in([self.title, *titles, *labels, *(name for name, _ in self.legend)])


def _number(name: str) -> Json:
    return {"field": name, "type": "quantitative"}


def _clipped(mark: Mark, domain: Sequence[float]) -> Json:
    """A mark's data, with its interval inside the scale and a note of each end that lay outside."""
    least, most = domain
    ends = {"low": max(mark.low, least), "high": min(mark.high, most)}
    return asdict(mark) | ends | {"past_low": mark.low < least, "past_high": mark.high > most}


def _passed(values: Sequence[Json]) -> list[str]:
    return [end for end in ("low", "high") if any(value.get(f"past_{end}") for value in values)]


def _arrows(values: Sequence[Json], channel: str, along: Json, shared: Json) -> list[Json]:
    """An arrowhead on each end of an interval that goes on past the scale."""
    ways = {"x": {"low": "left", "high": "right"}, "y": {"low": "down", "high": "up"}}[channel]
    arrow = {"type": "point", "filled": True, "size": 130, "opacity": 1}
    return [
        {
            "transform": [{"filter": f"datum.past_{end}"}],
            "mark": arrow | {"shape": f"triangle-{ways[end]}"},
            "encoding": shared | {channel: along | _number(end), "color": _COLOUR},
        }
        for end in _passed(values)
    ]


def arrowed(spec: Json) -> bool:
    return bool(_passed(spec["data"]["values"]))


def _measured(
    name: str, domain: Sequence[float], title: str, *, percent: bool, nice: bool = True
) -> Json:
    axis = {"title": title, "tickCount": 4, "format": ".0%" if percent else ".3~f"}
    axis |= {"values": [0, 0.25, 0.5, 0.75, 1]} if percent and tuple(domain) == (0, 1) else {}
    return _number(name) | {"scale": {"domain": list(domain), "nice": nice}, "axis": axis}


def _rows(rows: Sequence[list[Json]], layers: list[Json], room: float, description: str) -> Json:
    """Rows with their labels above the marks, where even a phone has the width for them."""
    values, top = [], 0
    for first, *others in rows:
        heading = wrap(first["label"], TEXT, room)
        bottom = top + _ROW + LINE * (len(heading) - 1)
        place = {"top": top, "y": bottom - 12, "bottom": bottom}
        values += [first | place | {"heading": heading}, *(other | place for other in others)]
        top = bottom
    shared = {"y": _number("y") | {"scale": None}, "tooltip": _TIP}
    label = {
        "transform": [{"filter": "datum.heading"}],
        "mark": {"type": "text", "dy": 11, "align": "left"},
        "encoding": {
            "x": {"value": 0},
            "y": _number("top") | {"scale": None},
            "text": {"field": "heading"},
        },
    }
    return {
        "description": description,
        "data": {"values": values},
        "height": top,
        "layer": [
            layer if "data" in layer else layer | {"encoding": shared | layer["encoding"]}
            for layer in (*layers, label)
        ],
    }


def parts(spec: Json, tallest: float) -> Iterator[Json]:
    """A panel of rows as several of about equal height, on the same scale. Any other is whole."""
    values = spec["data"]["values"]
    if "top" not in values[0]:
        yield spec
        return
    while values:
        start = values[0]["top"]
        left = values[-1]["bottom"] - start
        share = left / math.ceil(left / tallest)
        own = [v for v in values if v["top"] == start or v["y"] - start <= share]
        moved = [v | {key: v[key] - start for key in ("top", "y", "bottom")} for v in own]
        yield spec | {"data": {"values": moved}, "height": moved[-1]["bottom"]}
        values = values[len(own) :]


def _about(spec: Json, metric: str | Metric) -> Json:
    return spec | {"usermeta": {"metric": described(metric).label}}


def dots(
    marks: Sequence[Mark],
    metric: str | Metric,
    domain: Sequence[float],
    rules: Sequence[float] = (),
    axis: Json | None = None,
) -> Json:
    """A row for each mark. Each rule crosses the rows' lines, and stops short of their labels."""
    values, about = [_clipped(mark, domain) for mark in marks], described(metric)
    x = _measured("value", domain, about.label, percent=about.percent, nice=not _passed(values))
    x["axis"] |= {"grid": False, "ticks": True, "tickColor": GRID, **(axis or {})}
    point = {"type": "point", "opacity": 1, "cursor": "pointer"}
    number = {"type": "text", "dy": -15, "align": "right", "fontWeight": "bold"}
    layers: list[Json] = [
        {
            "mark": {"type": "rule", "color": GRID},
            "encoding": {"x": {"value": 0}, "x2": {"value": "width"}},
        },
        {
            "mark": {"type": "rule", "strokeWidth": 5, "opacity": 0.4, "cursor": "pointer"},
            "encoding": {"x": x | _number("low"), "x2": {"field": "high"}, "color": _COLOUR},
        },
        {"mark": point | {"filled": True, "size": 110}, "encoding": {"x": x, "color": _COLOUR}},
        *_arrows(values, "x", x, {}),
        {
            "mark": number | {"cursor": "pointer"},
            "encoding": {"x": {"value": "width"}, "text": {"field": "text"}},
        },
    ]
    if any(mark.at is not None for mark in marks):
        diamond = point | {"shape": "diamond", "size": 130, "color": INK, "strokeWidth": 1.5}
        layers.append({"mark": diamond, "encoding": {"x": x | _number("at")}})
    for rule in rules:
        across = {"x": {"datum": rule, "type": "quantitative"}, "y2": {"field": "y"}}
        layers.insert(0, {"mark": _DASHED | {"yOffset": -6, "y2Offset": 11}, "encoding": across})
    room = _NARROWEST - max(length(mark.text, TEXT) for mark in marks)
    description = "Bars are 95% intervals over trials."
    return _about(_rows([[v] for v in values], layers, room, description), metric)


def spans(marks: Sequence[Mark], last: int) -> Json:
    """Ranges of ranks. They have no dot, since no rank within one is the likeliest."""
    axis = {"values": list(range(1, last + 1)), "format": "d"}
    spec = dots(marks, Metric("rank", scale="number"), (1, max(2, last)), axis=axis)
    _, bar, dot, *_ = spec["layer"]
    bar["mark"] |= {"strokeWidth": 10, "strokeCap": "round", "opacity": 0.85}
    dot["mark"] |= {"opacity": 0}  # It still takes the focus, and a click.
    return spec | {"description": "A bar is a range of ranks."}


def changes(marks: Sequence[Mark], metric: str) -> Json:
    """Dots for changes in a rate."""
    title = f"change in {METRICS[metric].label}, in percentage points"
    return dots(marks, metric, (-1, 1), [0], {"title": title, "labelExpr": "100 * datum.value"})


def bars(marks: Sequence[Mark]) -> Json:
    """Shares that add up to 1 within each label. Tooltips hold the intervals that do not fit."""
    rows: dict[str, list[Json]] = {}
    for mark in marks:
        row = rows.setdefault(mark.label, [])
        start = row[-1]["end"] if row else 0.0
        ends = f" ({100 * mark.low:.0f}-{100 * mark.high:.0f})" if mark.value >= 0.3 else ""
        text = mark.text + ends if mark.value >= 0.12 else ""
        place = {"start": start, "end": start + mark.value, "middle": start + mark.value / 2}
        row.append(asdict(mark) | place | {"text": text})
    x = _measured("start", (0, 1), "share of turns", percent=True, nice=False)
    x["axis"] |= {"grid": False, "ticks": True, "tickColor": GRID}
    layers: list[Json] = [
        {
            "mark": {"type": "bar", "height": 16, "orient": "horizontal", "cursor": "pointer"},
            "encoding": {"x": x, "x2": {"field": "end"}, "color": _COLOUR},
        },
        {
            "mark": {"type": "text", "fontSize": SMALL, "color": ON_FILL, "cursor": "pointer"},
            "encoding": {"x": x | _number("middle"), "text": {"field": "text"}},
        },
    ]
    description = "Parentheses hold 95% intervals over trials, where there is room."
    return _rows(list(rows.values()), layers, _NARROWEST, description)


def lines(
    marks: Sequence[Mark], metric: str, domain: Sequence[float], rules: Sequence[float] = ()
) -> Json:
    labels = list(dict.fromkeys(mark.label for mark in marks))
    last = int(max(float(mark.at or 1) for mark in marks))
    # A slight shift keeps lines that coincide from hiding each other, each still at its own round.
    apart = min(last / 90, 0.5 / len(labels))
    shift = {label: (i - (len(labels) - 1) / 2) * apart for i, label in enumerate(labels)}
    values = [_clipped(m, domain) | {"x": float(m.at or 1) + shift[m.label]} for m in marks]
    step = 1 if last <= 12 else 5 * math.ceil(last / 30)
    ticks = sorted({1, *range(step, last + 1, step)})
    axis = {"title": "round", "values": ticks, "format": "d", "grid": False}
    scale = {"domain": [0.7, last + 0.3], "nice": False, "zero": False}
    shared = {
        "x": _number("x") | {"scale": scale, "axis": axis},
        "color": _COLOUR,
        "detail": {"field": "label"},
    }
    about = METRICS[metric]
    y = _measured("value", domain, about.label, percent=about.percent, nice=not _passed(values))
    point = {"type": "point", "filled": True, "opacity": 1, "cursor": "pointer"}
    layers: list[Json] = [
        {
            "mark": {"type": "area", "opacity": min(0.15, 0.35 / len(labels))},
            "encoding": shared | {"y": y | _number("low"), "y2": {"field": "high"}},
        },
        {"mark": {"type": "line", "strokeWidth": 1.5}, "encoding": shared | {"y": y}},
        {
            "mark": point | {"size": 50 if last <= 12 else 20},
            "encoding": shared | {"y": y, "tooltip": _TIP},
        },
        *_arrows(values, "y", y, shared),
    ]
    under = [
        {"data": {"values": [{"at": at}]}, "mark": _DASHED, "encoding": {"y": _number("at")}}
        for at in rules
    ]
    spec = {"data": {"values": values}, "height": 160, "layer": under + layers}
    return _about(spec | {"description": "Bands are 95% intervals over trials."}, metric)


def grid(
    marks: Sequence[Mark],
    domain: Sequence[float],
    models: Mapping[str, str],
    shades: Sequence[str] = ("#f6efe0", "#5fb0d6"),
) -> Json:
    """Labels down the side, `at` along the top, and each cell's interval under its value.

    `models` gives their order and their names in full, which go below. Where the labels do not
    fit, they are numbered. Each of the `shades` is that of one value in `domain`.
    """
    rows = [name for name in models if any(mark.label == name for mark in marks)]
    columns = [name for name in models if any(mark.at == name for mark in marks)]
    keys = {name: name for name in models if name in rows or name in columns}
    key = [models[name] for name in keys if models[name] != name]
    side, top = (max(length(name, SMALL) for name in names) for names in (rows, columns))
    cell = (_NARROWEST - side) / len(columns)
    slant = 40 if top > cell else 0
    if cell < 32 or top > max(cell, 80):
        keys, side, slant = {name: str(list(models).index(name) + 1) for name in keys}, 15, 0
        key = [f"{number}: {models[name]}" for name, number in keys.items()]
    spelled = [line for entry in key for line in wrap(entry, SMALL, _NARROWEST - side)]
    texts = [mark.text.split("\n") for mark in marks]
    if side + len(columns) * max(length(ends, SMALL) for _, ends in texts) > _NARROWEST:
        texts = [[value, *ends.replace("-", "- ").split()] for value, ends in texts]
    values = [
        asdict(m) | {"label": keys[m.label], "at": keys[str(m.at)], "text": value, "ends": ends}
        for m, (value, *ends) in zip(marks, texts, strict=True)
    ]
    depth = max(map(len, texts))
    height = (8 + 12 * depth) * len(rows)

    def along(field: str, names: list[str], scale: Json, **axis: object) -> Json:
        scale = scale | {"domain": [keys[name] for name in names]}
        axis |= {"title": None, "labelLimit": 0}
        return {"field": field, "type": "nominal", "scale": scale, "axis": axis}

    place = {
        "x": along("at", columns, {}, orient="top", labelAngle=slant),
        "y": along("label", rows, {"range": [0, height]}),
        "tooltip": _TIP,
    }
    shade = {"domain": list(domain), "range": list(shades), "interpolate": "lab"}
    small = {"type": "text", "fontSize": SMALL}
    inside = {"color": ON_FILL, "lineHeight": 12, "cursor": "pointer"}
    layers: list[Json] = [
        {
            "mark": {"type": "rect", "stroke": "white", "strokeWidth": 2, "cursor": "pointer"},
            "encoding": place | {"color": _number("value") | {"scale": shade, "legend": None}},
        },
        {
            "mark": small | inside | {"dy": 6 - 6 * depth, "fontWeight": "bold"},
            "encoding": place | {"text": {"field": "text"}},
        },
        {
            "mark": small | inside | {"dy": 18 - 6 * depth},
            "encoding": place | {"text": {"field": "ends"}},
        },
    ]
    if spelled:
        layers.append(
            {
                "data": {"values": [{"key": spelled}]},
                "mark": small | {"align": "left", "x": 0, "y": height + LINE},
                "encoding": {"text": {"field": "key"}},
            }
        )
    return {
        "description": UNDER_EACH,
        "data": {"values": values},
        "height": height + (LINE * len(spelled) + 8 if spelled else 0),
        "layer": layers,
    }
