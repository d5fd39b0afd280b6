"""What a run of conversations puts on the page, around its transcripts."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from cheaptalk.analysis.conversations import Played
from cheaptalk.analysis.verdicts.standings import Standing
from cheaptalk.report.page.answers import claims_without_charts, on_a_page
from cheaptalk.report.page.templates import template
from cheaptalk.report.result.result import Result
from cheaptalk.report.tables import provenance
from cheaptalk.report.tables.conversations import study_tables
from cheaptalk.report.transcript.conversations import marks_in
from cheaptalk.store.reader import Reader


def outcomes_in(every: Sequence[Played]) -> Counter[str]:
    """How many marks have each."""
    marks = (marks_in(trial).values() for played in every for trial in played.trials)
    return Counter(mark.outcome for lines in marks for line in lines for mark in line)


def failing_first(every: Sequence[Played]) -> list[tuple[str, int]]:
    """Those with a fault, those in doubt, and the rest. In each, the conditions take turns."""
    ranks = zip_longest(*([(played.name, trial) for trial in played.trials] for played in every))
    places = [place for rank in ranks for place in rank if place]
    places.sort(key=lambda place: -max((1 + f.is_sure for f in place[1].findings), default=0))
    return [(name, trial.episode.number) for name, trial in places]


def conversation_macros(
    store: Reader, every: Sequence[Played], result: Result, claims: Sequence[Standing]
) -> object:
    return template("conversations.html").make_module(
        {
            "result": on_a_page(result),
            "claims": claims_without_charts(claims),
            "facts": provenance.facts(store),
            "made": [*study_tables(every), provenance.models(store)],
        }
    )
