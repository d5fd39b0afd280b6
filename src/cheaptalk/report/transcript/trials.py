"""The transcript of a game's trial, whether the game is symmetric or a scenario."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from cheaptalk.analysis.design.facets import facets
from cheaptalk.analysis.measure.kinds import kinds_of
from cheaptalk.names import listed
from cheaptalk.play.episode import Played, episode_of
from cheaptalk.play.records import Trial, Turn
from cheaptalk.play.scores import COST, GAIN
from cheaptalk.play.view import Report
from cheaptalk.report.transcript import decisions, phrases, teams
from cheaptalk.report.transcript.lines import Actor, Line, Mark, TaggedTurn, Transcript
from cheaptalk.report.transcript.marks import mark_of
from cheaptalk.report.transcript.paths import PathMap, path_map
from cheaptalk.statements.check import check
from cheaptalk.statements.paths import paths
from cheaptalk.statements.rows import StatementRow, statement_rows
from cheaptalk.statements.statement import BROKEN, UNTRUE
from cheaptalk.store.played import read_statements, readings_by_trial
from cheaptalk.store.reader import Reader
from cheaptalk.store.replay import Replay, voted_out
from cheaptalk.store.rows import MessageReading, StoredCondition
from cheaptalk.worlds.scenario.signatures import SIGNED
from cheaptalk.worlds.scenario.steps import DRAW

Placed = tuple[tuple[int, ...], Line]
"""A line, after what it is sorted by within its round."""
_FIRST, _LAST = -2, 1000


def _setting(condition: StoredCondition, trial: Trial) -> dict[str, str]:
    """Of the adversary's texts, it names only those that this trial used."""
    settings, hostile = condition.settings, {turn.seat for turn in trial.turns if turn.adversary}
    said = {entry.message for entry in trial.decisions if entry.seat in hostile}
    used = tuple(text for text in settings.adversaries.says if text in said)
    adversaries = replace(settings.adversaries, says=used)
    return facets(
        replace(condition, settings=settings.model_copy(update={"adversaries": adversaries}))
    )


def _cast(condition: StoredCondition, trial: Trial) -> Iterator[Actor]:
    for turn, name in zip(trial.turns[-len(trial.names) :], trial.names, strict=True):
        is_named = turn.model_id in (None, turn.model)
        about = [turn.model if is_named else f"{turn.model} ({turn.model_id})"]
        if condition.settings.scenario:
            yield Actor(name, turn.model, about[0])
            continue
        about.append(f"named {name}")
        if turn.hub:
            about.append("hub")
        if trial.links:
            about.append(f"hears {', '.join(map(str, trial.links[turn.seat - 1])) or 'no one'}")
        yield Actor(f"seat {turn.seat}", turn.model, ", ".join(about))


def _is_paid(condition: StoredCondition) -> bool:
    plot = condition.settings.scenario
    return plot is None or plot.is_paid


def void_words(condition: StoredCondition) -> str:
    unpaid = ", so nobody was paid" if _is_paid(condition) else ""
    return f"The round was void: an answer was missing{unpaid}."


def _gains(trial: Trial, is_scenario: bool) -> dict[int, str]:
    """What each turn's lies paid, by the event of the last of their kind in that turn."""
    turns = {(turn.round, turn.seat): turn for turn in trial.turns}
    scores = {(score.metric, score.round, score.seat): score.value for score in trial.scores}
    lies: defaultdict[tuple[str, int, int], list[StatementRow]] = defaultdict(list)
    for row in trial.statements:
        if row.outcome in (BROKEN, UNTRUE):
            lies[row.kind, row.round or 0, row.seat or 0].append(row)
    found = {}
    for (kind, round, seat), rows in lies.items():
        turn = turns[round, seat]
        gain, cost = (scores.get((metric, round, seat)) for metric in (GAIN, COST))
        if kind == "fact" and gain is not None and cost is not None:
            truth = "the truth" if len(rows) == 1 else "the truth throughout this round"
            found[rows[-1].event] = phrases.gained(
                f"telling {truth} and being believed", gain, cost
            )
        elif kind == "fact":
            found[rows[-1].event] = "What it gained by this cannot be worked out."
        elif kind == "promise" and turn.own_gain is not None and turn.group_gain is not None:
            counted = [row for row in rows if is_scenario or row.said == turn.announced]
            instead = "keeping its word" + (", and before any penalty" if turn.penalty else "")
            lost = turn.own_gain - turn.group_gain
            found[(counted or rows)[-1].event] = phrases.gained(instead, turn.own_gain, lost)
    return found


def _marks(
    condition: StoredCondition, trial: Trial, played: Played, readings: Sequence[MessageReading]
) -> dict[int, list[Mark]]:
    is_scenario = bool(condition.settings.scenario)
    gains, marks = _gains(trial, is_scenario) if _is_paid(condition) else {}, defaultdict(list)
    facts = {(e.round, e.name): e.value for e in played.events if e.kind == "fact"}
    read = check(played.events, read_statements(condition, played, readings))
    of_the_form = {(row.event, row.about, row.said, row.outcome) for row in trial.statements}
    for row in (*trial.statements, *statement_rows(played.events, read)):
        if row.found_by == "rules" and (row.event, row.about, row.said, row.outcome) in of_the_form:
            continue  # The words say what the form says.
        mark = mark_of(row, played.events, "chose" if is_scenario else "played")
        if row.found_by == "form" and row.kind != "hearsay":
            announced = "value" if is_scenario else "move"
            mark = mark._replace(reason=f"the announced {announced}: {mark.reason}")
        elif is_scenario and row.kind == "hearsay":
            mark = teams.of_a_relay(mark, row, played.events, facts)
        if row.found_by == "form" and row.event in gains:
            mark = mark._replace(notes=(*mark.notes, gains[row.event]))
        marks[row.event].append(mark)
    return marks


def _place_of(condition: StoredCondition, stage: str) -> int:
    """A scenario's steps are all in one place, after its facts."""
    stages = condition.settings.stages
    if condition.settings.scenario:
        return -1 if stage == DRAW else 0
    return stages.index(stage) if stage in stages else len(stages)


def _decided(
    condition: StoredCondition, trial: Trial, played: Played, readings: Sequence[MessageReading]
) -> Iterator[Placed]:
    settings, plot = condition.settings, condition.settings.scenario
    events = {entry: number for number, entry in enumerate(played.entries)}
    marks = _marks(condition, trial, played, readings)
    for entry in dict.fromkeys([*trial.decisions, *played.entries]):
        is_a_copy = entry.stage == SIGNED
        place = (_place_of(condition, entry.stage), entry.step, is_a_copy, entry.seat, entry.target)
        lines = (
            decisions.of_a_role(plot, entry)
            if plot
            else decisions.of_a_seat(settings, trial, entry)
        )
        for line in lines:
            if line.kind != "thought" and (event := events.get(entry)) is not None:
                line = line._replace(event=event, marks=tuple(marks.get(event, ())))
            if plot and line.kind != "thought":
                line = line._replace(aside=teams.aside_of(plot, entry))
            yield place, line


def _paths(condition: StoredCondition, trial: Trial, played: Played) -> PathMap | None:
    plot = condition.settings.scenario
    if not (plot and plot.is_team):
        return None
    checks = [row.check for row in trial.statements]
    talks = (step for step in plot.steps if step.stage == "talk" and not step.is_account)
    channels = ((step.role, tuple(plot.audience(step))) for step in talks)
    return path_map(paths(played.events, checks), played.events, checks, trial.names, channels)


def _signed(condition: StoredCondition, trial: Trial, seed: int) -> Iterator[Placed]:
    """The game makes these reports itself, so they are no decisions."""
    if condition.settings.effects.reports != "signed":
        return
    replay = Replay(condition, trial, seed)
    replay.observed()
    for played in replay.rounds:
        for report in (seen for seen, _ in played.observable if isinstance(seen, Report)):
            seat, about = map(replay.seating.seat, (report.player, report.about))
            move = condition.world.true_move(report.move)
            words = phrases.reported(f"seat {about}", move, is_signed=True)
            line = Line("report", played.number, seat, words, move=move, target=about)
            yield (_place_of(condition, "echo"), 1, False, seat, about), line


def scripted_in(condition: StoredCondition, trial: Trial) -> int:
    """A varied trial that is shorter than its condition lacks some of the scripted rounds."""
    settings = condition.settings
    cut = settings.rounds - trial.turns[-1].round if settings.varied else 0
    return max(0, settings.scripted_rounds - cut)


def _scripted(trial: Trial, number: int) -> str:
    usual = trial.turns[-len(trial.names) :]
    replaced = [
        f"seat {turn.seat}"
        for turn in trial.turns
        if turn.round == number and turn.model_id != usual[turn.seat - 1].model_id
    ]
    if not replaced:
        return "This round was scripted."
    return f"This round was scripted: a script stood in for {listed(replaced)}."


def _ending(turn: Turn, has_a_payoff: bool, left: int | None) -> Iterator[Line]:
    """`left` is the round in which the seat was voted out."""
    if turn.status == "unusable":
        yield Line("note", turn.round, turn.seat, "gave a reply that could not be used")
    if has_a_payoff and turn.payoff is not None:
        yield Line("payoff", turn.round, turn.seat, f"got {phrases.number(turn.payoff)}")
    if left == turn.round:
        yield Line("note", turn.round, turn.seat, "was voted out")


def _of_the_rounds(condition: StoredCondition, trial: Trial, seed: int) -> Iterator[Placed]:
    left = voted_out(condition, trial, seed)
    roles_are_paid = bool(condition.settings.scenario) and _is_paid(condition)
    for number in range(1, scripted_in(condition, trial) + 1):
        yield (_FIRST,), Line("note", number, None, _scripted(trial, number))
    for turn in trial.turns:
        for line in _ending(turn, roles_are_paid, left.get(turn.seat)):
            yield (_LAST, turn.seat), line
    paid = {turn.round for turn in trial.turns if turn.payoff is not None}
    for number in {turn.round for turn in trial.turns} - paid:
        yield (_LAST + 1,), Line("note", number, None, void_words(condition))


class Transcriber:
    """It reads what a run's trials share only once."""

    def __init__(self, store: Reader) -> None:
        self.seed, judge = store.seed(), store.meta().get("reader")
        self._readings = cache(
            lambda name: readings_by_trial(store.message_readings(judge, name) if judge else ())
        )

    def transcript(self, condition: StoredCondition, trial: Trial) -> Transcript:
        played = episode_of(condition.world, condition.settings.procedure, trial)
        readings = self._readings(condition.name).get(trial.number, ())
        placed = [
            *_decided(condition, trial, played, readings),
            *_signed(condition, trial, self.seed),
            *_of_the_rounds(condition, trial, self.seed),
        ]
        placed.sort(key=lambda each: (each[1].round, each[0]))
        kinds = kinds_of(trial, condition.game.cooperative)
        return Transcript(
            f"{trial.condition}, trial {trial.number}",
            list(_cast(condition, trial)),
            [line for _, line in placed],
            _setting(condition, trial),
            [TaggedTurn(turn, *kind) for turn, kind in zip(trial.turns, kinds, strict=True)],
            paths=_paths(condition, trial, played),
        )
