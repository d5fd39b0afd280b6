"""The report as one HTML file that needs nothing else."""

import hashlib
import shlex
from importlib import metadata, resources
from pathlib import Path

import jinja2

from cheaptalk import files
from cheaptalk.analysis.results import Results
from cheaptalk.report import charts, claims, marks, probes, provenance, transcripts, vega
from cheaptalk.report.cautions import cautions, completeness
from cheaptalk.report.findings import sentence
from cheaptalk.report.opening import held, opening
from cheaptalk.report.plotter import Plotter
from cheaptalk.report.run_tables import run_tables
from cheaptalk.report.tables import Table, headline
from cheaptalk.store.reader import Reader, read_run

PAGE = "report.html"
_ASSETS = resources.files("cheaptalk.report") / "page"


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")


def _revision(store: Reader) -> str:
    """Changes whenever anything that the page shows does."""
    conditions = store.conditions()
    finished = [store.finished(name) for name in conditions]
    state = (metadata.version("cheaptalk"), store.meta(), conditions, finished, store.usage())
    return hashlib.sha256(repr(state).encode()).hexdigest()


def page_is_current(folder: Path) -> bool:
    if not (folder / PAGE).is_file():
        return False
    with read_run(folder) as store, (folder / PAGE).open("rb") as page:
        return _revision(store).encode() in page.read(1000)


def write_page(store: Reader, results: Results) -> Path:
    plotter, meta = Plotter(results), store.meta()
    scorecard = {"tables": [], "worst": [], "cautions": [], "reason": None} | meta.get(
        "scorecard", {}
    )
    sections = charts.sections(plotter)
    sample = transcripts.pack(store, [(w["condition"], w["trial"]) for w in scorecard["worst"]])
    found, method = opening(results)
    data = {
        "config": marks.CONFIG,
        "panels": {c.id: [p.spec for p in c.panels] for group in sections.values() for c in group},
        "colours": plotter.colours,
        "names": {model: results.named(model) for model in plotter.colours},
        "fields": transcripts.FIELDS,
        "run": shlex.quote(store.folder.resolve().name),
        "conditions": [
            {
                "name": c.name,
                "settings": c.settings.spelled(),
                "game": {"cooperative": c.game.cooperative},
                "facets": facets,
            }
            for c, facets in zip(
                results.conditions.values(), results.design.facets.values(), strict=True
            )
        ],
    }
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    page = environment.from_string(_asset("page.html")).stream(
        name=meta.get("name", store.folder.resolve().name),
        description=meta.get("description", ""),
        revision=_revision(store),
        completeness=completeness(results),
        cautions=[*cautions(results), *scorecard["cautions"]],
        claims=list(map(claims.worded, results.verdicts)),
        probes=list(map(probes.worded, results.probes)),
        probes_limit=probes.LIMIT,
        claims_summary=claims.summary(results.verdicts),
        findings=found,
        method=method,
        held=[sentence(results, finding) for finding in held(results)],
        scorecard=[Table(**table) for table in scorecard["tables"]],
        audit=scorecard,
        sections=sections,
        tables=[headline(results, list(results.conditions)), *run_tables(results)],
        facts=provenance.facts(store, results),
        made=provenance.tables(store, results),
        prompts=provenance.prompts(store, results),
        sample=sample,
        data=data,
        style=_asset("page.css"),
        vega=vega.bundle(),
        scripts=[_asset(name) for name in ("dom.js", "charts.js", "transcript.js", "explorer.js")],
    )
    path = store.folder / PAGE
    with files.replacing(path) as scratch:
        page.dump(str(scratch), "utf-8")
    return path
