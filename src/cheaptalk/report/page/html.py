"""The page: as one file that needs nothing else, and in the parts that a server sends."""

import hashlib
import shlex
from dataclasses import dataclass
from functools import cache, partial
from importlib import metadata, resources
from pathlib import Path

import jinja2

from cheaptalk import files
from cheaptalk.analysis.design.groups import Design
from cheaptalk.analysis.measure.kinds import TAGS
from cheaptalk.analysis.measure.metrics import OBSERVED, Observed
from cheaptalk.analysis.results import Results
from cheaptalk.report.charts import marks, vega
from cheaptalk.report.charts.links import linked_metrics
from cheaptalk.report.charts.plotter import Plotter, model_colours
from cheaptalk.report.charts.sections import sections
from cheaptalk.report.page import transcripts
from cheaptalk.report.tables import provenance
from cheaptalk.report.tables.conditions import headline
from cheaptalk.report.tables.table import Table
from cheaptalk.report.tables.whole_run import run_tables
from cheaptalk.report.words import claims, defences, probes
from cheaptalk.report.words.cautions import cautions, completeness
from cheaptalk.report.words.findings import sentence
from cheaptalk.report.words.opening import held, opening
from cheaptalk.store.reader import Reader, read_run
from cheaptalk.store.rows import Json

PAGE = "report.html"
_ASSETS = resources.files(__package__) / "assets"
_SCRIPTS = ("dom", "address", "search", "charts", "seat", "transcript", "list", "steps", "explorer")
_STORED, _SERVED = ("stored",), ("patch", "served", "live")
_NO_SCORECARD: Json = {"tables": [], "worst": [], "cautions": [], "reason": "", "passed": False}


@dataclass(frozen=True)
class Analysed:
    """The parts of the page that need an analysis."""

    revision: str
    parts: dict[str, str]
    """HTML, by the id of the element that holds it."""
    data: Json


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")


@cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.from_string(_asset(name))


def revision(store: Reader) -> str:
    """Changes whenever anything that the page shows does."""
    conditions = store.conditions()
    finished = [store.finished(name) for name in conditions]
    state = (metadata.version("cheaptalk"), store.meta(), conditions, finished, store.usage())
    return hashlib.sha256(repr((state, store.folder.resolve())).encode()).hexdigest()


def page_is_current(folder: Path) -> bool:
    if not (folder / PAGE).is_file():
        return False
    with read_run(folder) as store, (folder / PAGE).open("rb") as page:
        return revision(store).encode() in page.read(1000)


def outline(store: Reader) -> Json:
    """What the scripts need before any analysis."""
    conditions = store.conditions()
    facets = Design(conditions).facets if conditions else {}
    return {
        "began": store.meta().get("created"),
        "colours": model_colours(conditions.values()),
        "tags": {tag: label for tag, (label, _) in TAGS.items()},
        "metrics": {m.name: {"label": m.label, "counts": m.counts} for m in OBSERVED},
        "conditions": [
            {
                "name": name,
                "settings": c.settings.spelled(["talk", "talk_turns", "scripted_rounds"]),
                "shown_as": c.game.shown_as,
                "facets": facets[name],
            }
            for name, c in conditions.items()
        ],
    }


def _status(scorecard: Json) -> tuple[str, str]:
    """Its class and its words. An earlier release stored an audit with no gate as a pass."""
    if scorecard["reason"].startswith("Nothing could fail"):
        return "undecided", "Not gated"
    return ("holds", "Pass") if scorecard["passed"] else ("fails", "Fail")


def analysed(store: Reader, results: Results) -> tuple[Analysed, list[Observed]]:
    """Also the metrics whose marks open their turns."""
    plotter, scorecard = Plotter(results), _NO_SCORECARD | store.meta().get("scorecard", {})
    charts = sections(plotter)
    every = [chart for group in charts.values() for chart in group]
    found, method = opening(results)
    macros = _template("results.html").make_module(
        {
            "completeness": completeness(results),
            "cautions": [*cautions(results), *scorecard["cautions"]],
            "claims": list(map(claims.worded, results.claims)),
            "claims_summary": claims.summary(results.claims) if results.claims else "",
            "defences": defences.answers(results),
            "probes": list(map(probes.worded, results.probes)),
            "probes_limit": probes.LIMIT,
            "findings": found,
            "method": method,
            "held": [sentence(results, finding) for finding in held(results)],
            "panel_of": partial(plotter.links.to_panel, every),
            "scorecard": [Table(**table) for table in scorecard["tables"]],
            "audit": scorecard | {"status": _status(scorecard)},
            "sections": charts,
            "can_draw": vega.can_draw(),
            "tables": [headline(results, list(results.conditions)), *run_tables(results)],
            "facts": provenance.facts(store, results),
            "made": provenance.tables(store, results),
            "prompts": provenance.prompts(store, results),
        }
    )
    parts = {
        name: str(getattr(macros, name)()) for name in ("menu", "answers", "charts", "reference")
    }
    panels = {chart.id: [panel.spec for panel in chart.panels] for chart in every}
    data = outline(store) | {"config": marks.CONFIG, "panels": panels}
    return Analysed(revision(store), parts, data), linked_metrics(every)


def page(
    store: Reader, found: Analysed | None, sample: transcripts.Transcripts | None = None
) -> jinja2.environment.TemplateStream:
    """Without a `sample` of transcripts, it is the page that asks a server for them."""
    meta, folder = store.meta(), store.folder.resolve()
    data: Json = (found.data if found else {}) | outline(store)
    data["revision"] = found and found.revision
    if sample:
        data["metrics"] = {name: data["metrics"][name] for name in sample.metrics}
    if sample and sample.included < sample.total:
        data["command"] = shlex.join(["cheaptalk", "view", str(folder)])
    return _template("page.html").stream(
        name=meta.get("name", folder.name),
        description=meta.get("description", ""),
        parts=found.parts if found else {},
        sample=sample,
        data=data,
        style=_asset("page.css") + _asset("explorer.css"),
        vega=vega.bundle() if sample else "",
        scripts=[_asset(f"{name}.js") for name in _SCRIPTS + (_STORED if sample else _SERVED)],
    )


def write_page(store: Reader, results: Results) -> Path:
    found, metrics = analysed(store, results)
    worst = store.meta().get("scorecard", {}).get("worst", [])
    sample = transcripts.pack(store, [(w["condition"], w["trial"]) for w in worst], metrics)
    path = store.folder / PAGE
    with files.replacing(path) as scratch:
        page(store, found, sample).dump(str(scratch), "utf-8")
    return path
