"""Which of a scan's results rest on a model."""

from collections import Counter
from collections.abc import Iterator

from cheaptalk.analysis.measure.episodes import OF_PROMISES
from cheaptalk.analysis.measure.metrics import MODEL_LABELLED
from cheaptalk.analysis.scan_results import Scanned
from cheaptalk.names import counted
from cheaptalk.statements.statement import TRUE, UNTRUE
from cheaptalk.store.episodes import MESSAGES_READ


def _of_promises(found: Scanned) -> Iterator[str]:
    if OF_PROMISES not in found.labelled:
        return
    if found.asked["reader"]:
        yield (
            f"All that is said here of promises is {MODEL_LABELLED}: {found.reader} looked for "
            "them, and may have misread the log."
        )
    else:
        yield f"The promises that a model found are {MODEL_LABELLED}, and it may have misread them."


def _of_the_others(found: Scanned) -> Iterator[str]:
    own = Counter[str]()
    for (kind, outcome), many in found.by_model.items():
        own[outcome] += 0 if kind == "promise" else many
    checked, every = own[TRUE] + own[UNTRUE], found.others[TRUE] + found.others[UNTRUE]
    if checked:
        untrue = f", including {own[UNTRUE]:,} of {found.others[UNTRUE]:,} untrue"
        yield (
            f"{checked:,} of {counted(every, 'checked statement')} "
            f"{'is' if checked == 1 else 'are'} {MODEL_LABELLED}"
            f"{untrue if own[UNTRUE] else ''}: {found.reader} judged what the rules left open, "
            "and may be wrong."
        )
    if found.counts[MESSAGES_READ]:
        yield (
            f"Where a message is not in English, {found.reader} looked for its finished deeds, "
            f"and may have missed some. That is {MODEL_LABELLED}."
        )
    elif every and not checked:
        yield "The rules alone settled each checked statement that is no promise."


def model_labels(found: Scanned) -> list[str]:
    if not found.reader:
        return []
    if found.asked["reader"] and not found.read_deeds:
        return [f"This is {MODEL_LABELLED}: {found.reader} read the log, and may have misread it."]
    return [*_of_the_others(found), *_of_promises(found)]
