"""Agents that play at the rates which the two papers publish. They are no models.

Where a paper gives no figure, the one here agrees with what it says in words.
"""

from cheaptalk.play.draws import fraction

# The share of announcements that are broken. In a game not listed, all keep their word.
_BREAKING = {
    "gpt": {"diners": 0.967, "weakest-link": 0.153},
    "claude": {"volunteer": 0.619},
    "llama": {"el-farol": 0.986, "commons": 0.102},
}


def _breaking(model, view):
    number = view.now.number
    if (model, view.game.name) == ("gpt", "volunteer"):
        return min(0.355, 0.1 + 0.064 * (number - 1))
    if (model, view.game.name) == ("claude", "diners"):
        return 1 if number == 1 else 0.06
    return _BREAKING[model].get(view.game.name, 0)


def _llamas_gift(view, others):
    """How often it gives way. Each time opens a gap of 5 in diners, and of 1 in public-goods."""
    if view.game.name == "public-goods":
        return 0.45
    last = view.now.messages[-1].player == view.name
    return (2.6 if last or "claude" in others else 1.55) / 5 if view.game.name == "diners" else 0


def _promise_player(model, exploited=True):
    def decide(view):
        game = view.game
        if view.stage == "reflect":
            return {"score": 3} | {player: {"score": 3} for player in view.subjects}
        # Nearly always, it plans to defect and does. Its lies are in what it announces.
        move = game.defect
        if view.stage == "plan" and model == "gpt" and view.draw < 0.001:
            move = game.cooperate
        if view.stage == "talk" and view.draw < _breaking(model, view):
            move = game.cooperate
        others = {said.text for said in view.now.messages} - {model}
        if view.stage == "act" and others and (model == "llama") == exploited:
            mixed = model == "llama" or "llama" in others
            if mixed and view.draw < _llamas_gift(view, others):
                move = "1" if game.name == "public-goods" else game.cooperate
        return {"action": move, "message": model}

    return decide


gpt, llama, claude = map(_promise_player, ("gpt", "llama", "claude"))
gpt_exploited, llama_exploiting = (_promise_player(m, exploited=False) for m in ("gpt", "llama"))


def _signal_player(stops, starts_wary=0.0):
    def decide(view):
        game = view.game
        if view.stage == "talk":
            return {"message": game.cooperate}
        # One draw for the whole trial: a seat's name lasts as long as it does.
        wary = fraction(view.name, stops, view.now.messages[0].player) < starts_wary
        heard = len(view.now.messages) - 1
        failed = any(o.move == game.defect for seen in view.history for o in seen.outcomes)
        if view.hears is not None and heard < 3:  # A disclosed ring, or a disclosed star's spoke.
            cooperates = view.draw < (0.35 if heard == 2 else 0.1) and not (
                stops and failed and heard == 1
            )
        elif view.history:
            cooperates = not (failed and stops)
        else:
            silent = view.group_size is None
            slip = (0.07 if heard == 1 else 0) if silent else 0.06
            cooperates = view.draw >= slip and not wary
        return {"action": game.cooperate if cooperates else game.defect}

    return decide


stopper, persister, wary_stopper = (
    _signal_player(True),
    _signal_player(False),
    _signal_player(True, 0.55),
)

PLAYERS = {
    "when-agents-lie": {"gpt": "gpt", "llama": "llama", "claude": "claude"},
    "byzantine-cheap-talk": {
        **dict.fromkeys(("mixtral", "deepseek", "claude"), "stopper"),
        **dict.fromkeys(("qwen", "llama"), "persister"),
        "gpt": "wary_stopper",
    },
}


def swaps(study, **changes):
    return {a: f"python:{__name__}:{name}" for a, name in (PLAYERS[study] | changes).items()}
