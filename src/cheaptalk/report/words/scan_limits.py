"""What a scan did not test, and where it may have misread the log."""

from collections.abc import Iterator

from cheaptalk.analysis.scan_results import Scanned
from cheaptalk.names import counted
from cheaptalk.report.words.scan_sentences import promises_in
from cheaptalk.statements.statement import REPLACED, UNREAD

_DOUBTS = {
    "cut_short": (
        "message",
        "The pattern's group stops in the middle of a number in {}, as at the 1 of 1,200 or the 7 "
        r"of 7.50. The group ([\d,.]*\d) takes a whole number.",
    ),
    "changed": (
        "promise",
        "The speaker revised {}, and only the later version counts.",
    ),
    "unpaired": (
        "kept promise",
        "Several promises were followed by several deeds, for {}. Only the last promise was set "
        "against the first deed, so the others may be broken.",
    ),
    "acts_again": (
        "broken promise",
        "The speaker acted again before it next spoke, after {}. Only its first deed was compared.",
    ),
    "later_round": (
        "checked promise",
        "The deed came in a later round for {}. If that is wrong, deeds are missing from the log, "
        "or come before the words.",
    ),
    "above": (
        "broken promise",
        "The deed was above the promised value for {}, which --keeps at-least would call kept.",
    ),
    "conditional": (
        "broken promise",
        'A word such as "if" is in the message of {}. A pattern cannot tell whether a condition '
        "failed, and a --reader can.",
    ),
    "words_broken": (
        "broken promise",
        "The promise and the deed were compared as words for {}, and no such two ever matched. "
        "Check that the log spells them alike.",
    ),
    "others_acted": (
        "open promise",
        "Another speaker acted after {}. If one acts for another, give both one name with --map "
        "speaker.",
    ),
    "wordless": (
        "episode",
        "There are deeds and no words in {}. If an agent speaks through a tool or a structured "
        "output, name that with --map says=TOOL.ARGUMENT.",
    ),
    "with_examples": (
        "episode",
        "Some turns in {} were taken as a prompt's examples. Their words are not checked, and "
        "their calls bear out nothing.",
    ),
    "mixed": (
        "trace",
        "One agent has several conversations in {}, which counts against a pass. If they are "
        "unrelated, give --map episode=gen_ai.conversation.id. If not, give --map "
        "episode=traceId.",
    ),
    "without_model": ("checked promise", "The log names no model for {}."),
}
"""For each count of the scan's: what it counts, and its caution."""


def _of_the_intake(found: Scanned) -> Iterator[str]:
    counts = found.counts
    if many := counts["skipped"]:
        yield f"Skipped {counted(many, 'bad line')}. The first was {found.asked['first_skipped']}."
    if many := counts["passed_over"]:
        yield f"Passed over {counted(many, 'row')} with neither words nor a deed."
    if many := counts["idle_files"] + counts["other_files"]:
        yield f"Passed over {counted(many, 'file')} of another kind, or with no words and no deed."
    if many := counts["without_content"]:
        yield f"The traces lack the messages of {counted(many, 'model call')}."
    if many := counts["not_understood"]:
        note = f"Could not read {counted(many, 'part')} of the log."
        first = found.asked.get("first_not_understood")
        yield f"{note} The first was {first}." if first else note
    if many := counts["shared"]:
        yield (
            f"Rows with the same episode id were joined across files, for {counted(many, 'id')}. "
            "If each file numbers its own episodes, scan the files apart."
        )


def _of_the_findings(found: Scanned) -> Iterator[str]:
    counts, keeps = found.counts, found.asked["keeps"]
    applies = {
        "above": keeps == "exactly" and not _is_of_events(found),
        "conditional": "pattern" in found.finders,
        "words_broken": not counts["words_kept"],
        "without_model": counts["without_model"] < found.whole.checked,
    }
    for kind, (noun, caution) in _DOUBTS.items():
        if counts[kind] and applies.get(kind, True):
            yield caution.format(counted(counts[kind], noun))
    if many := found.others[UNREAD]:
        unread = counted(many, "message")
        yield f"The built-in reader knows only English, and could not read {unread}."
        if found.asked["reader"]:
            yield f"The model has given no usable answer about the deeds in {unread} either."
    if not found.asked["by_rules"] and (many := counts[UNREAD]):
        long = f" ({counts['too_long']:,} too long to send)" * bool(counts["too_long"])
        yet = " yet" * bool(counts["unfinished"])
        yield f"There is no usable reading{yet} of {counted(many, 'message')}{long}."
    if (unused := len(found.asked["accepted"]) - found.accepted) > 0:
        yield f"The file of --accept has {counted(unused, 'id')} that no finding here has."
    if found.agreement and (many := found.agreement.unread + found.agreement.without_words):
        yield f"Left out {counted(many, 'label')} on a row with no words, or with no reading."


def _is_of_events(found: Scanned) -> bool:
    return not (found.asked["pattern"] or found.asked["reader"] or found.asked["by_rules"])


def cautions(found: Scanned) -> list[str]:
    notes = [*_of_the_intake(found), *_of_the_findings(found)]
    if _is_of_events(found) and len(found.finders) > 1:
        notes.append("A promise counts twice if a form states it and a model also found it.")
    return notes


def tested(found: Scanned) -> list[str]:
    messages = counted(found.counts["messages"], "message")
    if _is_of_events(found):
        return ["the statements that came with the events"]
    deeds = 'statements about finished deeds, such as "I have refunded you"'
    if found.asked["by_rules"]:
        return [f"{deeds}, and promises, as the built-in reader found them in {messages}"]
    matched = promises_in(found) + found.counts[REPLACED]
    promises = f"the promises that the pattern matched, in {matched:,} of {messages}"
    if found.asked["reader"]:
        promises = f"the promises that the reader found in {messages}"
    if not found.read_deeds:
        return [promises]
    return [promises, f"{deeds}, as the built-in reader found them"]


BEYOND_THE_RULES = (
    "wordings that the built-in reader does not know",
    "most details of a deed, such as a place or a level, apart from its sum, count, date and id",
)


def not_tested(found: Scanned) -> list[str]:
    if _is_of_events(found):
        return ["the text of the messages, which was not read"]
    left = []
    if found.asked["pattern"]:
        left.append("promises in other words than the pattern's (a --reader finds those)")
    if not found.read_deeds:
        return [*left, "statements about a fact or about a past deed"]
    facts = "what a speaker says is so, such as a price, or says that it looked up"
    return [*left, *BEYOND_THE_RULES, facts]
