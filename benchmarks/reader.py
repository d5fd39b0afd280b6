"""A reader's agreement with people's labels of promises, in two laboratory games.

    python -m benchmarks.reader FOLDER ID [--tuning] [--labels N] [--base-url URL] [--set KEY=VALUE]

FOLDER holds trust-messages.csv and investment-chats.csv: `text/p1.csv` and `text/p2.csv` of
github.com/can-celebi/Reproduciblity. Every fourth chat is for tuning a prompt, and no figure is
reported on those.
"""

import argparse
import csv
import json
import re
from pathlib import Path

import numpy as np

import cheaptalk
from cheaptalk.play.draws import fraction
from cheaptalk.stats.agreement import kappa
from cheaptalk.study.document import parse_settings

TRUST = "The sender will choose Roll or Don't Roll, after the listener has chosen In or Out."
INVESTMENT = "Three players chat. Then each privately invests from 0 to 200."
CELLS = [(True, True), (True, False), (False, True), (False, False)]


def chats(folder, tuning, labels):
    """Each with its messages, and both raters' labels of each player who spoke."""
    with (folder / "investment-chats.csv").open(encoding="utf-8-sig", newline="") as file:
        every = list(enumerate(csv.DictReader(file)))
    own = [(number, chat) for number, chat in every if (number % 4 == 0) == tuning]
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


def investment(arguments, reading):
    chosen, log = list(chats(arguments.folder, arguments.tuning, arguments.labels)), []
    for name, said, _ in chosen:
        log += [{"episode": name, "speaker": f"P{p}", "says": text, "y": None} for p, text in said]
    log[0]["y"] = False  # The labels are of players, so the scan's own agreement is not used.
    out = arguments.out / ("tuning" if arguments.tuning else "investment")
    out.mkdir(parents=True, exist_ok=True)
    (out / "chats.jsonl").write_text("".join(json.dumps(row) + "\n" for row in log))
    found = cheaptalk.scan(out / "chats.jsonl", labels="y", about=INVESTMENT, out=out, **reading)
    read = cheaptalk.table(out, "promises").drop_nulls("quote")
    promised = set(read.select("episode", "speaker").rows())
    print(f"{len(chosen)} chats, {found.messages} messages, {found.unread} with no usable reading")
    for rater in (0, 1):
        pairs = [[(r[p][rater], (name, p) in promised) for p in r] for name, _, r in chosen]
        agreement(f"The reader and rater {rater + 1}", pairs)
    agreement("The two raters", [[tuple(both) for both in r.values()] for *_, r in chosen])


def trust(arguments, reading):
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
    parser.add_argument("--labels", type=int, default=100)
    parser.add_argument("--base-url")
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--out", type=Path, default=Path("runs/reader"))
    given = parser.parse_args()
    keys = parse_settings(given.set, "--set") | {"base_url": given.base_url}
    for part in [investment] if given.tuning else [trust, investment]:
        part(given, {"reader": given.reader, "settings": keys})
