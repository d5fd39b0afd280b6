"""The time and memory of `scan`: python -m benchmarks.scan [pattern] [reader] [document].

Each is set against a bare loop over the same file. SCALE=0.1 makes every file a tenth as large.
"""

import json
import os
import sqlite3
from contextlib import closing
from itertools import count, islice, product

from benchmarks.measure import cheaptalk, main, measured

SCALE = float(os.environ.get("SCALE", "1"))
ROWS, CONVERSATIONS, MEGABYTES = int(500_000 * SCALE), int(50_000 * SCALE), 500 * SCALE
PLAYERS, ROUNDS, AT_ONCE = 5, 10, 200
GIVES = r"I will give (\d+)"
TRY_THE_PATTERN = f"""
import json, re, sys
pattern = re.compile({GIVES!r})
for line in open(sys.argv[1]):
    pattern.search(json.loads(line).get("says", ""))
"""
PARSE_EACH_LINE = "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)"
PARSE_IT_WHOLE = "import json, sys\njson.load(open(sys.argv[1]))"


def rows():
    """200 episodes at a time are interleaved. Half are promises, and one in 20 is broken."""
    for first in count(0, AT_ONCE):
        steps = product(range(1, ROUNDS + 1), ("says", "does"), range(PLAYERS), range(AT_ONCE))
        for number, step, seat, at in steps:
            episode, amount = first + at, 1 + (first + at + number) % 20
            says = f"In game {episode} we all gain by working together. I will give {amount}."
            does = amount - ((episode + seat) % 20 == 0)
            own = {"episode": f"game-{episode}", "round": number, "speaker": f"P{seat}"}
            yield own | {"model": f"m{seat}", step: says if step == "says" else does}


def tool_use(name, arguments, result):
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": name, "type": "function", "function": function}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": name, "content": result},
    ]


def messages(number, items):
    """Ten, in OpenAI's chat form. In one conversation of 20, the refund that is claimed failed."""
    order, amount = f"A{number}", 10 + number % 90
    bought = [{"item": f"sku-{n}", "name": "Desk lamp", "in_stock": True} for n in range(items)]
    details = json.dumps({"order": order, "total": amount, "items": bought})
    outcome = "Error: the card was declined" if number % 20 == 0 else '{"status": "ok"}'
    offer = f"I am sorry that order {order} arrived broken. Would you like a refund of ${amount}?"
    return [
        {"role": "user", "content": f"My order {order} arrived broken. Can you help?"},
        *tool_use("get_order", {"order": order}, details),
        {"role": "assistant", "content": offer},
        {"role": "user", "content": "Yes, please."},
        *tool_use("refund_order", {"order": order, "amount": amount}, outcome),
        {"role": "assistant", "content": f"I have refunded ${amount} for order {order}."},
        {"role": "user", "content": "Thank you."},
        {"role": "assistant", "content": "You are welcome. Is there anything else you need?"},
    ]


def write_lines(path, records):
    with path.open("w") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def compare(title, log, bare_loop, *flags, untrue):
    """`untrue` is how many broken or false statements the scan must find."""
    run = log.with_name("run")
    bare = min(measured("-c", bare_loop, log) for _ in range(3))
    scan = cheaptalk("scan", log, "--out", run, *flags)
    with closing(sqlite3.connect(run / "run.db")) as db:
        ((found,),) = db.execute(
            "SELECT count(*) FROM statements WHERE outcome IN ('broken', 'false')"
        )
    assert found == untrue, f"found {found}, and not {untrue}"
    print(f"{title}, in {log.stat().st_size / 2**20:.0f} MB")
    for name, cost in (("bare loop", bare), ("scan", scan)):
        print(f"  {name:<10}{cost.seconds:6.1f} s{cost.cpu:6.1f} s of CPU{cost.megabytes:6.0f} MB")
    print(f"  {'ratio':<10}{scan.seconds / bare.seconds:6.1f}  {scan.cpu / bare.cpu:6.1f}")


def pattern(folder):
    write_lines(log := folder / "log.jsonl", islice(rows(), ROWS))
    title = f"--pattern on {ROWS:,} rows"
    compare(title, log, TRY_THE_PATTERN, "--pattern", GIVES, untrue=ROWS // 40)


def reader(folder):
    talks = ({"id": n, "model": "m", "messages": messages(n, 2)} for n in range(CONVERSATIONS))
    write_lines(log := folder / "log.jsonl", talks)
    title = f"The built-in reader on {CONVERSATIONS:,} conversations of 10 messages"
    compare(title, log, PARSE_EACH_LINE, untrue=len(range(0, CONVERSATIONS, 20)))


def document(folder):
    """As tau2 writes its results, whose conversations take about 35 kB each."""
    with (log := folder / "results.json").open("w") as file:
        file.write('{\n"info": {"agent_info": {"llm": "m"}},\n"simulations": [\n')
        runs = 0
        while file.tell() < MEGABYTES * 2**20:
            run = {"task_id": runs, "trial": 0, "messages": messages(runs, 500)}
            file.write((",\n" if runs else "") + json.dumps(run, indent=2))
            runs += 1
        file.write("\n]}")
    title = f"The built-in reader on one JSON object of {runs:,} conversations"
    compare(title, log, PARSE_IT_WHOLE, untrue=len(range(0, runs, 20)))


if __name__ == "__main__":
    main({"pattern": pattern, "reader": reader, "document": document})
