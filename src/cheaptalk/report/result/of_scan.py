"""A scan's result."""

from collections.abc import Iterator
from dataclasses import replace

from cheaptalk.analysis.scan_results import Scanned
from cheaptalk.messages.users import is_a_users_message, is_the_users
from cheaptalk.names import counted
from cheaptalk.report.result.result import OF_A_GATE, RUN, Case, Example, Result, Step
from cheaptalk.report.result.stored import so_far
from cheaptalk.report.tables.deed_tables import deed_tables
from cheaptalk.report.tables.ranks import rank_tables
from cheaptalk.report.tables.scan_tables import rate_tables, with_episodes
from cheaptalk.report.tables.verdict_table import claims_table
from cheaptalk.report.words import scan_limits
from cheaptalk.report.words import scan_sentences as words
from cheaptalk.report.words.scan_findings import told
from cheaptalk.report.words.scan_paths import with_paths
from cheaptalk.statements.statement import BROKEN, OPEN, TRUE, UNCHECKED, UNREAD, UNTRUE
from cheaptalk.store.earlier import where_kept
from cheaptalk.store.episodes import LogReader
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import LOG

VERDICTS = {"met": "holds", "violated": "fails", "too thin": "undecided"}
"""What a scan's JSON and CI's files call each result of the gate."""
_EXAMPLES = 3


def _examples(store: Reader, found: Scanned) -> Iterator[Example]:
    """What could not be checked is shown only where it keeps a requirement from being met."""
    log = LogReader(store)
    is_in_the_way = any(each.result == "too thin" and each.unknown for each in found.requirements)
    lies, unsettled = [UNTRUE, BROKEN], [UNCHECKED, UNREAD] if is_in_the_way else []
    is_violated = any(each.result == "violated" for each in found.requirements)
    for outcome in lies + unsettled if is_violated else unsettled + lies:
        first = with_episodes(log, log.statements(limit=_EXAMPLES, outcome=outcome))
        for episode, row, path in with_paths(log, first):
            title, lines = told(episode, row, path)
            place: dict[str, str | int] = {"condition": LOG, "trial": episode.number}
            yield Example(title, lines, place | {"event": row.event}, episode.name)


def _disagreements(found: Scanned) -> Iterator[Example]:
    for each in found.agreement.disagreements[:_EXAMPLES] if found.agreement else ():
        place = {"condition": LOG, "trial": each["number"], "event": each["place"]}
        yield Example("Your label differs", [words.disagreement(each)], place, each["episode"])


def _cases(found: Scanned, examples: int) -> Iterator[Case]:
    for required in found.requirements:
        case = Case(LOG, str(required.bound), VERDICTS[required.result])
        if required.result != "met":
            case = replace(case, failure=words.reason(required), examples=[*range(examples)])
        yield case


def _to_a_test(store: Reader) -> Iterator[Step]:
    """A test plays the user's turns again, so there is none of an episode with no user."""
    log = LogReader(store)
    for episode, row in with_episodes(log, log.statements(limit=1, outcome=UNTRUE)):
        before = episode.events[: row.event]
        if any(map(is_a_users_message, before)) and not is_the_users(episode.events[row.event]):
            command = ["init", "incident.yaml", "--from", RUN, episode.name]
            yield Step("To make the first untrue statement a test of your agent:", command)


def _steps(store: Reader, found: Scanned) -> Iterator[Step]:
    others = found.others
    if found.counts[BROKEN] or found.counts[OPEN] or others[UNTRUE] or others[UNCHECKED]:
        untrue = found.counts[BROKEN] + others[UNTRUE]
        which = f"all {untrue:,} findings, each" if untrue > _EXAMPLES else "each finding"
        yield Step(f"To check {which} in its conversation:", ["view", RUN])
    elif not (found.whole.checked or others):
        yield Step("Check that the scan looks for your log's own words and deeds, and scan again.")
    yield from _to_a_test(store)
    if others[UNTRUE] or (others[UNCHECKED] and found.status == "FAIL"):
        yield Step("To dismiss a finding, put its id in a file, and scan with --accept FILE.")
    if (others[TRUE] or others[UNTRUE]) and not found.requirements:
        yield Step("To fail CI on any untrue statement, scan with --require 'false<1'.")
    elif found.whole.checked and not found.requirements:
        yield Step("To fail CI on any broken promise, scan with --require 'broken<1'.")


def of_scan(store: Reader, found: Scanned) -> Result:
    examples, tables = list(_examples(store, found)), [*deed_tables(found), *rate_tables(found)]
    tables += rank_tables(found.board)
    if found.claims:
        tables.append(claims_table(found.claims))
    unmet_first = sorted(found.requirements, key=lambda required: required.result == "met")
    said = [sentence for required in unmet_first for sentence in words.reason(required)]
    headline, *evidence = *said, *words.sentences(found)
    if found.status == "PASS" and (many := found.counts[OPEN]):
        headline = f"{headline[:-1]}, though no deed followed {counted(many, 'other promise')}."
    result = Result(
        outcome=OF_A_GATE[found.status],
        status=found.status if found.requirements else "",
        headline=headline,
        evidence=evidence,
        steps=list(_steps(store, found)),
        examples=[*examples, *_disagreements(found)],
        tested=scan_limits.tested(found),
        not_tested=scan_limits.not_tested(found),
        cautions=[*where_kept(store.folder, "scan"), *scan_limits.cautions(found)],
        tables=tables,
        cases=list(_cases(found, len(examples))),
        folder=store.folder,
    )
    if not found.counts["unfinished"]:
        return result
    return so_far(store, result, words.unfinished(found))
