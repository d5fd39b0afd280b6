"""The page: as one file that needs nothing else, and in the parts that a server sends."""

import hashlib
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from pathlib import Path

import jinja2

from cheaptalk import own_files
from cheaptalk.analysis.conversations import Played, played_in
from cheaptalk.analysis.design.facets import described
from cheaptalk.analysis.design.groups import Design
from cheaptalk.analysis.measure.kinds import TAGS
from cheaptalk.analysis.measure.metrics import OF_SCENARIOS, Observed
from cheaptalk.analysis.measure.own import metrics_of, observed_with
from cheaptalk.analysis.results import Results
from cheaptalk.analysis.scan_results import Scanned
from cheaptalk.analysis.verdicts.standings import Standing
from cheaptalk.play.records import ADVERSARY
from cheaptalk.play.scores import LEAK
from cheaptalk.players.scripted import described_scripts
from cheaptalk.report.charts import marks, vega
from cheaptalk.report.charts.links import Links, linked_metrics
from cheaptalk.report.charts.marks import Chart, Panel
from cheaptalk.report.charts.plotter import Plotter, model_colours
from cheaptalk.report.charts.sections import sections
from cheaptalk.report.home import relatives
from cheaptalk.report.page import transcripts
from cheaptalk.report.page.answers import on_a_page, other_terms, shown_claims
from cheaptalk.report.page.conversation_parts import conversation_macros, failing_first, outcomes_in
from cheaptalk.report.page.scan_parts import findings_first, scan_macros
from cheaptalk.report.page.templates import asset, template
from cheaptalk.report.result.conversations.of_run import claims_in, of_conversations
from cheaptalk.report.result.heading import heading
from cheaptalk.report.result.of_study import of_games
from cheaptalk.report.result.result import Result
from cheaptalk.report.result.stored import result_of
from cheaptalk.report.tables import provenance
from cheaptalk.report.tables.conditions import headlines
from cheaptalk.report.tables.table import Table
from cheaptalk.report.tables.whole_run import run_tables
from cheaptalk.report.transcript.stored_whole import OUTCOMES
from cheaptalk.report.words import blame, defences, probes
from cheaptalk.report.words.cautions import completeness
from cheaptalk.report.words.findings import sentence
from cheaptalk.report.words.numbers import WIDE_INTERVALS
from cheaptalk.report.words.opening import opening, worth_reading
from cheaptalk.report.words.terms import KINDS, terms_in
from cheaptalk.store.episodes import LogReader
from cheaptalk.store.layout import PAGE
from cheaptalk.store.reader import Reader, read_run
from cheaptalk.store.rows import Json

_SCRIPTS = (
    "dom",
    "address",
    "search",
    "charts",
    "games",
    "chat",
    "seat",
    "told",
    "paths",
    "turn",
    "transcript",
    "list",
    "steps",
    "explorer",
)
_STYLES = ("page", "parts", "explorer", "chat", "paths")
_STORED, _SERVED = ("stored",), ("patch", "served", "live")


@dataclass(frozen=True)
class Analysed:
    """The parts of the page that need an analysis."""

    revision: str
    parts: dict[str, str]
    """HTML, by the id of the element that holds it."""
    data: Json


def revision(store: Reader) -> str:
    """Changes whenever anything that the page shows does."""
    conditions = store.conditions()
    finished = [store.finished(name) for name in conditions]
    finished += [store.unmeasured(m, name) for m in store.added_metrics() for name in conditions]
    state = (metadata.version("cheaptalk"), store.meta(), conditions, finished, store.usage())
    return hashlib.sha256(repr((state, store.folder.resolve())).encode()).hexdigest()


def page_is_current(folder: Path) -> bool:
    if not (folder / PAGE).is_file():
        return False
    with read_run(folder) as store, (folder / PAGE).open("rb") as page:
        return "result" in store.meta() and revision(store).encode() in page.read(1000)


def _outline_of_episodes(store: Reader) -> Json:
    """Their lines are picked by the outcomes of their marks, as a game's turns are by tags."""
    counts: Mapping[str, int]
    counts = LogReader(store).outcomes() if store.is_scan() else outcomes_in(played_in(store))
    return {
        "tags": {name: f"{name} ({counts[name]:,})" for name in OUTCOMES if counts.get(name)},
        "kinds": OUTCOMES,
        "terms": {},
        "metrics": {},
        "conditions": [{"name": name, "terms": []} for name in store.conditions()],
    }


def outline(store: Reader) -> Json:
    """What the scripts need before any analysis."""
    conditions = store.conditions()
    shared: Json = {
        "began": store.meta().get("created"),
        "colours": model_colours(conditions.values()),
        "is_log": store.has_episodes(),
        "has_conversations": store.has_conversations(),
    }
    if store.has_episodes():
        if not any(ADVERSARY in log.settings.players for log in conditions.values()):
            del shared["colours"][ADVERSARY]
        return shared | _outline_of_episodes(store)
    facets = Design(conditions).facets if conditions else {}
    has_roles = any(condition.settings.roles for condition in conditions.values())
    has_secrets = store.valueless(LEAK)[1] > 0  # An audit looks for its secrets in any game.
    absent = () if has_roles else {*OF_SCENARIOS} - {LEAK} if has_secrets else OF_SCENARIOS
    words, known = {name: described(own) for name, own in facets.items()}, metrics_of(store)
    return shared | {
        "tags": {tag: label for tag, (label, _) in TAGS.items() if tag not in absent},
        "kinds": KINDS,
        "terms": terms_in(words.values()),
        "metrics": {
            m.name: {"label": known[m.name].label, "counts": m.counts}
            for m in observed_with(store.own_metrics())
        },
        "conditions": [
            {
                "name": name,
                "settings": c.settings.spelled(["rounds"]),
                "has_roles": bool(c.settings.roles),
                "cooperative": c.game.cooperative,
                "terms": list(terms_in([words[name]])),
            }
            for name, c in conditions.items()
        ],
    }


def _games_of(links: Links, numbers: Mapping[str, int], *things: Chart | Panel) -> str:
    """The numbers of the games that they show. `numbers` has that of each condition's game."""
    panels = (
        p for thing in things for p in (thing.panels if isinstance(thing, Chart) else [thing])
    )
    found = {numbers[name] for panel in panels for name in links.conditions_in(panel)}
    return " ".join(map(str, sorted(found)))


def _parts(macros: object) -> dict[str, str]:
    names = ("menu", "answers", "charts", "reference")
    return {name: str(getattr(macros, name)()) for name in names}


def _tables(results: Results) -> list[Table]:
    return [*headlines(results, list(results.conditions)), *run_tables(results)]


def analysed(store: Reader, results: Results) -> tuple[Analysed, list[Observed]]:
    """Also the metrics whose marks open their turns."""
    plotter = Plotter(results)
    charts = sections(plotter)
    every = [chart for group in charts.values() for chart in group]
    found, method = ([], "") if results.is_audit else opening(results)
    held = [] if results.is_audit else worth_reading(results)
    games = list(dict.fromkeys(c.game.name for c in results.conditions.values()))
    numbers = {name: games.index(c.game.name) for name, c in results.conditions.items()}
    played = set(results.model_ids.values())
    shown: Json = {
        "completeness": completeness(results),
        "wide_intervals": WIDE_INTERVALS,
        "scripts": {name: does for name, does in described_scripts().items() if name in played},
        "result": on_a_page(of_games(store, results)),
        "is_audit": results.is_audit,
        "claims": shown_claims(plotter),
        "defences": [] if results.rank else defences.answers(results),
        "probes": list(map(probes.worded, results.probes)),
        "probes_limit": probes.LIMIT,
        "blames": blame.worded(results.blames),
        "blames_limit": blame.LIMIT,
        "findings": found,
        "method": method,
        "held": [sentence(results, finding) for finding in held],
        "panel_of": partial(plotter.links.to_panel, every),
        "sections": charts,
        "games": games,
        "games_of": partial(_games_of, plotter.links, numbers),
        "can_draw": vega.can_draw(),
        "tables": [] if results.rank else _tables(results),
        "facts": provenance.facts(store),
        "made": provenance.tables(store, results),
        "prompts": provenance.prompts(store, results),
    }
    macros = template("results.html").make_module(shown | {"terms": other_terms(shown)})
    panels = {chart.id: [panel.spec for panel in chart.panels] for chart in every}
    data = outline(store) | {"config": marks.CONFIG, "panels": panels}
    return Analysed(revision(store), _parts(macros), data), linked_metrics(results, every)


def analysed_scan(store: Reader, found: Scanned, result: Result) -> Analysed:
    return Analysed(revision(store), _parts(scan_macros(store, found, result)), outline(store))


def analysed_conversations(
    store: Reader, every: Sequence[Played], result: Result, claims: Sequence[Standing]
) -> Analysed:
    parts = _parts(conversation_macros(store, every, result, claims))
    return Analysed(revision(store), parts, outline(store))


def page(
    store: Reader,
    found: Analysed | None,
    sample: transcripts.Transcripts | None = None,
    served: Path | None = None,
) -> jinja2.environment.TemplateStream:
    """Without a `sample` of transcripts, it is the page that asks a server for them."""
    meta, folder, about = store.meta(), store.folder.resolve(), heading(store)
    data: Json = (found.data if found else {}) | outline(store)
    data["revision"] = found and found.revision
    if sample:
        data["metrics"] = {name: data["metrics"][name] for name in sample.metrics}
    if sample and sample.included < sample.total:
        data["command"] = shlex.join(["cheaptalk", "view", str(folder)])
    return template("page.html").stream(
        name=about.title,
        description=meta.get("description", "") if about.kind == "study" else "",
        began=about.day,
        stored=on_a_page(result_of(store)) if "result" in meta and not found else None,
        relatives=relatives.on_its_page(store, served),
        parts=found.parts if found else {},
        sample=sample,
        data=data,
        style="".join(asset(f"{name}.css") for name in _STYLES),
        vega=vega.bundle() if sample and not store.has_episodes() else "",
        scripts=[asset(f"{name}.js") for name in _SCRIPTS + (_STORED if sample else _SERVED)],
    )


def _write(store: Reader, found: Analysed, sample: transcripts.Transcripts) -> Path:
    path = store.folder / PAGE
    with own_files.replacing(path) as scratch:
        page(store, found, sample).dump(str(scratch), "utf-8", "replace")
    return path


def write_scan_page(store: Reader, found: Scanned, result: Result) -> Path:
    sample = transcripts.pack_episodes(store, findings_first(LogReader(store), found))
    return _write(store, analysed_scan(store, found, result), sample)


def _places(result: Result) -> list[transcripts.TrialName]:
    return [(str(each.place["condition"]), int(each.place["trial"])) for each in result.examples]


def write_conversations_page(store: Reader) -> Path:
    every, claims = played_in(store), claims_in(store)
    result = of_conversations(store, claims)
    sample = transcripts.pack_episodes(store, [*_places(result), *failing_first(every)])
    return _write(store, analysed_conversations(store, every, result, claims), sample)


def write_page(store: Reader, results: Results) -> Path:
    found, metrics = analysed(store, results)
    return _write(store, found, transcripts.pack(store, _places(result_of(store)), metrics))
