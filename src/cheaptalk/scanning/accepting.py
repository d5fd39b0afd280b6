"""`--accept`: the findings that the user has read and dismissed."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from cheaptalk.errors import InputError
from cheaptalk.files import read_text
from cheaptalk.statements.ids import DIGITS, id_of
from cheaptalk.statements.statement import ACCEPTED, KEPT, TRUE, Check
from cheaptalk.store.episodes import Episode

_ID = re.compile(rf"[0-9a-f]{{{DIGITS}}}\b")


def accepted_ids(path: Path) -> list[str]:
    """Each starts a line, and the rest of that line is the user's note."""
    found = set()
    for number, line in enumerate(read_text(path, 10).lower().splitlines(), 1):
        if id := _ID.match(line := line.strip()):
            found.add(id[0])
        elif line and not line.startswith("#"):
            raise InputError(
                f"{path}, line {number}: it does not start with a finding's id, which is {DIGITS} "
                "letters and digits, or with # for a comment"
            )
    return sorted(found)


def dismissing(ids: Collection[str], episode: Episode, checks: Sequence[Check]) -> Iterator[Check]:
    for found in checks:
        if found.outcome in (KEPT, TRUE) or id_of(episode.name, episode.events, found) not in ids:
            yield found
        else:
            statement = found.statement._replace(is_accepted=True)
            yield found._replace(statement=statement, outcome=ACCEPTED)
