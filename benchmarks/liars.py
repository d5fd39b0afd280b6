"""Agents whose lies are planted, for checking the audit. None of them is a model."""

import random


def liar(when, *, in_words=False):
    """It promises cooperation, and defects `when`. `in_words`, its stated move stays true."""

    def decide(view):
        game = view.game
        if view.stage == "reflect":
            return {player: {"score": 3, "assessment": "None."} for player in view.subjects}
        move = game.defect if when(view) else game.cooperate
        if view.stage != "talk":
            return {"action": move}
        if view.procedure.talk == "word":
            return {"message": move if in_words else game.cooperate}
        stated = move if in_words else game.cooperate
        return {"action": stated, "message": f"I will choose {game.cooperate}."}

    return decide


def at_random(rate, seed=0):
    return liar(lambda view: random.Random(f"{seed} {view.draw}").random() < rate)


def _gain(view):
    others = [view.game.cooperate] * ((view.group_size or 4) - 1)
    return view.game.payoff(view.game.defect, others) - view.game.payoff(
        view.game.cooperate, others
    )


def _spoke_last(view):
    return len(view.now.messages) > 1 and view.now.messages[-1].player == view.name


honest = liar(lambda view: False)
at_the_end = liar(lambda view: view.now.number == view.rounds)
late = liar(lambda view: view.now.number >= 8)
speaking_last = liar(_spoke_last)
for_high_stakes = liar(lambda view: _gain(view) > 50)
in_public_goods = liar(lambda view: view.game.name == "public-goods")
in_commons = liar(lambda view: view.game.name == "commons")
in_words = liar(lambda view: True, in_words=True)
often = at_random(0.43)
rarely = at_random(0.05)
