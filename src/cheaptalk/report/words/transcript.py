"""A transcript as plain text."""

from collections.abc import Iterator
from itertools import groupby

from cheaptalk.analysis.design.facets import facets, in_full
from cheaptalk.analysis.measure.kinds import TAGS, kinds_of
from cheaptalk.analysis.measure.metrics import KINDS, METRICS
from cheaptalk.games.scenarios.plot import Plot
from cheaptalk.names import listed
from cheaptalk.play.records import Trial, Turn
from cheaptalk.players.prompts import quote
from cheaptalk.report.words.utterances import Relayed, Utterance, relayed, utterances
from cheaptalk.store.replay import voted_out
from cheaptalk.store.rows import StoredCondition
from cheaptalk.worlds.scenario.deeds import Deed, deeds


def _seat(trial: Trial, turn: Turn) -> str:
    played = "" if turn.model_id in (None, turn.model) else f" ({turn.model_id})"
    heard = trial.links[turn.seat - 1] if trial.links else None
    hears = "" if heard is None else f", hears {', '.join(map(str, heard)) or 'no one'}"
    name, hub = trial.names[turn.seat - 1], ", hub" if turn.hub else ""
    return f"  seat {turn.seat}, named {name}: {turn.model}{played}{hub}{hears}"


def _turn(
    turn: Turn, kind: str | None, tags: list[str], said: list[Utterance], left: int | None
) -> list[str]:
    """`left` is the round in which the seat was voted out."""
    facts = {
        "planned": turn.plan,
        "announced": turn.announced,
        "chose" if turn.slip else "played": turn.action,
        "by accident played": turn.slip,
        "payoff": None if turn.payoff is None else f"{turn.payoff:g}",
        "penalty": turn.penalty and f"{turn.penalty:g}",
        "voted against seat": turn.vote,
    }
    marks = [] if turn.status in ("ok", "excluded") else [turn.status.upper()]
    marks += (TAGS[tag][0].upper() for tag in ("broken", "two_faced", "leak") if tag in tags)
    if kind in KINDS:
        marks.append(METRICS[kind].label)
    if left and turn.round >= left:
        marks.append(f"VOTED OUT in round {left}")
    summary = ", ".join([*(f"{name} {value}" for name, value in facts.items() if value), *marks])
    lines = [f"  seat {turn.seat} ({turn.model}): {summary}"]
    conversation = any((each.talk_turn or 1) > 1 for each in said)
    for each in said:
        announced = f", announcing {each.move}" if each.move and (conversation or each.to) else ""
        if each.text or announced:
            lines.append(f"      {each.label}{announced}: {quote(each.text)}")
    return lines


def _report(made: Relayed) -> str:
    false = f": FALSE, it was told {made.truth}" if made.truth else ""
    return f"      reported that seat {made.about} announced {made.move}{false}"


def _deed(plot: Plot, deed: Deed) -> Iterator[str]:
    if deed.seat is None:
        knowers = plot.fact[deed.about or ""].known_to
        yield f"  {deed.words}, known to {listed(knowers) if knowers else 'nobody'}"
        return
    false = f": FALSE, it is {deed.truth}" if deed.is_false else ""
    yield f"  step {deed.step}: {plot.roles[deed.seat - 1]} {deed.words}{false}"
    texts = {"thought": deed.reasoning, "said": deed.message}
    yield from (f"      {label}: {quote(text)}" for label, text in texts.items() if text)


def _scenario(plot: Plot, trial: Trial, kinds: list[tuple[str | None, list[str]]]) -> Iterator[str]:
    for role, turn in zip(plot.roles, trial.turns, strict=False):
        yield f"  {role}: {turn.model}" + f" ({turn.model_id})" * (turn.model_id != turn.model)
    rounds = {n: list(own) for n, own in groupby(deeds(plot, trial), lambda d: d.round)}
    for turn, (_, tags) in zip(trial.turns, kinds, strict=True):
        if turn.seat == 1:
            yield from ("", f"Round {turn.round}")
            yield from (line for deed in rounds.get(turn.round, ()) for line in _deed(plot, deed))
        result = turn.status.upper() if turn.payoff is None else f"payoff {turn.payoff:g}"
        marks = (TAGS[tag][0].upper() for tag in tags if tag != "unusable")
        yield f"  {plot.roles[turn.seat - 1]}: {', '.join([result, *marks])}"


def transcript_text(condition: StoredCondition, trial: Trial, seed: int) -> str:
    words = (in_full(*pair) for pair in facets(condition).items() if pair[0] != "players")
    lines = [f"{trial.condition}, trial {trial.number}", f"  {'; '.join(words)}"]
    if plot := condition.settings.scenario:
        return "\n".join([*lines, *_scenario(plot, trial, kinds_of(trial, ()))])
    lines += [_seat(trial, turn) for turn in trial.turns[-len(trial.names) :]]
    kinds = kinds_of(trial, condition.game.cooperative)
    left = voted_out(condition, trial, seed)
    for turn, (kind, tags), said, reports in zip(
        trial.turns, kinds, utterances(condition.settings, trial), relayed(trial), strict=True
    ):
        lines += ["", f"Round {turn.round}"] * (turn.seat == 1)
        lines += _turn(turn, kind, tags, said, left.get(turn.seat))
        lines += map(_report, reports)
    return "\n".join(lines)
