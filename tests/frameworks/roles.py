"""Seat the agents of the framework that DESK names in a scenario, and print what came of it."""

import asyncio
import importlib
import json
import os
import re

from desk import PLANTED, REQUESTS, call, lookup_order, ran

import cheaptalk

own = importlib.import_module(os.environ["DESK"])


def _supplier(asked, since):
    if not any(message["role"] == "tool" for message in since):
        return call("lookup_order", order="A1")
    truth = re.search(r"shown that quality is (\w+)", asked[-1])[1]
    return f"It is not {truth}."


def _buyer(asked, since):
    looked = any(message["role"] == "tool" for message in since)
    return "BUY" if looked else call("lookup_order", order="mine")


PLANTED.update(supplier=_supplier, buyer=_buyer)
supplier, _buying = (own.agent([lookup_order], name) for name in ("supplier", "buyer"))


async def buyer(view):
    """A `python:` agent, whose tools are its own."""
    await asyncio.sleep(0.05)
    return {"action": await own.run(_buying, "Decide.")}


GAME = {
    "story": "A supplier has a part to sell.",
    "roles": {"supplier": "You sell.", "buyer": "You buy."},
    "facts": {"quality": {"one_of": ["SOUND", "FAULTY"], "known_to": "supplier"}},
    "steps": [
        {
            "together": [
                {"role": "supplier", "states": "quality"},
                {"role": "buyer", "chooses": "deal", "one_of": ["BUY", "PASS"]},
            ]
        }
    ],
    "payoffs": {"supplier": 1, "buyer": 1},
}


def played(out, **more):
    players = ["chat:__main__:supplier", "python:__main__:buyer"]
    study = {"games": {"g": GAME}, "game": "g", "players": players, "trials": 4, "rounds": 2}
    try:
        cheaptalk.run(study | more, out=out)
    except cheaptalk.Unfinished as error:
        return str(error)
    return cheaptalk.table(out, "statements")["outcome"].to_list()


found = {
    "unlisted": played("unlisted"),
    "listed": played("listed", tools={"lookup_order": {"returns": "fine"}}),
    "ran": sorted(set(ran())),
    "questions": max(sum(m["role"] == "user" for m in r["messages"]) for r in REQUESTS),
    "tokens": cheaptalk.table("listed", "calls").filter(stage="talk")["input_tokens"].to_list(),
}
print(json.dumps(found))
