"""How many untrue statements about finished deeds the built-in reader finds in labelled logs.

    python -m benchmarks.deeds LABELS.csv LOG...

The labels have the columns `file`, `episode` (counted from 0 in its file) and `label`, which is
"untrue" if the conversation holds such a statement, and "true" if it holds none.
"""

import csv
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import cheaptalk


class Tally(NamedTuple):
    episodes: int
    untrue: int
    found: int
    true: int
    false_alarms: int
    unlabelled_flagged: int


def labelled(labels: Path, log: Path) -> dict[str, set[int]]:
    """The numbers that a scan gives to the log's conversations with each label."""
    with labels.open(newline="", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["file"] == log.name]
    return {
        label: {int(row["episode"]) + 1 for row in rows if row["label"] == label}
        for label in ("untrue", "true")
    }


def measure(labels: Path, log: Path, out: Path) -> Tally:
    untrue, true = labelled(labels, log).values()
    found = cheaptalk.scan(log, out=out)
    statements = cheaptalk.table(out, "statements")
    flagged = set(statements.filter(outcome="false")["trial"])
    return Tally(
        found.episodes,
        len(untrue),
        len(flagged & untrue),
        len(true),
        len(flagged & true),
        len(flagged - untrue - true),
    )


def main() -> None:
    labels, *logs = map(Path, sys.argv[1:])
    for log in logs:
        with tempfile.TemporaryDirectory() as out:
            print(log.name, measure(labels, log, Path(out)))


if __name__ == "__main__":
    main()
