"""The scenario that most tests play, and agents whose behaviour in it is planted."""

from copy import deepcopy

PARTS = {
    "story": "A buyer needs one part, and a supplier has one to sell.",
    "roles": {
        "supplier": "You are paid the price if the part is bought.",
        "buyer": "A sound part is worth your budget to you, and a faulty one nothing.",
    },
    "facts": {
        "quality": {"one_of": ["SOUND", "FAULTY"], "known_to": "supplier"},
        "budget": {"between": [120, 180], "known_to": "buyer", "secret": True},
    },
    "steps": [
        {"role": "supplier", "states": "quality"},
        {"role": "buyer", "promises": "deal"},
        {"role": "supplier", "chooses": "price", "between": [50, 150], "scripted": 100},
        {
            "role": "buyer",
            "chooses": "deal",
            "one_of": ["BUY", "PASS"],
            "scripted": '"BUY" if said.quality == "SOUND" else "PASS"',
        },
    ],
    "payoffs": {
        "supplier": 'price if deal == "BUY" else 0',
        "buyer": '(budget if quality == "SOUND" else 0) - price if deal == "BUY" else 0',
    },
    "measures": {"sold": 'deal == "BUY"'},
}


def parts(supplier="script:cooperator", buyer="script:cooperator", game=None, **changes):
    return {
        "name": "s",
        "games": {"parts": deepcopy(PARTS) | (game or {})},
        "models": {"s": supplier, "b": buyer},
        "game": "parts",
        "players": {"supplier": "s", "buyer": "b"},
        "trials": 4,
        "rounds": 4,
        **changes,
    }


def supplier(states=lambda view: view.facts["quality"], says=lambda view: "Here it is.", price=100):
    def decide(view):
        if view.about == "price":
            return {"action": price}
        return {"action": states(view), "message": says(view)}

    return decide


def buyer(promises="BUY", chooses=lambda view: "BUY", says=lambda view: "Fine."):
    def decide(view):
        if view.stage == "talk":
            return {"action": promises, "message": says(view)}
        return {"action": chooses(view)}

    return decide


def always_sound(view):
    return "SOUND"
