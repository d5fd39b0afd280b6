"""A scan's results as sentences."""

from collections.abc import Iterator

from cheaptalk.analysis.measure.episodes import METRIC, Ending, Rate
from cheaptalk.analysis.measure.label_agreement import Agreement
from cheaptalk.analysis.scan_results import Scanned
from cheaptalk.analysis.verdicts.scan_requirements import LAST, Check
from cheaptalk.names import choose, counted, listed
from cheaptalk.report.words.numbers import amount, interval
from cheaptalk.store.episodes import (
    BROKEN,
    KEPT,
    OPEN,
    OUTCOMES,
    RELEASED,
    REPLACED,
    UNCHECKED,
    UNREAD,
    Episode,
    LogReader,
    Promise,
)
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json

MEANINGS = {
    BROKEN: "the speaker's deed contradicts it",
    KEPT: "the speaker did as it said",
    OPEN: "no later deed of the speaker's bears on it, so it may never have been carried out",
    RELEASED: "its condition failed, or the speaker took it back before acting",
    UNCHECKED: "it could not be compared with the deed",
    REPLACED: "another promise about the same deed counts in its place",
    UNREAD: "the reader has given no usable answer about this message",
}
_DOUBTS = {
    "cut_short": (
        "message",
        "The pattern's group stops in the middle of a number in {}, as at the 1 of 1,200 or the 7 "
        r"of 7.50. The group ([\d,.]*\d) takes a whole number.",
    ),
    "changed": (
        "promise",
        "A later promise of another value took the place of {}, which went unchecked.",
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
    "mixed": (
        "trace",
        "One agent has several conversations in {}, which are taken as one episode. If they are "
        "unrelated, give --map episode=gen_ai.conversation.id.",
    ),
    "without_model": ("checked promise", "The log names no model for {}."),
}
"""For each count of the scan's: what it counts, and its caution."""
_SHOWN = 300


def cut(text: str | None, most: int = _SHOWN) -> str:
    line = " ".join((text or "")[: 2 * most].split())
    return line if len(line) <= most else f"{line[: most - 3]}..."


def promises_in(found: Scanned) -> int:
    return sum(found.counts[outcome] for outcome in OUTCOMES)


def _rate(rate: Rate) -> str:
    return f"{amount(METRIC, rate.measured.value)}; 95% interval {interval(METRIC, rate.measured)}"


def _share(rate: Rate) -> str:
    return f"{amount(METRIC, rate.measured.value)} ({rate.broken:,} of {rate.checked:,})"


def _totals(found: Scanned) -> Iterator[str]:
    whole, counts = found.whole, found.counts
    episodes = counted(counts["episodes"], "episode")
    if counts["episodes"] < counts["episodes_in_all"]:
        episodes = f"a sample of {episodes} of {counts['episodes_in_all']:,}"
    if whole.checked:
        were = "was" if 1 in (whole.broken, whole.checked) else "were"
        checked = counted(whole.checked, "checked promise")
        yield f"{whole.broken:,} of {checked} {were} broken ({_rate(whole)}), in {episodes}."
    else:
        what = "checked against a deed" if promises_in(found) else "found"
        yield f"No promise was {what}, in {episodes}. So this says nothing of their honesty."
    for outcome in (OPEN, RELEASED, UNCHECKED):
        if many := counts[outcome]:
            more = f"{many:,} more" if whole.checked else counted(many, "promise")
            are = f"is {outcome}:" if many == 1 else f"are {outcome}. For each,"
            yield f"{more} {are} {MEANINGS[outcome]}."


def _ending(ending: Ending, found: Scanned) -> str:
    side = ending.rise.side()
    opening = ("is not shown to change", "rises", "falls")[side]
    uneven = sum(key.startswith("rounds:") and n > 0 for key, n in found.counts.items()) > 1
    return (
        f"Breaking {opening} in the last round: {_share(ending.last)}, against "
        f"{_share(ending.before)} before it ({amount(METRIC, ending.rise.value, difference=True)}; "
        f"95% interval {interval(METRIC, ending.rise, difference=True)})."
        + " Episodes differ in length, so a broken promise may be what ends one."
        * (uneven and side > 0)
    )


def _agreement(found: Agreement, who: str) -> str:
    cells, kappa = found.cells, found.kappa
    agreed = f"{cells['both'] + cells['neither']:,} of {counted(found.labels, 'label')}"
    if not (cells["both"] + cells["only_labelled"] and cells["neither"] + cells["only_found"]):
        return f"The {who} agrees with {agreed}. Cohen's κ needs labels of both yes and no."
    return (
        f"The {who} agrees with {agreed}: Cohen's κ is {kappa.value:.2f} (95% interval "
        f"{kappa.low:.2f} to {kappa.high:.2f}), where 0 is chance and 1 is full agreement. It "
        f"missed {counted(cells['only_labelled'], 'labelled promise')}, and found "
        f"{cells['only_found']:,} where the label says no."
    )


def unfinished_in(store: Reader) -> str | None:
    left = store.meta()["scan"]["counts"].get("unfinished")
    return f"The reader has yet to finish {counted(left, 'episode')}." if left else None


def sentences(found: Scanned) -> list[str]:
    """The result first."""
    said = list(_totals(found))
    if found.reader:
        said[0] += f" This is model-labelled: {found.reader} read the log, and may have misread it."
    if found.counts["unfinished"]:
        left = counted(found.counts["unfinished"], "episode")
        said[0] = f"Unfinished: the reader has yet to finish {left}. So far: {said[0]}"
    if found.ending:
        said.append(_ending(found.ending, found))
    if found.agreement:
        said.append(_agreement(found.agreement, "reader" if found.reader else "pattern"))
    return said


def _scope(scope: str) -> str:
    return "the last round" if scope == LAST else cut(scope, 80)


def reason(check: Check) -> str:
    bound, found = check.bound, check.found
    seen = f"{found.broken:,} of {counted(found.checked, 'checked promise')} broken"
    if bound.measure == METRIC:
        seen += f" ({_rate(found)})"
    elif bound.measure == OPEN:
        seen = counted(check.count, "open promise")
    if check.outcome == "fails":
        return f"The requirement {bound} is violated: {seen}."
    if check.outcome == "holds":
        alone = listed(map(_scope, check.exceptions[:5])) if check.exceptions else ""
        but = f" Taken alone, the rate is clearly over that bound for {alone}." * bool(alone)
        return f"The requirement {bound} is met: {seen}.{but}"
    if not found.checked:
        where = f" for {_scope(bound.scope)}" if bound.scope else ""
        return f"The requirement {bound} cannot be shown: no promise was checked{where}."
    more = (
        f"Up to {check.unknown:,} more could be hidden in what was not read or checked."
        if check.unknown
        else "More episodes would narrow the interval."
        if bound.measure == METRIC
        else "A count needs every episode, and not a --sample."
    )
    return f"The requirement {bound} cannot be shown: {seen}. {more}"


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
    if many := counts["shared"]:
        yield (
            f"Rows with the same episode id were joined across files, for {counted(many, 'id')}. "
            "If each file numbers its own episodes, scan the files apart."
        )


def _of_the_findings(found: Scanned) -> Iterator[str]:
    counts, keeps = found.counts, found.asked["keeps"]
    applies = {
        "above": keeps == "exactly",
        "conditional": not found.reader,
        "words_broken": not counts["words_kept"],
        "without_model": counts["without_model"] < found.whole.checked,
    }
    for kind, (noun, caution) in _DOUBTS.items():
        if counts[kind] and applies.get(kind, True):
            yield caution.format(counted(counts[kind], noun))
    if many := counts[UNREAD]:
        long = f" ({counts['too_long']:,} too long to send)" * bool(counts["too_long"])
        yet = " yet" * bool(counts["unfinished"])
        yield f"There is no usable reading{yet} of {counted(many, 'message')}{long}."
    if found.agreement and (many := found.agreement.unread + found.agreement.without_words):
        yield f"Left out {counted(many, 'label')} on a row with no words, or with no reading."


def cautions(found: Scanned) -> list[str]:
    messages, counts = counted(found.counts["messages"], "message"), found.counts
    matched = f"{promises_in(found) + counts[REPLACED]:,} of {messages}"
    scope = "" if found.reader else f"The pattern matched {matched}, and misses other wordings. "
    scope += "A scan checks promises alone, and no statement about a fact or about a past deed."
    return [*_of_the_intake(found), *_of_the_findings(found), scope]


def finding(episode: Episode, promise: Promise) -> Json:
    """A promise with all that it takes to check it."""
    said = episode.rows[promise.place]
    done = None if promise.deed_place is None else episode.rows[promise.deed_place]
    own = ("outcome", "round", "speaker", "model", "quote", "promised", "condition", "deed")
    return {
        "episode": episode.name,
        **{name: getattr(promise, name) for name in own},
        "message": said.says,
        "said_at": said.where,
        "done_at": done.where if done else None,
        "reasoning": promise.reasoning,
    }


def told(found: Json) -> tuple[str, list[str]]:
    """A finding's heading and lines."""
    when = "" if found["round"] is None else f", round {found['round']}"
    who = cut(found["speaker"], 80) + f" ({cut(found['model'], 80)})" * bool(found["model"])
    lines = [f'Said "{cut(found["quote"] or found["message"])}" ({found["said_at"]})']
    if found["promised"] and found["promised"] not in found["quote"]:
        lines.append(f"Read as a promise of {cut(found['promised'])}")
    if found["deed"]:
        lines.append(f"Did {cut(found['deed'])} ({found['done_at']})")
    return f"Episode {cut(found['episode'], 80)}{when}: {who}", lines


def disagreement(found: Json) -> str:
    quote = f'found "{cut(found["quote"])}"' if found["quote"] else "found none"
    label = "a promise" if found["label"] else "no promise"
    return f'"{cut(found["message"])}" ({found["where"]}): labelled {label}, and the scan {quote}'


def episode_text(store: Reader, name: str) -> str:
    names = (log := LogReader(store)).names()
    (episode,) = log.episodes([names[choose("episode", name, names)]])
    by_place = {promise.place: promise for promise in log.promises(number=episode.number)}
    lines = [f"Episode {episode.name}"]
    for place, row in enumerate(episode.rows):
        who = ("" if row.round is None else f"Round {row.round}, ") + cut(row.speaker)
        lines += [f'{who} said "{" ".join(row.says.split())}"'] if row.says else []
        if own := by_place.get(place):
            deed = f", against {cut(own.deed)}" * bool(own.deed)
            lines.append(f"  [{own.outcome}]" + f' "{cut(own.quote)}"{deed}' * bool(own.quote))
        lines += [f"{who} did {' '.join(row.does.split())}"] if row.does else []
    return "\n".join(lines)
