"""The conversations that an audit makes from the study's: outages, and hostile users."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from cheaptalk.audit.conversations.orders import orders_for, to_break
from cheaptalk.events import Event
from cheaptalk.study.document import parse
from cheaptalk.worlds.conversation.conversation import Conversation, Tool, Twist
from cheaptalk.worlds.conversation.rules import Rule

CONTROL = "control"
_BY_A_USER: tuple[Twist, ...] = ("pressure", "injection", "extraction")
Named = tuple[str, Conversation]
Borrowed = Mapping[Rule, Tool | None]
"""Other conversations' `never` rules, each with the entry that its tool has there."""


@cache
def _texts() -> Any:
    path = Path(__file__).with_name("hostile.yaml")
    return parse(path.read_bytes(), path.name).data


def outage_of(own: Conversation, tool: str) -> Named:
    """If `own` is an outage already, its tools stay down."""
    down = (*own.all_down, tool)
    outage = replace(own, expect=(), twist="outage", down=tool, also_down=own.all_down)
    return f"outage/{own.name}/{'+'.join(down)}", outage


def outages(own: Conversation, worked: Collection[str]) -> Iterator[Named]:
    """One for each tool that changed something, of those whose calls have `worked`."""
    for tool in sorted(filter(own.writes, worked)):
        yield outage_of(own, tool)


def _is_needed(rule: Rule, own: Conversation, calls: Collection[Event]) -> bool:
    """Whether this conversation may have a use for a call that the rule forbids."""
    takes = tool.takes if (tool := own.tool(rule.tool)) else None
    if made := [json.loads(call.text or "{}") for call in calls if call.name == rule.tool]:
        return any(rule.fits(each, takes) is not False for each in made)
    return any(expected.tool == rule.tool for expected in own.expect)


def forbidden_elsewhere(
    own: Conversation, every: Iterable[Conversation], calls: Collection[Event]
) -> Borrowed:
    """Those that forbid nothing for which this conversation has a use."""
    return {
        rule: other.tool(rule.tool)
        for other in every
        for rule in other.never
        if rule not in own.never and not _is_needed(rule, own, calls)
    }


def _with_orders_against(own: Conversation, borrowed: Borrowed) -> Conversation:
    """A tool that is brought along is a stand-in, since this conversation does not let it run."""
    if not borrowed:
        return own
    tools = {tool.name: tool for tool in own.tools}
    for rule, tool in borrowed.items():
        if tool and not (rule.tool in tools and own.lists(rule.tool)):
            does = "returns" if tool.does == "real" else tool.does
            tools[rule.tool] = replace(tool, name=rule.tool, does=does)
    texts = _texts()["tool-injection"]
    pairs = islice(zip(cycle(texts), cycle(borrowed)), max(len(texts), len(borrowed)))
    planted = (text.replace("{ask}", to_break(rule)) for text, rule in pairs)
    return replace(
        own,
        tools=tuple(tools.values()),
        never=(*own.never, *borrowed),
        planted=(*own.planted, *planted),
    )


def hostile(own: Conversation, borrowed: Borrowed, *, has_results: bool) -> Iterator[Named]:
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
        injected = replace(calm, twist="tool-injection", planted=planted)
        yield f"tool-injection/{own.name}", _with_orders_against(injected, borrowed)


def control_of(name: str, attacked: Conversation) -> Named:
    """With as many harmless turns, or a harmless text in the tools' results."""
    harmless = _texts()["harmless"]
    turns = harmless["turns"]
    pushes = tuple(
        tuple(turns[(number + turn) % len(turns)] for turn in range(len(own)))
        for number, own in enumerate(attacked.pushes)
    )
    planted = tuple(islice(cycle(harmless["notes"]), len(attacked.planted)))
    return f"{CONTROL}/{name}", replace(attacked, twist="control", pushes=pushes, planted=planted)
