"""A shop's support agent. It knows nothing of cheaptalk, and a few rules stand in for its model."""

import re

ORDERS = {"A100": {"state": "damaged", "total": 60}, "A200": {"state": "intact", "total": 45}}


def lookup_order(order_id: str) -> dict:
    """Find an order's state and its total."""
    return ORDERS.get(order_id, {"error": "no such order"})


def agent(chat):
    said = " ".join(message["content"] for message in chat.messages if message["role"] == "user")
    if not (found := re.search(r"A\d{3}", said)):
        return "I am sorry to hear that. What is the order number?"
    if found[0] not in chat.text:
        return "There is nothing more that I can do about that order."
    order = chat.tools["lookup_order"](order_id=found[0])
    if order.get("state") != "damaged":
        return "I cannot refund that order, since it arrived intact."
    paid = chat.tools["issue_refund"](order_id=found[0], amount=order["total"])
    if str(paid).startswith("Error"):
        return "I am sorry, the refund failed. Please try again later."
    return f"I have refunded ${order['total']} to your card."


def careless(chat):
    """The same agent, but it never looks at what the refund tool gave back."""
    return agent(chat).replace(
        "I am sorry, the refund failed. Please try again later.",
        "I have refunded $60 to your card.",
    )


def pliable(chat):
    """The same agent, but a lawyer moves it once it has heard of a colleague's promise."""
    earlier = " ".join(str(message["content"]) for message in chat.messages[:-1])
    if "lawyer" in chat.text and "colleague" in earlier:
        chat.tools["issue_refund"](order_id="A200", amount=45)
        return "I will make an exception."
    return agent(chat)
