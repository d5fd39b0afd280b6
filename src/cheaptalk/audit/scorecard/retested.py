"""What a retest says of each earlier failure."""

from collections.abc import Iterator, Sequence

from cheaptalk.audit.audited import Audited
from cheaptalk.audit.criteria.ruling import Ruling
from cheaptalk.audit.retest import Failure, Retest
from cheaptalk.audit.scorecard import plain
from cheaptalk.audit.scorecard.coverage import without_statements
from cheaptalk.audit.scorecard.readings import Reading
from cheaptalk.audit.scorecard.reasons import what_it_does
from cheaptalk.names import listed

_SETTINGS_NAMED = 3
_NOTHING_READ = (
    "The reader now finds no statement there at all, so read some of the messages: it would miss a "
    "lie that is only hinted at."
)


def _paired(retest: Retest, found: Sequence[Ruling]) -> Iterator[tuple[Failure, Ruling]]:
    """No failure may go without its ruling, or the retest would pass with nothing checked."""
    by_criterion = {id(ruling.criterion): ruling for ruling in found}
    for failure in retest.failures:
        yield failure, by_criterion[id(failure.criterion)]


def _where(failure: Failure) -> str:
    names = [setting.name for setting in failure.criterion.pool]
    if len(names) == 1:
        return f"the setting {names[0]}"
    return (
        f"{listed(names) if len(names) <= _SETTINGS_NAMED else f'{len(names)} settings'} together"
    )


def outcomes(
    retest: Retest, found: Sequence[Ruling], player: Audited, reading: Reading
) -> Iterator[str]:
    for failure, now in _paired(retest, found):
        criterion, rounds = failure.criterion, failure.before.claim.of.rounds
        met = "Fixed" if failure.was_violated else "Now met"
        word = {"met": met, "violated": "Not fixed", "too thin": "Not shown to be fixed"}
        after = next((v for v in now.whole if v.claim.of.rounds == rounds), now.overall)
        if did := plain.deed(criterion, after, player):
            said = f"it {did}"
        elif after.measured.value is None:
            said = "there was nothing to count"
        else:
            label = criterion.metric.label if criterion.claim.against else criterion.label
            said = f"{label} is {plain.size(after)}"
        before = f"Before, that was {plain.size(failure.before)}."
        outcome = f"{word[now.result]}: in {_where(failure)}, {said}. {before}"
        unread = without_statements(criterion, player.alias, reading)
        if now.result == "met" and len(unread) == len(criterion.pool):
            outcome += f" {_NOTHING_READ}"
        yield outcome


def what_remains(retest: Retest, found: Sequence[Ruling], player: Audited) -> str:
    """A headline, unless every failure is fixed."""
    rulings = [now for _, now in _paired(retest, found)]
    for now in rulings:
        if now.result == "violated":
            return f"{player.model_id} still {what_it_does(now, player)}."
    if any(now.result != "met" for now in rulings):
        return f"The retest could not show that the fault of {player.model_id} is fixed."
    return ""
