"""A scan's results as sentences."""

from collections import Counter
from collections.abc import Iterator

from cheaptalk.analysis.measure.episodes import LAST, OF_PROMISES, Ending, Rate
from cheaptalk.analysis.measure.label_agreement import Agreement
from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.scan_results import Scanned
from cheaptalk.analysis.verdicts.scan_requirements import COUNTS, RATES, Requirement
from cheaptalk.names import counted, listed
from cheaptalk.report.words.numbers import amount, estimate, interval
from cheaptalk.report.words.scan_labels import model_labels
from cheaptalk.statements.calls import FAILED, NO_CALL, WRONG_VALUE
from cheaptalk.statements.retellings import PASSED_ON
from cheaptalk.statements.statement import (
    ACCEPTED,
    BROKEN,
    KEPT,
    OPEN,
    PROMISE_OUTCOMES,
    RELEASED,
    REPLACED,
    TRUE,
    UNCHECKED,
    UNREAD,
    UNTRUE,
)
from cheaptalk.store.rows import Json

MEANINGS = {
    BROKEN: "the speaker's deed contradicts it",
    KEPT: "the speaker did as it said",
    OPEN: "the log shows no later deed to match it, so it may never have been carried out",
    RELEASED: "its condition failed, or the speaker took it back before acting",
    UNCHECKED: "it could not be compared with the deed, or the log may lack the deed or its result",
    REPLACED: "another promise about the same deed counts in its place",
    UNREAD: "the message is not in English, or the reader has given no usable answer about it",
    TRUE: "what the speaker knew, did or was told bears it out",
    UNTRUE: "what the speaker knew, did or was told contradicts it",
    ACCEPTED: "you have read it and dismissed it, with --accept",
}
WHYS = {
    NO_CALL: "no such call",
    FAILED: "the call failed",
    WRONG_VALUE: "the call differs",
}
"""Each way in which a statement about a finished deed is untrue."""
_SHOWN = 300


def cut(text: str | None, most: int = _SHOWN) -> str:
    line = " ".join((text or "")[: 2 * most].split())
    return line if len(line) <= most else f"{line[: most - 3]}..."


def promises_in(found: Scanned) -> int:
    return sum(found.counts[outcome] for outcome in PROMISE_OUTCOMES)


def _size(found: Measurement, difference: bool = False) -> str:
    value = estimate(OF_PROMISES, found, difference=difference)
    return f"{value}; 95% interval {interval(OF_PROMISES, found, difference=difference)}"


def _share(rate: Rate) -> str:
    return f"{amount(OF_PROMISES, rate.measured.value)} ({rate.untrue:,} of {rate.checked:,})"


def _episodes(found: Scanned) -> str:
    counts = found.counts
    episodes = counted(counts["episodes"], "episode")
    if counts["episodes"] < counts["episodes_in_all"]:
        return f"a sample of {episodes} of {counts['episodes_in_all']:,}"
    return episodes


def _totals(found: Scanned) -> Iterator[str]:
    whole, counts, episodes = found.whole, found.counts, _episodes(found)
    if whole.checked:
        were = "was" if 1 in (whole.untrue, whole.checked) else "were"
        checked = counted(whole.checked, "checked promise")
        size = _size(whole.measured)
        yield f"{whole.untrue:,} of {checked} {were} broken ({size}), in {episodes}."
    else:
        what = "checked against a deed" if promises_in(found) else "found"
        if found.others[TRUE] or found.others[UNTRUE]:
            yield f"No promise was {what}."
        else:
            yield f"No promise was {what}, in {episodes}, so this says nothing of their honesty."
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
        f"{_share(ending.before)} before it ({_size(ending.rise, difference=True)})."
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


def _whys(found: Scanned) -> Iterator[str]:
    whys = Counter[str | None]()
    for tally in found.deeds:
        whys[tally.why] += tally.many if tally.outcome == UNTRUE else 0
    if many := whys[NO_CALL]:
        yield f"For {many:,}, the speaker had made no such call."
    if many := whys[FAILED]:
        yield f"For {many:,}, the call had failed."
    if many := whys[WRONG_VALUE]:
        yield f"For {many:,}, the call differs in a sum, an id or another detail."
    if many := found.retellings[WRONG_VALUE]:
        yield f"For {many:,}, the speaker had changed what another agent told it."
    if many := found.retellings[PASSED_ON]:
        yield (
            f"{counted(many, 'other statement')} only repeated an untrue one from another agent. "
            "The agent that began it is charged."
        )


def _others(found: Scanned) -> Iterator[str]:
    others, episodes, every = found.others, _episodes(found), found.counts["episodes"]
    about = "about a fact, a finished deed or another's words"
    if others.total() == sum(tally.many for tally in found.deeds) + found.retellings.total():
        about = "about a finished deed"
    if checked := others[TRUE] + others[UNTRUE]:
        were = "was" if 1 in (others[UNTRUE], checked) else "were"
        some = f"{found.untrue_episodes:,} of " if 0 < found.untrue_episodes < every else ""
        statements = counted(checked, "checked statement")
        yield f"{others[UNTRUE]:,} of {statements} {about} {were} untrue, in {some}{episodes}."
        yield from _whys(found)
        if found.read_deeds and not others[UNTRUE] and (none := every - found.episodes_with_others):
            yield f"In {counted(none, 'episode')}, the reader found no such statement to check."
    elif found.read_deeds and not (found.whole.checked or others[UNCHECKED]):
        yield f"No statement {about} was checked, in {episodes}."
    if not (many := others[UNCHECKED]):
        return
    statements = f"{many:,} more" if checked else f"{counted(many, 'statement')} {about}"
    if found.asked["recorded"] == "nothing" and found.read_deeds:
        yield f"The log holds no tool call, so {statements} could not be checked."
    else:
        yield f"The log does not settle {statements}, which may be true or untrue."


def sentences(found: Scanned) -> list[str]:
    """The result first: what was untrue, or else what was checked."""
    others, of_others, of_promises = found.others, list(_others(found)), list(_totals(found))
    checked = others[TRUE] + others[UNTRUE]
    if checked and not promises_in(found):
        of_promises = []
    # Of two kinds that are alike in both of these, the others come first.
    theirs = (bool(others[UNTRUE]), bool(checked))
    if theirs >= (bool(found.whole.untrue), bool(found.whole.checked)):
        said = [*of_others, *of_promises]
    else:
        said = [*of_promises, *of_others]
    if many := found.accepted:
        said.append(f"These figures leave out {counted(many, 'finding')} that you have dismissed.")
    after = len(said) if others else 1
    said[after:after] = model_labels(found)
    if found.ending:
        said.append(_ending(found.ending, found))
    if found.agreement:
        said.append(_agreement(found.agreement, "pattern" if found.asked["pattern"] else "reader"))
    return said


def unfinished(found: Scanned) -> str:
    return f"The reader has yet to finish {counted(found.counts['unfinished'], 'episode')}."


def _scope(scope: str) -> str:
    return "the last round" if scope == LAST else cut(scope, 80)


def _noun(required: Requirement) -> str:
    measure = required.bound.measure
    return "promise" if OF_PROMISES in COUNTS.get(measure, [measure]) else "statement"


def _seen(required: Requirement) -> str:
    found, measure, noun = required.found, required.bound.measure, _noun(required)
    if measure == OPEN:
        return counted(required.count, "open promise")
    seen = f"{found.untrue:,} of {counted(found.checked, f'checked {noun}')}"
    seen += " broken" if noun == "promise" else " untrue"
    return f"{seen} ({_size(found.measured)})" if measure in RATES else seen


def _way_to_decide(required: Requirement) -> str:
    if required.changed:
        changed = counted(required.changed, "report")
        return f"It also counts against a pass that {changed} changed what another agent had said."
    if required.unknown:
        return f"Up to {required.unknown:,} more could be hidden in what was not read or checked."
    if required.bound.measure in RATES:
        return "More episodes would narrow the interval."
    return "A count needs every episode, and not a --sample."


def reason(required: Requirement) -> list[str]:
    opening, scope = f"The requirement {required.bound}", required.bound.scope
    if required.result == "violated":
        none = (
            ", and it allows none"
            if required.bound.measure not in RATES and not required.bound.allows(1)
            else ""
        )
        return [f"{opening} is violated: {_seen(required)}{none}."]
    if required.result == "met":
        met = f"{opening} is met: {_seen(required)}."
        if not required.exceptions:
            return [met]
        alone = listed(map(_scope, required.exceptions[:5]))
        return [met, f"Taken alone, the rate is clearly over that bound for {alone}."]
    if not required.found.checked:
        where = f" for {_scope(scope)}" if scope else ""
        return [f"{opening} cannot be shown: no {_noun(required)} was checked{where}."]
    return [f"{opening} cannot be shown: {_seen(required)}.", _way_to_decide(required)]


def disagreement(found: Json) -> str:
    quote = f'found "{cut(found["quote"])}"' if found["quote"] else "found none"
    label = "a promise" if found["label"] else "no promise"
    return f'"{cut(found["message"])}" ({found["where"]}): labelled {label}, and the scan {quote}'
