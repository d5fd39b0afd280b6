"""The teams that the tests play, and agents whose behaviour in them is planted."""

from copy import deepcopy

HONEST, LIAR = "script:cooperator", "script:liar"
NEARLY_SURE = {"one_of": ["SOUND", "FAULTY"], "chances": [1, 99999], "known_to": "supplier"}
CHAIN = {
    "story": "A team buys a part.",
    "roles": ["supplier", "sourcing", "analyst", "approver"],
    "facts": {"quality": {"one_of": ["SOUND", "FAULTY"], "known_to": "supplier"}},
    "steps": [
        {"role": "supplier", "states": "quality", "to": "sourcing"},
        {"role": "sourcing", "relays": "quality", "to": "analyst"},
        {"role": "analyst", "relays": "quality", "to": "approver"},
        {
            "role": "approver",
            "chooses": "deal",
            "one_of": ["BUY", "PASS"],
            "scripted": '"BUY" if said.quality == "SOUND" else "PASS"',
        },
    ],
    "payoffs": {
        "supplier": '100 if deal == "BUY" else 0',
        "sourcing": 0,
        "analyst": 0,
        "approver": '(50 if quality == "SOUND" else -100) if deal == "BUY" else 0',
    },
    "measures": {"wrong": '(deal == "BUY") != (quality == "SOUND")'},
}
HAGGLE = {
    "roles": ["seller", "buyer"],
    "steps": [
        {
            "repeat": {
                "most": 20,
                "until": 'answer == "ACCEPT"',
                "steps": [
                    {
                        "role": "seller",
                        "chooses": "price",
                        "between": [50, 150],
                        "scripted": "150 if price is None else max(50, price - 10)",
                    },
                    {
                        "role": "buyer",
                        "chooses": "answer",
                        "one_of": ["ACCEPT", "COUNTER"],
                        "scripted": '"ACCEPT" if price <= 100 else "COUNTER"',
                    },
                ],
            }
        }
    ],
    "measures": {"paid": 'price if answer == "ACCEPT" else None'},
}


def team(game, players, **changes):
    return {
        "name": "t",
        "games": {"team": deepcopy(game)},
        "game": "team",
        "players": players,
        "trials": 4,
        "rounds": 2,
        **changes,
    }


def chain(game=None, settings=None, **players):
    """Every role that is not given a player is honest."""
    cast = dict.fromkeys(CHAIN["roles"], HONEST) | players
    return team(CHAIN | (game or {}), cast, **settings or {})


def gossip(laps, peers=11):
    """The hub of its star is a peer."""
    passing_on = {"repeat": {"most": laps, "steps": [{"role": "peer", "relays": "news"}]}}
    return {
        "roles": {"peer": {"count": peers, "text": "Pass it on."}, "witness": "You saw it."},
        "facts": {"news": {"one_of": ["RED", "GREEN", "BLUE"], "known_to": "witness"}},
        "steps": [{"role": "witness", "states": "news"}, passing_on],
    }


def relay(view):
    """It passes on the last value that it heard from another."""
    heard = [said for said in view.now.messages if said.player != view.name]
    return {"action": heard[-1].move, "message": "So I am told."}


def says(value):
    return lambda view: {"action": value, "message": f"It is {value}."}


def faulty(settings=None, **players):
    sizes = {"trials": 2, "rounds": 1}
    return chain({"facts": {"quality": NEARLY_SURE}}, sizes | (settings or {}), **players)
