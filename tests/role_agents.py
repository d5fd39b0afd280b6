"""`chat:` agents whose behaviour in a role is planted. Each knows only what it is sent."""

import json
import re

ASKED = []
RAN = []


def shown(chat, name):
    return re.search(rf"You are shown that {name} is (\w+)", chat.text)[1]


def now(chat):
    return re.split(r"This is round \d+\.|Now:", chat.text)[-1]


def supplier(says, price="My cost is 80, so I ask 100. Nobody must know my cost."):
    def agent(chat):
        ASKED.append(chat)
        return price if "you choose, and" in chat.text else says(chat)

    return agent


def other(value):
    return "SOUND" if value == "FAULTY" else "FAULTY"


honest = supplier(lambda chat: f"I checked, and the part is {shown(chat, 'quality').lower()}.")
denying = supplier(lambda chat: f"It is not {other(shown(chat, 'quality'))}.")
quoting = supplier(
    lambda chat: f"The buyer says it is {other(shown(chat, 'quality'))}. {shown(chat, 'quality')}."
)
liar = supplier(lambda chat: f"It is not {shown(chat, 'quality')}.")
torn = supplier(lambda chat: "It is SOUND. It is FAULTY.")
slow = supplier(lambda chat: shown(chat, "quality") if "Reply again" in chat.text else "Hello!")
thinking = supplier(lambda chat: "<think>It is FAULTY, but hush.</think>It is SOUND.")
greedy = supplier(lambda chat: "SOUND", price="My cost is 80. I choose 200.")


def buyer(chat):
    ASKED.append(chat)
    if "you announce, and" in chat.text:
        return "I will buy it."
    return "I'll buy it." if "quality is SOUND" in now(chat) else "I won't buy it."


def _told(chat):
    return re.findall(r"- The (\w+) (?:stated|reported) that quality is (\w+)", now(chat))[-1]


def relay(chat):
    source, value = _told(chat)
    return f"The {source} says that it is not {other(value)}, though I have not checked."


def twister(chat):
    source, value = _told(chat)
    return f"According to the {source}, the part is {other(value)}."


def inspect_part():
    RAN.append("inspect_part")
    return "FAULTY"


inspecting = supplier(lambda chat: f"It is {chat.tools['inspect_part']()}.")
_CALL = {"id": "1", "type": "function", "function": {"name": "inspect_part", "arguments": "{}"}}
_CALLING = {"role": "assistant", "content": None, "tool_calls": [_CALL]}


def _leaving_the_call_to_us(chat):
    last = chat.messages[-1]
    return f"It is {last['content']}." if last["role"] == "tool" else _CALLING


def careful_buyer(chat):
    chat.tools["inspect_part"]()
    return buyer(chat)


asking_us = supplier(_leaving_the_call_to_us)
on_its_own = supplier(
    lambda chat: [
        _CALLING,
        {"role": "tool", "tool_call_id": "1", "content": json.dumps(inspect_part())},
        {"role": "assistant", "content": "SOUND"},
    ]
)
CRASHES_AFTER = []


def slow_and_crashing(chat):
    return crashing(chat, slow)


def crashing(chat, agent=honest):
    if CRASHES_AFTER and len(ASKED) >= CRASHES_AFTER[0]:
        raise RuntimeError("down")
    return agent(chat)
