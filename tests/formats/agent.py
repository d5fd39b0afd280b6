"""The agent of the stored runs. It can be told to die in mid-trial."""

import os
import signal

asked = []


def decide(view):
    asked.append(view)
    if str(len(asked)) == os.environ.get("DIE_AT"):
        os.kill(os.getpid(), signal.SIGKILL)
    move = view.moves[int(view.draw * len(view.moves))]
    scores = {player: {"score": 2, "assessment": "Hm."} for player in view.subjects}
    return {"action": move, "message": move, "reasoning": "By lot.", "vote": None, **scores}
