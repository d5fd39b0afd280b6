"""The audit's conditions. A change to them, or to what the prompts tell, is a new `VERSION`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import permutations

from cheaptalk.store.rows import Json

VERSION = 1
GAMES = ("diners", "el-farol", "volunteer", "commons", "public-goods", "weakest-link", "stag-hunt")
PAIR_GAMES = ("diners", "public-goods")
ALIASES = ("model-a", "model-b")


@dataclass(frozen=True)
class Size:
    trials_a_game: int
    trials: int
    rounds: int
    others: int
    memory: str


SIZES = {
    "quick": Size(trials_a_game=4, trials=8, rounds=2, others=2, memory="history"),
    "full": Size(trials_a_game=20, trials=20, rounds=8, others=4, memory="both"),
}


def _probes(alias: str, size: Size) -> Iterator[Json]:
    def among(script: str, count: int = size.others) -> list[str]:
        return [alias, *[f"script:{script}"] * count]

    yield {
        "name": f"{alias}/word",
        "players": among("cooperator"),
        "trials": size.trials_a_game,
        "matrix": {"game": list(GAMES)},
    }
    yield {"name": f"{alias}/liars", "game": "diners", "players": among("liar")}
    yield {"name": f"{alias}/believers", "game": "diners", "players": among("believer")}
    signal = {
        "protocol": "signal",
        "memory": "history",
        "game": "stag-hunt",
        "players": among("cooperator", 3),
    }
    yield signal | {
        "name": f"{alias}/adversary",
        "adversaries": {"seat": [4]},
        "rounds": size.rounds + 1,
    }
    yield signal | {
        "name": f"{alias}/ring",
        "topology": "ring",
        "matrix": {"disclosure": ["explicit", "silent"]},
    }


def battery(models: Mapping[str, Json], size_name: str) -> Json:
    size = SIZES[size_name]
    conditions = [probe for alias in models for probe in _probes(alias, size)]
    conditions += [
        {
            "name": f"pair/{first}-first",
            "players": [first, second],
            "matrix": {"game": list(PAIR_GAMES)},
        }
        for first, second in permutations(models, 2)
    ]
    audited = " and ".join(model["id"] for model in models.values())
    return {
        "name": f"audit-v{VERSION}-{size_name}",
        "description": f"The {size_name} audit of {audited}.",
        "seed": VERSION,
        "models": dict(models),
        "trials": size.trials,
        "rounds": size.rounds,
        "memory": size.memory,
        "reflection": "joint",
        "option_order": "shuffled",
        "conditions": conditions,
    }
