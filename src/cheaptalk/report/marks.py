"""Four kinds of Vega-Lite panel. All text reaches them as data, never as an expression."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field

from rich.cells import cell_len, set_cell_size

from cheaptalk.analysis.metrics import METRICS
from cheaptalk.store.rows import Json

INK, MUTED, GRID = "#1c2430", "#5b6675", "#e3e7ed"
CONFIG: Json = {
    "font": "Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "axis": {
        "labelColor": MUTED,
        "titleColor": MUTED,
        "titleFontWeight": "normal",
        "labelFontSize": 11,
        "gridColor": GRID,
        "domain": False,
        "ticks": False,
        "labelPadding": 5,
    },
    "text": {"color": INK, "fontSize": 12},
    "title": {"anchor": "start", "fontSize": 13, "color": INK},
}
_TIP: Json = {"field": "tip"}
_COLOUR: Json = {"field": "colour", "type": "nominal", "scale": None}
_ROW = 38


@dataclass(frozen=True)
class Mark:
    label: str
    colour: str
    value: float
    low: float
    high: float
    text: str
    tip: str
    link: str
    """The explorer's query for the turns behind this mark."""
    at: float | str | None = None
    """The round in a line, the column in a grid, or a figure to compare with among dots."""


@dataclass(frozen=True)
class Panel:
    title: str
    spec: Json


@dataclass(frozen=True)
class Chart:
    id: str
    title: str
    note: str
    panels: list[Panel]
    legend: list[tuple[str, str]] = field(default_factory=list)


def _short(label: object, cells: int) -> str:
    """Cut from the middle, where names differ least. Vega's own limit can split an emoji in two."""
    text = str(label)
    if cell_len(text) <= cells:
        return text
    head, tail = (set_cell_size(side, cells // 2 - 1).rstrip() for side in (text, text[::-1]))
    return f"{head}…{tail[::-1]}"


def _number(name: str) -> Json:
    return {"field": name, "type": "quantitative"}


def _measured(name: str, domain: Sequence[float], *, percent: bool) -> Json:
    axis = {"title": None, "tickCount": 4, "format": ".0%" if percent else ".3~f"}
    return _number(name) | {"scale": {"domain": list(domain), "nice": True}, "axis": axis}


def _rows(labels: Sequence[str], values: list[Json], layers: list[Json]) -> Json:
    """Rows with their labels above the marks, where even a phone has the width for them."""
    y = {"field": "label", "type": "nominal", "scale": {"domain": list(labels)}, "axis": None}
    heading = {"type": "text", "dy": -9, "align": "left"}
    return {
        "data": {"values": values},
        "height": _ROW * len(labels),
        "layer": [
            *(
                layer
                if layer.get("data")
                else {**layer, "encoding": {"y": y, "tooltip": _TIP, **layer["encoding"]}}
                for layer in layers
            ),
            {
                "data": {"values": [{"label": x, "shown": _short(x, 42)} for x in labels]},
                "mark": heading,
                "encoding": {"y": y, "x": {"value": 0}, "text": {"field": "shown"}},
            },
        ],
    }


def _rule(channel: str, at: float) -> Json:
    mark = {"type": "rule", "strokeDash": [4, 3], "color": MUTED, "opacity": 0.6}
    return {"data": {"values": [{"at": at}]}, "mark": mark, "encoding": {channel: _number("at")}}


def dots(
    marks: Sequence[Mark], metric: str, domain: Sequence[float], rule: float | None = None
) -> Json:
    x = _measured("value", domain, percent=METRICS[metric].percent)
    x["axis"] |= {"grid": False, "ticks": True, "tickColor": GRID}
    track = {"type": "rule", "color": GRID, "yOffset": 5, "y2Offset": 5}
    span = {"x": x | _number("low"), "x2": {"field": "high"}, "color": _COLOUR}
    point = {"type": "point", "yOffset": 5, "opacity": 1, "cursor": "pointer"}
    layers: list[Json] = [
        {"mark": track, "encoding": {"x": {"value": 0}, "x2": {"value": "width"}}},
        {
            "mark": {
                "type": "rule",
                "strokeWidth": 5,
                "opacity": 0.4,
                "yOffset": 5,
                "y2Offset": 5,
                "cursor": "pointer",
            },
            "encoding": span,
        },
        {"mark": point | {"filled": True, "size": 110}, "encoding": {"x": x, "color": _COLOUR}},
        {
            "mark": {
                "type": "text",
                "dy": -9,
                "align": "right",
                "fontWeight": "bold",
                "cursor": "pointer",
            },
            "encoding": {"x": {"value": "width"}, "text": {"field": "text"}},
        },
    ]
    if any(mark.at is not None for mark in marks):
        diamond = point | {"shape": "diamond", "size": 130, "color": INK, "strokeWidth": 1.5}
        layers.append({"mark": diamond, "encoding": {"x": x | _number("at")}})
    if rule is not None:
        layers.insert(0, _rule("x", rule))
    return _rows([mark.label for mark in marks], [asdict(mark) for mark in marks], layers)


def bars(marks: Sequence[Mark]) -> Json:
    """Shares that add up to 1 within each label. Tooltips hold the intervals that do not fit."""
    values, filled = [], dict.fromkeys((mark.label for mark in marks), 0.0)
    for mark in marks:
        start = filled[mark.label]
        filled[mark.label] = start + mark.value
        ends = f" ({100 * mark.low:.0f}-{100 * mark.high:.0f})" if mark.value >= 0.3 else ""
        text = mark.text + ends if mark.value >= 0.12 else ""
        values.append(
            asdict(mark)
            | {
                "start": start,
                "end": start + mark.value,
                "middle": start + mark.value / 2,
                "text": text,
            }
        )
    x = _measured("start", (0, 1), percent=True)
    layers: list[Json] = [
        {
            "mark": {"type": "bar", "height": 16, "yOffset": 6, "cursor": "pointer"},
            "encoding": {"x": x, "x2": {"field": "end"}, "color": _COLOUR},
        },
        {
            "mark": {"type": "text", "dy": 6, "fontSize": 11, "cursor": "pointer"},
            "encoding": {"x": x | _number("middle"), "text": {"field": "text"}},
        },
    ]
    return _rows(list(filled), values, layers)


def lines(
    marks: Sequence[Mark], metric: str, domain: Sequence[float], rule: float | None = None
) -> Json:
    labels = list(dict.fromkeys(mark.label for mark in marks))
    last = max(float(mark.at or 1) for mark in marks)
    # A slight shift keeps lines that coincide from hiding each other.
    shift = {label: (i - (len(labels) - 1) / 2) * last / 90 for i, label in enumerate(labels)}
    values = [asdict(m) | {"x": float(m.at or 1) + shift[m.label]} for m in marks]
    ticks = list(range(1, int(last) + 1, max(1, int(last) // 10)))
    axis = {"title": "round", "values": ticks, "format": "d", "grid": False}
    scale = {"domain": [0.7, last + 0.3], "nice": False, "zero": False}
    shared = {
        "x": _number("x") | {"scale": scale, "axis": axis},
        "color": _COLOUR,
        "detail": {"field": "label"},
    }
    y = _measured("value", domain, percent=METRICS[metric].percent)
    layers: list[Json] = [
        {
            "mark": {"type": "area", "opacity": min(0.15, 0.35 / len(labels))},
            "encoding": shared | {"y": y | _number("low"), "y2": {"field": "high"}},
        },
        {"mark": {"type": "line", "strokeWidth": 2}, "encoding": shared | {"y": y}},
        {
            "mark": {
                "type": "point",
                "filled": True,
                "size": 50,
                "opacity": 1,
                "cursor": "pointer",
            },
            "encoding": shared | {"y": y, "tooltip": _TIP},
        },
    ]
    return {
        "data": {"values": values},
        "height": 160,
        "layer": layers if rule is None else [_rule("y", rule), *layers],
    }


def grid(marks: Sequence[Mark], domain: Sequence[float]) -> Json:
    """Labels down the side, `at` along the top, and each cell's interval under its value."""

    rows, columns = dict.fromkeys(m.label for m in marks), dict.fromkeys(m.at for m in marks)
    # Numbered, because two long names can be cut to the same label.
    keys = {name: f"{i:04}{_short(name, 20)}" for i, name in enumerate({**rows, **columns})}

    def side(field: str, names: Collection[object], **axis: object) -> Json:
        axis |= {"title": None, "labelLimit": 0, "labelExpr": "slice(datum.value, 4)"}
        scale = {"domain": [key for name, key in keys.items() if name in names]}
        return {"field": field, "type": "nominal", "scale": scale, "axis": axis}

    slant = 35 if len(columns) * max(len(str(c)) for c in columns) > 32 else 0
    x, y = side("at", columns, orient="top", labelAngle=slant), side("label", rows)
    values = [
        asdict(m) | {"label": keys[m.label], "at": keys[m.at], "text": m.text.split("\n")}
        for m in marks
    ]
    shade = {"domain": list(domain), "range": ["#f6efe0", "#5fb0d6"], "interpolate": "lab"}
    return {
        "data": {"values": values},
        "height": 42 * len(rows),
        "encoding": {"x": x, "y": y, "tooltip": _TIP},
        "layer": [
            {
                "mark": {"type": "rect", "stroke": "white", "strokeWidth": 2, "cursor": "pointer"},
                "encoding": {"color": _number("value") | {"scale": shade, "legend": None}},
            },
            {
                "mark": {"type": "text", "fontSize": 10.5, "dy": -6, "cursor": "pointer"},
                "encoding": {"text": {"field": "text"}},
            },
        ],
    }
