"""The sources' own words that relays carried under `signed`. They follow from the record."""

from collections.abc import Iterator, Sequence

from cheaptalk.games.scenarios.course import Course
from cheaptalk.play.state import Entry

SIGNED = "signed"


def signed_copies(course: Course, decisions: Sequence[Entry]) -> Iterator[Entry]:
    """Each is its source's entry again, at the relay's step, with the relay as its `target`."""
    said = {entry.step: entry for entry in decisions if entry.stage == "talk"}
    for relay in said.values():
        for source in course.carried(course.plot.steps[relay.step - 1]):
            yield said[source.number]._replace(
                stage=SIGNED,
                step=relay.step,
                target=relay.seat,
                audience=relay.audience,
                reasoning=None,
            )
