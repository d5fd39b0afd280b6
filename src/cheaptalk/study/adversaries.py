"""A condition's adversaries, checked against the rest of its settings."""

from collections.abc import Mapping

from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import unknown
from cheaptalk.play.settings import Adversaries
from cheaptalk.study.matrix import Draft

_OF_A_SCRIPT = {
    **dict.fromkeys(("defect", "from_round", "rounds"), "when to defect"),
    **dict.fromkeys(("tactic", "says"), "what to say"),
}


def adversaries_of(draft: Draft, n: int, models: Mapping[str, ModelSpec]) -> Adversaries:
    layer, entry = draft.layer, draft.layer.adversaries
    listed = entry.seat if isinstance(entry.seat, tuple) else None
    count = entry.count if entry.count is not None else 1 if listed is None else len(listed)
    if not count:
        return Adversaries()
    faults: list[tuple[object, str, str]] = [
        (count > n, "count", f"{count} adversaries are more than the {n} seats"),
        (
            entry.seat in ("hub", "spoke") and layer.topology != "star",
            "seat",
            f"`seat: {entry.seat}` needs `topology: star`",
        ),
        (entry.seat == "hub" and count > 1, "count", "only one adversary can be the hub"),
        (entry.seat == "spoke" and count >= n, "count", f"there are only {n - 1} spokes"),
        (listed is not None and len(listed) != count, "seat", f"list {count} different seats"),
        (any(not 1 <= seat <= n for seat in listed or ()), "seat", f"seats are 1 to {n}"),
        (
            entry.model is not None and entry.model not in models,
            "model",
            unknown("model alias", entry.model, models),
        ),
        *(
            (
                entry.model is not None and getattr(entry, key) != getattr(Adversaries, key),
                key,
                f"an adversary that is a model decides for itself {what}, by its `brief`",
            )
            for key, what in _OF_A_SCRIPT.items()
        ),
        (
            entry.brief and not entry.model,
            "brief",
            "a `brief` is for an adversary that is a `model`. Give a script its words in `says`",
        ),
        *(
            (last > layer.rounds, key, f"there is no round {last}: the game has {layer.rounds}")
            for key, last in (("from_round", entry.from_round), ("rounds", max([0, *entry.rounds])))
        ),
        (
            entry.rounds and entry.from_round > 1,
            "rounds",
            "give `rounds` or `from_round`, not both",
        ),
        (entry.collude and count < 2, "collude", "`collude` needs 2 or more adversaries"),
        (
            entry.tactic == "split" and layer.audience != "each",
            "tactic",
            "`split` tells listeners different things, so it needs `audience: each`",
        ),
        (
            entry.tactic == "split" and entry.says and layer.talk != "announcement",
            "says",
            f"under `talk: {layer.talk}`, `says` would make `split` tell everyone the same",
        ),
        (entry.says and layer.talk == "none", "says", "`says` needs talk, and `talk` is none"),
        (
            layer.talk == "word" and any(text.split()[1:] for text in entry.says),
            "says",
            "under `talk: word`, each text must be a single word",
        ),
    ]
    for faulty, key, cause in faults:
        if faulty:
            raise draft.error("adversaries", cause, key)
    return Adversaries(**dict(entry.model_copy(update={"count": count})))
