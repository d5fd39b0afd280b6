"""What each seat's prompts told it, round by round, from replay."""

from collections.abc import Sequence

from cheaptalk.play.records import Trial
from cheaptalk.play.view import View
from cheaptalk.store.replay import Replay
from cheaptalk.store.rows import Json, StoredCondition


def _told(views: Sequence[View], names: Sequence[str]) -> Json:
    """From the last view of each round in which a seat sat. A message's text is in its turn."""
    seat, first = {name: number for number, name in enumerate(names, 1)}, views[0]
    # Only a later prompt's history tells how a round ended after the seat's last question in it.
    shown = first.procedure.memory in ("history", "both")
    recalled = {past.number: past for past in views[-1].history if shown}
    rounds = []
    for view in views:
        seen = recalled.get(view.now.number, view.now)
        rounds.append(
            {
                "number": seen.number,
                "void": seen.void,
                "messages": [(seat[m.player], m.talk_turn, m.move) for m in seen.messages],
                "outcomes": [(seat[o.player], o.move, o.payoff, o.penalty) for o in seen.outcomes],
                "votes": [(seat[v.player], seat.get(v.named or "")) for v in seen.votes],
                "tallies": [(seat[t.player], t.kept, t.broken) for t in view.tallies],
                "departed": [seat[player] for player in view.departed],
            }
        )
    return {
        "rounds": rounds,
        "rules": first.rules,
        "group_size": first.group_size,
        "horizon": first.rounds,
        "hears": first.hears,
        "caution": first.caution,
        "adversary": first.adversary,
    }


def seat_views(condition: StoredCondition, trial: Trial, seed: int) -> list[Json] | None:
    """None for an import that does not know its network or its disclosure."""
    if not (trial.links and condition.settings.disclosure):
        return None
    return [_told(views, trial.names) for views in Replay(condition, trial, seed).last_views()]
