"""A scan's page. As a file it holds what fits, and from the viewer whatever is asked for."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from urllib.parse import urlencode

from cheaptalk import files, own_files
from cheaptalk.analysis.scan_results import Scanned
from cheaptalk.names import choose
from cheaptalk.report.page.answers import on_a_page
from cheaptalk.report.page.templates import asset, template
from cheaptalk.report.result.result import Result
from cheaptalk.report.tables import provenance
from cheaptalk.report.tables.scan_tables import MOST_ROWS, rates_by, with_episodes
from cheaptalk.report.words import scan_sentences as words
from cheaptalk.statements.statement import BROKEN, OPEN, RELEASED, UNCHECKED, UNREAD, UNTRUE
from cheaptalk.store.episodes import Episode, Found, LogReader
from cheaptalk.store.layout import PAGE
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json

_LISTED, _ROWS, _CHARACTERS = 100, 15_000, 4 * files.MEGABYTE
_LISTED_OUTCOMES = (BROKEN, UNTRUE, OPEN, RELEASED, UNCHECKED, UNREAD)


def _listed(log: LogReader, found: Iterable[Found]) -> list[Json]:
    return [
        {"number": episode.number, "place": row.event, "told": words.told(episode, row)}
        for episode, row in with_episodes(log, found)
    ]


def _fitting(log: LogReader, first: Iterable[int]) -> Iterator[Episode]:
    rows = characters = 0
    for number in dict.fromkeys(chain(first, log.numbers(_ROWS))):
        (episode,) = log.episodes([number])
        rows += len(episode.events)
        characters += sum(len(event.words) for event in episode.events)
        if rows > _ROWS or characters > _CHARACTERS:
            return
        yield episode


def _marked(log: LogReader, episode: Episode) -> Json:
    """With its statements, how many are untrue, and the events that show those to be."""
    made = words.statements_by_event(log, episode)
    untrue = [row.check for rows in made.values() for row in rows if row.check.is_untrue]
    marked = {number for found in untrue for number in (found.statement.event, *found.evidence[:1])}
    return {"episode": episode, "made": made, "untrue": len(untrue), "marked": marked}


def _render(
    store: Reader, found: Scanned, result: Result, episodes: Iterable[Episode], **shown: object
) -> str:
    log, rounds = LogReader(store), rates_by(found, "round")
    read = {episode.number: _marked(log, episode) for episode in episodes}
    usual = {
        "name": store.folder.resolve().name,
        "found": found,
        "outcomes": found.counts + found.others,
        "result": on_a_page(result),
        "rounds": rounds.to_dicts() if 1 < len(rounds) <= MOST_ROWS else [],
        "episodes": read,
        "spent": provenance.spending(found.usage, found.reserved),
        "words": words,
        "style": "".join(asset(f"{name}.css") for name in ("page", "parts", "log")),
    }
    return template("log.html").render(usual | shown)


def write_page(store: Reader, found: Scanned, result: Result) -> Path:
    log = LogReader(store)
    kinds = filter((found.counts + found.others).get, _LISTED_OUTCOMES)
    lists = {kind: _listed(log, log.statements(limit=_LISTED, outcome=kind)) for kind in kinds}
    disagreeing = found.agreement.disagreements[:_LISTED] if found.agreement else []
    first = [each["number"] for own in lists.values() for each in own]
    episodes = _fitting(log, [*first, *(each["number"] for each in disagreeing)])
    page = _render(store, found, result, episodes, lists=lists, asked=None)
    with own_files.replacing(path := store.folder / PAGE) as scratch:
        scratch.write_text(page, "utf-8", "replace")
    return path


def served_page(store: Reader, found: Scanned, result: Result, query: Mapping[str, str]) -> str:
    """With one `episode`, or with the promises that have an `outcome`, a `model` and a `text`."""
    log = LogReader(store)
    number, skip = (
        int(given) if (given := query.get(key, "")).isdecimal() and len(given) < 10 else 0
        for key in ("episode", "skip")
    )
    asked = {key: query.get(key, "") for key in ("model", "text")}
    usual = UNTRUE if found.others[UNTRUE] and not found.counts[BROKEN] else BROKEN
    asked["outcome"] = kind = choose("outcome", query.get("outcome", usual), words.MEANINGS)
    equal = {key: asked[key] for key in ("outcome", "model") if asked[key]}
    promises = list(log.statements(asked["text"], _LISTED + 1, skip, **equal))
    return _render(
        *(store, found, result, log.episodes([number])),
        lists={kind: _listed(log, islice(promises, _LISTED))},
        asked=asked,
        models=rates_by(found, "model")["model"].head(500).to_list(),
        further=urlencode(asked | {"skip": skip + _LISTED}) * (len(promises) > _LISTED),
    )
