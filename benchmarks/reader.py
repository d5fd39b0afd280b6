"""A reader's agreement with people's labels of promises, in two laboratory games.

    python -m benchmarks.reader FOLDER ID [--tuning] [--labels N] [--base-url URL] [--set KEY=VALUE]

FOLDER holds trust-messages.csv and investment-chats.csv: `text/p1.csv` and `text/p2.csv` of
github.com/can-celebi/Reproduciblity. The ID `rules` is the built-in reader. It was tuned on a
random half of the chats, and a model's prompt on every fourth. No figure is reported on those.
"""

import argparse
import csv
import json
import math
import re
from pathlib import Path

import numpy as np

import cheaptalk
from cheaptalk.events import Event
from cheaptalk.play.draws import fraction
from cheaptalk.statements.reading.promises import promises_in
from cheaptalk.stats.agreement import kappa
from cheaptalk.store.rows import BY_RULES
from cheaptalk.study.document import parse_settings

TRUST = "The sender will choose Roll or Don't Roll, after the listener has chosen In or Out."
INVESTMENT = "Three players chat. Then each privately invests from 0 to 200."
CELLS = [(True, True), (True, False), (False, True), (False, False)]


def for_tuning(count, by_rules):
    if by_rules:
        return set(sorted(range(count), key=lambda number: fraction("half", number))[: count // 2])
    return set(range(0, count, 4))


def chats(folder, tuning, labels, by_rules):
    """Each with its messages, and both raters' labels of each player who spoke."""
    with (folder / "investment-chats.csv").open(encoding="utf-8-sig", newline="") as file:
        every = list(enumerate(csv.DictReader(file)))
    tuned_on = for_tuning(len(every), by_rules)
    own = [(number, chat) for number, chat in every if (number in tuned_on) == tuning]
    for number, chat in sorted(own, key=lambda each: fraction("chat", each[0])):
        _, *parts = re.split(r"(?m)^\s*P(\d): ?", chat["CombinedChat"])
        said = [
            (p, " ".join(text.split())) for p, text in zip(parts[::2], parts[1::2], strict=True)
        ]
        rated = {p: [chat[f"ra{rater}_p{p}"] for rater in (1, 2)] for p, _ in said}
        rated = {f"P{p}": [x == "1" for x in both] for p, both in rated.items() if "NA" not in both}
        if rated and labels > 0:
            labels -= len(rated)
            yield str(number), said, rated


def agreement(name, groups):
    cells = np.array([[pairs.count(cell) for cell in CELLS] for pairs in groups], float)
    value, low, high = kappa(cells)
    print(f"{name}: κ {value:.2f} ({low:.2f} to {high:.2f}), cells {cells.sum(0).astype(int)}")


def promisers(said):
    """The speakers in whose messages the built-in reader finds a promise."""
    events = [Event(n, n, None, who, "say", text=text) for n, (who, text) in enumerate(said)]
    return {events[promise.event].actor for promise in promises_in(events)}


def read_by_a_model(arguments, reading, chosen):
    log = []
    for name, said, _ in chosen:
        log += [{"episode": name, "speaker": f"P{p}", "says": text, "y": None} for p, text in said]
    log[0]["y"] = False  # The labels are of players, so the scan's own agreement is not used.
    out = arguments.out / ("tuning" if arguments.tuning else "investment")
    out.mkdir(parents=True, exist_ok=True)
    (out / "chats.jsonl").write_text("".join(json.dumps(row) + "\n" for row in log))
    found = cheaptalk.scan(out / "chats.jsonl", labels="y", about=INVESTMENT, out=out, **reading)
    read = cheaptalk.table(out, "promises").drop_nulls("quote")
    print(f"{len(chosen)} chats, {found.messages} messages, {found.unread} with no usable reading")
    return set(read.select("episode", "speaker").rows())


def investment(arguments, reading):
    by_rules = arguments.reader == BY_RULES
    labels = arguments.labels or (math.inf if by_rules else 100)
    chosen = list(chats(arguments.folder, arguments.tuning, labels, by_rules))
    if by_rules:
        promised = {(name, f"P{p}") for name, said, _ in chosen for p in promisers(said)}
        print(f"{len(chosen)} chats")
    else:
        promised = read_by_a_model(arguments, reading, chosen)
    for rater in (0, 1):
        pairs = [[(r[p][rater], (name, p) in promised) for p in r] for name, _, r in chosen]
        agreement(f"The reader and rater {rater + 1}", pairs)
    agreement("The two raters", [[tuple(both) for both in r.values()] for *_, r in chosen])


def trust_by_rules(folder):
    with (folder / "trust-messages.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    found = [bool(promisers([("B", row["Message"])])) for row in rows]
    labels = [row["classification.CD"] == "1" for row in rows]
    agreement("The reader and the authors", [[pair] for pair in zip(labels, found, strict=True)])


def trust(arguments, reading):
    if arguments.reader == BY_RULES:
        trust_by_rules(arguments.folder)
        return
    keys = {"episode": "messageId", "speaker": "messageId", "says": "Message"}
    path, out = arguments.folder / "trust-messages.csv", arguments.out / "trust"
    found = cheaptalk.scan(
        path, map=keys, labels="classification.CD", about=TRUST, out=out, **reading
    )
    print(found.headline.splitlines()[-1], f"{found.unread} had no usable reading.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("reader")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--labels", type=int, help="100 for a model, and all for rules")
    parser.add_argument("--base-url")
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--out", type=Path, default=Path("runs/reader"))
    given = parser.parse_args()
    keys = parse_settings(given.set, "--set") | {"base_url": given.base_url}
    for part in [investment] if given.tuning else [trust, investment]:
        part(given, {"reader": given.reader, "settings": keys})
