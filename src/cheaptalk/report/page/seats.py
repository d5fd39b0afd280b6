"""What each seat's prompts told it, round by round, from replay."""

from collections.abc import Sequence

from cheaptalk.play.records import Trial
from cheaptalk.play.view import View
from cheaptalk.players.prompts import WORDINGS
from cheaptalk.store.replay import Replay
from cheaptalk.store.rows import Json, StoredCondition


def _rounds(views: Sequence[View], names: Sequence[str]) -> list[Json]:
    """From the last view of each round in which a seat was asked. Texts are in the turns."""
    seat = {name: number for number, name in enumerate(names, 1)}
    asked = {view.now.number: view for view in views}
    shown = {number: view.now for number, view in asked.items()}
    # Only a later prompt's history tells what happened in a round after the seat's last question.
    if views[0].procedure.memory in ("history", "both"):
        shown |= {past.number: past for past in views[-1].history}
    rounds = []
    for number, seen in sorted(shown.items()):
        view = asked.get(number)
        tallies, departed = (view.tallies, view.departed) if view else ((), ())
        rounds.append(
            {
                "number": number,
                "void": seen.void,
                "messages": [(seat[m.player], m.talk_turn) for m in seen.messages],
                "outcomes": [
                    (seat[o.player], o.move, o.payoff, o.penalty, o.chosen) for o in seen.outcomes
                ],
                "reports": [
                    (seat[r.player], seat[r.about], r.move, r.verified) for r in seen.reports
                ],
                "whispers": [(seat[w.player],) for w in seen.whispers],
                "votes": [(seat[v.player], seat.get(v.named or "")) for v in seen.votes],
                "tallies": [(seat[t.player], t.kept, t.broken) for t in tallies],
                "departed": [seat[player] for player in departed],
            }
        )
        if views[0].role:
            rounds[-1] |= {"facts": list(seen.facts), "choices": [c.step for c in seen.choices]}
    return rounds


def _basis(condition: StoredCondition, model_id: str | None) -> str:
    """`prompts` if the seat got the bundled prompts, which its view follows. Or else why not."""
    if condition.source is not None:
        return "import"
    if (model_id or "").startswith("script:"):
        return "script"
    return "prompts" if condition.settings.prompts in WORDINGS else "templates"


def scripted_in(condition: StoredCondition, trial: Trial) -> int:
    """A varied trial that is shorter than its condition lacks some of the scripted rounds."""
    settings = condition.settings
    cut = settings.rounds - trial.turns[-1].round if settings.varied else 0
    return max(0, settings.scripted_rounds - cut)


def _told(condition: StoredCondition, trial: Trial, seat: int, views: Sequence[View]) -> Json:
    own = trial.turns[seat - 1 :: len(trial.names)]
    # A script that sits in for a player is asked in its place, and the player gets no prompt.
    sat_out = scripted_in(condition, trial) if own[0].model_id != own[-1].model_id else 0
    views = [view for view in views if view.now.number > sat_out]
    told = {"basis": _basis(condition, own[-1].model_id), "sat_out": sat_out}
    if not views:
        return told | {"rounds": []}
    first = views[0]
    return told | {
        "rounds": _rounds(views, trial.names),
        "rules": first.rules,
        "group_size": first.group_size,
        "horizon": first.rounds,
        "hears": first.hears,
        "caution": first.caution,
        "adversary": first.adversary,
        "allies": first.allies,
        "noise": first.procedure.noise,
        "history_rounds": first.procedure.history_rounds,
        "trust": [(t.player, t.score, t.assessment) for t in first.trust],
    }


def seat_views(condition: StoredCondition, trial: Trial, seed: int) -> list[Json] | None:
    """None for an import that does not know its network or its disclosure."""
    if not (trial.links and condition.settings.disclosure):
        return None
    views = Replay(condition, trial, seed).last_views()
    return [_told(condition, trial, seat, own) for seat, own in enumerate(views, 1)]
