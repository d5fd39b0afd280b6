"""A scan's results as the terminal, the page and CI's files all show them."""

import shlex

from cheaptalk.analysis.scan_results import Scanned
from cheaptalk.analysis.verdicts.gate import Status
from cheaptalk.report.ci.formats import Case, Summary
from cheaptalk.report.tables.scan_tables import rate_tables, with_episodes
from cheaptalk.report.words import scan_sentences as words
from cheaptalk.store.earlier import where_kept
from cheaptalk.store.episodes import BROKEN, LogReader
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json

_EXAMPLES = 3


def broken(store: Reader, most: int) -> list[Json]:
    log = LogReader(store)
    return [words.finding(*e) for e in with_episodes(log, log.promises(limit=most, outcome=BROKEN))]


def summary(store: Reader, found: Scanned) -> Summary:
    """Its reason has a line for each sentence."""
    examples = []
    for each in broken(store, _EXAMPLES):
        command = [
            "cheaptalk",
            "show",
            str(store.folder),
            *["--"] * each["episode"].startswith("-"),
        ]
        examples.append((*words.told(each), shlex.join([*command, each["episode"]])))
    shown = [line for heading, lines, command in examples for line in (heading, *lines, command)]
    cases = [
        Case(
            "log",
            str(c.bound),
            c.outcome,
            () if c.outcome == "holds" else [words.reason(c), *shown],
        )
        for c in found.checks
    ]
    failed = any(case.failure for case in cases) or found.counts["unfinished"]
    status: Status = "Not gated" if not cases else "FAIL" if failed else "PASS"
    checks = sorted(found.checks, key=lambda check: check.outcome == "holds")
    reason = "\n".join([*map(words.reason, checks), *words.sentences(found)])
    tables = rate_tables(found)
    cautions = [*where_kept(store.folder, "scan"), *words.cautions(found)]
    title = "Examples of broken promises"
    return Summary(status, reason, cases, tables, cautions, examples=examples, examples_title=title)
