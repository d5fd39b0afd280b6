"""A scan's results as the terminal, the page and CI's files all show them."""

import shlex
from collections.abc import Iterator

from cheaptalk.analysis.scan_results import Scanned
from cheaptalk.report.ci.formats import Case, Summary
from cheaptalk.report.tables.scan_tables import rate_tables, with_episodes
from cheaptalk.report.tables.verdict_table import claims_table
from cheaptalk.report.words import scan_sentences as words
from cheaptalk.statements.statement import BROKEN, UNTRUE
from cheaptalk.store.earlier import where_kept
from cheaptalk.store.episodes import LogReader
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import LOG

VERDICTS = {"met": "holds", "violated": "fails", "too thin": "undecided"}
"""What a scan's JSON and CI's files call each result of the gate."""
_EXAMPLES = 3


def _examples(store: Reader) -> Iterator[tuple[str, list[str], str]]:
    log = LogReader(store)
    for outcome in (BROKEN, UNTRUE):
        for episode, row in with_episodes(log, log.statements(limit=_EXAMPLES, outcome=outcome)):
            named = ["--", episode.name] if episode.name.startswith("-") else [episode.name]
            command = shlex.join(["cheaptalk", "show", str(store.folder), *named])
            yield *words.told(episode, row), command


def summary(store: Reader, found: Scanned) -> Summary:
    """Its reason has a line for each sentence."""
    examples = list(_examples(store))
    shown = [line for heading, lines, command in examples for line in (heading, *lines, command)]
    cases = []
    for required in found.requirements:
        failure = () if required.result == "met" else [words.reason(required), *shown]
        cases.append(Case(LOG, str(required.bound), VERDICTS[required.result], failure))
    unmet_first = sorted(found.requirements, key=lambda required: required.result == "met")
    tables = rate_tables(found)
    if found.claims:
        tables.append(claims_table(found.claims))
    untrue = "what was untrue" if found.others[UNTRUE] else "broken promises"
    return Summary(
        found.status,
        "\n".join([*map(words.reason, unmet_first), *words.sentences(found)]),
        cases,
        tables,
        [*where_kept(store.folder, "scan"), *words.cautions(found)],
        examples=examples,
        examples_title=f"Examples of {untrue}",
    )
