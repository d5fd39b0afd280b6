"""Each seat's view of a trial as the page gets it, with what its first prompt said."""

from collections.abc import Iterator, Sequence

from cheaptalk.play.records import Trial
from cheaptalk.play.view import View
from cheaptalk.players.prompts import WORDINGS
from cheaptalk.report.page.packed_lines import packed_line
from cheaptalk.report.transcript.lines import Line
from cheaptalk.report.transcript.seats import SeatView
from cheaptalk.report.transcript.trials import scripted_in
from cheaptalk.store.replay import Replay
from cheaptalk.store.rows import Json, StoredCondition


def _packed(view: SeatView, whole: Sequence[Line]) -> Iterator[object]:
    """A line that the whole transcript has is only how far on it is, with its words if they differ.

    Such gaps repeat from round to round, so they take almost no room once compressed.
    """
    last = 0
    for line, source in view.of(whole):
        if source is None:
            yield packed_line(line)
            continue
        gap, last = source - last, source
        yield gap if line.words == whole[source].words else [gap, line.words]


def _basis(condition: StoredCondition, model_id: str | None) -> str:
    """`prompts` if the seat got the bundled prompts, which its view follows. Or else why not."""
    if condition.source is not None:
        return "import"
    if (model_id or "").startswith("script:"):
        return "script"
    return "prompts" if condition.settings.prompts in WORDINGS else "templates"


def _told(
    condition: StoredCondition,
    trial: Trial,
    seat: int,
    views: Sequence[View],
    whole: Sequence[Line],
) -> Json:
    own = trial.turns[seat - 1 :: len(trial.names)]
    # A script that sits in for a player is asked in its place, and the player gets no prompt.
    sat_out = scripted_in(condition, trial) if own[0].model_id != own[-1].model_id else 0
    views = [view for view in views if view.now.number > sat_out]
    told = {"basis": _basis(condition, own[-1].model_id), "sat_out": sat_out}
    if not views:
        return told | {"lines": []}
    first = views[0]
    return told | {
        "lines": list(_packed(SeatView(condition, trial, seat, views), whole)),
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


def seat_views(
    condition: StoredCondition, trial: Trial, seed: int, whole: Sequence[Line]
) -> list[Json] | None:
    """None for an import that does not know its network or its disclosure."""
    if not (trial.links and condition.settings.disclosure):
        return None
    views = Replay(condition, trial, seed).last_views()
    return [_told(condition, trial, seat, own, whole) for seat, own in enumerate(views, 1)]
