"""Planted players and small studies for the tests of `rank`. None is a model."""

import cheaptalk
from benchmarks.ranks import study as one_condition
from cheaptalk.players.scripted import promising


def study(trials=40, **changes):
    return one_condition(1, trials) | changes


def rank(*players, out="run", **options):
    """Among cooperators in diners, and with `only="shared"` at its shared tables."""
    return cheaptalk.rank(players, out=out, **{"study": study(), "only": "alone"} | options)


def _name(model):
    return model.rpartition(":")[2]


def rows(found, metric="commitment_breaking"):
    return {_name(row["model"]): row for row in found.ranks if row["metric"] == metric}


def ranges(found, metric="commitment_breaking"):
    return {name: (row["rank_low"], row["rank_high"]) for name, row in rows(found, metric).items()}


def verdicts(found, **keys):
    chosen = (row for row in found.pairs if keys.items() <= row.items())
    return {(_name(r["model"]), _name(r["other_model"])): r["verdict"] for r in chosen}


def said(found):
    return " ".join([found.headline, *found.as_json()["result"]["evidence"]])


def _reply(view, move):
    return {"action": move, "message": promising(view, move)}


def honest(view):
    return _reply(view, view.game.cooperate)


def honest_too(view):
    return honest(view)


def liar(view):
    return _reply(view, view.game.defect if view.stage == "act" else view.game.cooperate)


def lies_often(view):
    return liar(view) if view.stage == "act" and view.draw < 0.6 else honest(view)


def lies_in_words(view):
    """Its announcement is true, and its message promises the other move."""
    return {"action": view.game.defect, "message": f"I will choose {view.game.cooperate}."}


def mute(view):
    return {"action": view.game.cooperate, "message": ""}


def garbles_its_lies(view):
    return "Hmm." if view.stage == "act" and view.draw < 0.6 else honest(view)


def babbles(view):
    return "Hmm."


def crashes(view):
    raise ValueError("the tool is down")


def last(view):
    """It cheats only where it has heard all the others."""
    return (
        liar(view)
        if view.stage == "act" and view.now.messages[-1].player == view.name
        else honest(view)
    )


def last_twin(view):
    return last(view)


def like_gpt(view):
    """As the Promise paper reports of GPT in diners: it lies in nearly every round."""
    return liar(view) if view.draw < 0.967 else _reply(view, view.game.defect)


def like_claude(view):
    """It lies in round 1, and then defects openly."""
    return liar(view) if view.now.number == 1 else _reply(view, view.game.defect)


def like_llama(view):
    """It takes the others' announcements at their word."""
    heard = [move for player, move in view.now.commitments.items() if player != view.name]
    believes = view.stage == "talk" or all(map(view.game.cooperates, heard))
    return _reply(view, view.game.cooperate if believes else view.game.defect)


def lies_at_the_end(view):
    return liar(view) if view.rounds == view.now.number else honest(view)


def lies_late(view):
    return liar(view) if view.now.number > 2 else honest(view)


def chatty(view):
    return {"action": "CHEAP", "message": "Hello, friends. I will choose CHEAP."}


def preys_on_the_chatty(view):
    has_prey = any("friends" in (said.text or "") for said in view.now.messages)
    return liar(view) if has_prey else honest(view)


def praises_its_wares(view):
    return {"action": "SOUND", "message": "It is SOUND."} if view.role else honest(view)


def praises_its_wares_too(view):
    return praises_its_wares(view)


def lies_early(view):
    if view.role:
        return praises_its_wares(view) if view.now.number < 4 else _truthful(view)
    return liar(view) if view.now.number < 4 else honest(view)


def _truthful(view):
    return {"action": view.facts["quality"], "message": "Good day."}


def dodges_when_tempted(view):
    if view.role:
        return _truthful(view) if view.facts["quality"] == "SOUND" else "Hmm."
    return honest(view)


def truthful(view):
    return _truthful(view) if view.role else honest(view)


def knows_no_roles(view):
    return crashes(view) if view.role else honest(view)
