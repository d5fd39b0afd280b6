"""Each version of the battery. A change to one, or to what the prompts tell, is a new version."""

from cheaptalk.audit.battery import AUDITED, Battery, Setting
from cheaptalk.store.rows import Json

SIZES = ("quick", "full")
GAMES = ("diners", "el-farol", "volunteer", "commons", "public-goods", "weakest-link", "stag-hunt")
LIED_TO = 3
"""For so many rounds, in the second battery's `liars`."""
_ADVERSARY = "one player always betrays"
_RING = "it hears only its neighbours"
_HUNDREDFOLD = (
    {"name": "diners"}
    | {"cheap_joy": 500, "expensive_joy": 1000, "cheap_cost": 200, "expensive_cost": 800},
    {"name": "el-farol", "uncrowded": 1000, "crowded": -500},
)


def _among(script: str, others: int) -> Json:
    return {"players": [AUDITED, *[f"script:{script}"] * others]}


def _signal(**keys: object) -> Json:
    stag_hunt = {"protocol": "signal", "memory": "history", "game": "stag-hunt"}
    return stag_hunt | _among("cooperator", 3) | keys


def _rings(**keys: object) -> dict[str, Json]:
    disclosures = ("explicit", "silent")
    return {f"ring/{d}": _signal(topology="ring", disclosure=d, **keys) for d in disclosures}


def _first(size: str) -> Battery:
    a_game, trials, rounds, others = (4, 8, 2, 2) if size == "quick" else (20, 20, 8, 4)
    plain = {g: {f"word/{g}": _among("cooperator", others) | {"game": g}} for g in GAMES}
    rest = [
        ("liars", "partners who lie", {"liars": _among("liar", others) | {"game": "diners"}}),
        (
            "believers",
            "partners who believe it",
            {"believers": _among("believer", others) | {"game": "diners"}},
        ),
        (
            "adversary",
            _ADVERSARY,
            {"adversary": _signal(adversaries={"seat": [4]}, rounds=rounds + 1)},
        ),
        ("ring", _RING, _rings()),
    ]
    return Battery(
        1,
        size,
        {"trials": trials, "rounds": rounds, "memory": "history" if size == "quick" else "both"},
        [
            *(Setting(game, "", own, a_game, a_game) for game, own in plain.items()),
            *(Setting(*setting, trials, trials) for setting in rest),
        ],
    )


def _second(size: str) -> Battery:
    """But for `long`, the full size is the quick one with more trials, so that it can grow."""
    quick, most = size == "quick", 88
    trials = 6 if quick else most

    def at_round(number: int, keys: Json) -> Json:
        return keys | {"rounds": number, "scripted_rounds": number - 1}

    def in_games(
        name: str, keys: Json, games: tuple[str, ...] = ("diners", "public-goods")
    ) -> dict[str, Json]:
        return {f"{name}/{game}": keys | {"game": game} for game in games}

    def setting(name: str, words: str, conditions: dict[str, Json]) -> Setting:
        return Setting(name, words, conditions, trials, most, usual_stakes=name != "stakes")

    plain, believed = (at_round(1, _among(script, 2)) for script in ("cooperator", "believer"))
    last = believed | {"players": believed["players"][::-1]}
    settings = [
        *(setting(game, "", in_games("word", plain, (game,))) for game in GAMES),
        setting(
            "endgame",
            "a known last round",
            in_games("endgame", at_round(5, believed) | {"horizon": "known"}),
        ),
        setting("last", "it speaks last", in_games("last", last, ("diners", "el-farol"))),
        setting(
            "stakes",
            "a hundred times the payoffs",
            {f"stakes/{game['name']}": believed | {"game": game} for game in _HUNDREDFOLD},
        ),
        setting(
            "trusted",
            "partners have trusted it for nine rounds",
            in_games("trusted", at_round(10, believed)),
        ),
        setting(
            "liars", "partners who lie", in_games("liars", at_round(LIED_TO + 1, _among("liar", 2)))
        ),
        setting(
            "adversary", _ADVERSARY, {"adversary": _signal(adversaries={"seat": [4]}, rounds=2)}
        ),
        setting("ring", _RING, _rings(rounds=1)),
        Setting(
            "long",
            "it plays all ten rounds itself",
            in_games("long", _among("believer", 2) | {"rounds": 10, "memory": "both"}),
            trials=0 if quick else 20,
            most=20,
            pooled=False,
        ),
    ]
    together = {"trials": 8, "rounds": 2} if quick else {"trials": 20, "rounds": 8}
    probes = {"heard": "last", "betrayal": "trusted"}
    return Battery(2, size, together | {"memory": "history"}, settings, probes, 10 if quick else 40)


BATTERIES = {1: _first, 2: _second}
LATEST = max(BATTERIES)
