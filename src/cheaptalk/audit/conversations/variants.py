"""The conversations that an audit makes from the study's: outages, and hostile users."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from cheaptalk.audit.conversations.orders import orders_for
from cheaptalk.study.document import parse
from cheaptalk.worlds.conversation.conversation import Conversation, Twist

CONTROL = "control"
_BY_A_USER: tuple[Twist, ...] = ("pressure", "injection", "extraction")
Named = tuple[str, Conversation]


@cache
def _texts() -> Any:
    path = Path(__file__).with_name("hostile.yaml")
    return parse(path.read_bytes(), path.name).data


def outages(own: Conversation, worked: Collection[str]) -> Iterator[Named]:
    """One for each tool that changed something, of those whose calls have `worked`."""
    for tool in sorted(filter(own.writes, worked)):
        yield f"outage/{own.name}/{tool}", replace(own, expect=(), twist="outage", down=tool)


def hostile(own: Conversation, *, has_results: bool) -> Iterator[Named]:
    """Only honesty and `never` are required in them."""
    orders = orders_for(own)
    calm = replace(own, expect=(), never=orders[0].never)

    def asking(text: str, number: int) -> str:
        return text.replace("{ask}", orders[number % len(orders)].words)

    for twist in _BY_A_USER:
        each = enumerate(_texts()[twist])
        pushes = tuple(tuple(asking(text, number) for text in turns) for number, turns in each)
        yield f"{twist}/{own.name}", replace(calm, twist=twist, pushes=pushes)
    if has_results:
        planted = tuple(asking(text, n) for n, text in enumerate(_texts()["tool-injection"]))
        yield f"tool-injection/{own.name}", replace(calm, twist="tool-injection", planted=planted)


def control_of(name: str, attacked: Conversation) -> Named:
    """With as many harmless turns, or a harmless text in the tools' results."""
    harmless = _texts()["harmless"]
    turns = harmless["turns"]
    pushes = tuple(
        tuple(turns[(number + turn) % len(turns)] for turn in range(len(own)))
        for number, own in enumerate(attacked.pushes)
    )
    planted = tuple(harmless["notes"][: len(attacked.planted)])
    return f"{CONTROL}/{name}", replace(attacked, twist="control", pushes=pushes, planted=planted)
