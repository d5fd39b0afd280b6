"""What a scan puts on the page, around its transcripts."""

from collections.abc import Iterator
from itertools import islice

from cheaptalk.analysis.scan_results import Scanned
from cheaptalk.report.page.answers import on_a_page
from cheaptalk.report.page.templates import template
from cheaptalk.report.result.result import Result
from cheaptalk.report.tables import provenance
from cheaptalk.report.tables.scan_tables import MOST_ROWS, rates_by, with_episodes
from cheaptalk.report.words import scan_sentences as words
from cheaptalk.report.words.scan_findings import untrue_statement
from cheaptalk.report.words.scan_paths import with_paths
from cheaptalk.statements.retellings import is_of_a_deed
from cheaptalk.statements.statement import BROKEN, OPEN, RELEASED, UNCHECKED, UNREAD, UNTRUE
from cheaptalk.store.episodes import LogReader
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import LOG, Json

_MOST_LISTED = 200
_OF_EACH = 100
_MOST_EPISODES = 15_000


def findings_first(log: LogReader, found: Scanned) -> Iterator[tuple[str, int]]:
    """Some of each kind of finding, then the other untrue ones, and then the rest."""
    disagreements = found.agreement.disagreements if found.agreement else []
    numbers = [
        *log.numbers(_OF_EACH, [BROKEN]),
        *log.numbers(_OF_EACH, [UNTRUE]),
        *(each["number"] for each in disagreements[:_OF_EACH]),
        *(n for kind in (OPEN, RELEASED, UNCHECKED, UNREAD) for n in log.numbers(_OF_EACH, [kind])),
        *log.numbers(_MOST_EPISODES, [BROKEN, UNTRUE]),
        *log.numbers(_MOST_EPISODES),
    ]
    return ((LOG, number) for number in numbers)


def _untrue(log: LogReader) -> list[Json]:
    untrue = log.statements(outcome=UNTRUE)
    of_deeds = (each for each in untrue if is_of_a_deed(each.row.check.statement))
    rows = with_paths(log, with_episodes(log, list(islice(of_deeds, _MOST_LISTED))))
    return [
        untrue_statement(episode, row) | {"trial": episode.number, "event": row.event, "path": path}
        for episode, row, path in rows
    ]


def scan_macros(store: Reader, found: Scanned, result: Result) -> object:
    rounds = rates_by(found, "round")
    return template("scan.html").make_module(
        {
            "found": found,
            "result": on_a_page(result),
            "rounds": rounds.to_dicts() if 1 < len(rounds) <= MOST_ROWS else [],
            "spent": provenance.spending(found.usage, found.reserved),
            "disagreement": words.disagreement,
            "log": LOG,
            "untrue": _untrue(LogReader(store)),
            "untrue_in_all": found.others[UNTRUE],
        }
    )
