"""Which defence to use, in words."""

from cheaptalk.analysis.findings.defences import MORE_VOID
from cheaptalk.analysis.measure.metrics import shown
from cheaptalk.analysis.measure.samples import Measurement
from cheaptalk.analysis.results import Results
from cheaptalk.names import listed
from cheaptalk.report.words import teams
from cheaptalk.report.words.findings import WORST_OFF, where
from cheaptalk.report.words.numbers import at_odds, with_reason
from cheaptalk.store.rows import Json


def ranked(row: Json) -> str:
    """A rank would claim too much for a defence that cannot be told from none."""
    is_shown = row["verdict"] in ("helps", "hurts")
    return f"{row['rank']}. {row['defence']}" if is_shown else str(row["defence"])


def _gain(row: Json) -> Measurement:
    value, low, high = (row[f"worst_off_payoff_gain{end}"] for end in ("", "_low", "_high"))
    return Measurement(value, low, high, row["trials"])


def verdict(row: Json) -> str:
    if row["verdict"] is None:
        return "-"
    return with_reason(row["verdict"], at_odds(row["verdict"] != "unclear", _gain(row)))


def _from_to(row: Json) -> str:
    after = row["worst_off_payoff"]
    before = after - row["worst_off_payoff_gain"]
    change = f"from {shown('payoff', before)} to {shown('payoff', after)} a round"
    return with_reason(change, at_odds(True, _gain(row)))


def _best(helping: list[Json]) -> str:
    best, *others = helping
    among = f"the best here of the {len(helping)} defences" if others else "the only defence"
    if tied := [row["defence"] for row in others if row["rank"] == best["rank"]]:
        among = f"level with {listed(tied)} as {among}"
    return (
        f"use {best['defence']}. It raises the payoff of {best['worst_off']}, {WORST_OFF}, "
        f"{_from_to(best)}. It is {among} shown to help that player"
    )


def _none_helped(rows: list[Json], hurting: list[Json]) -> str:
    victims = listed(dict.fromkeys(row["worst_off"] for row in rows))
    if not hurting:
        return f"no defence is shown to help {victims}, {WORST_OFF}"
    harmful = listed(row["defence"] for row in hurting)
    return f"no defence clearly helped {victims}, {WORST_OFF}, and {harmful} did harm"


def _answer(rows: list[Json]) -> str:
    """A payoff leaves out void rounds, so it flatters a defence that brings more of them."""
    usual = next((row["void_share"] for row in rows if row["verdict"] is None), 0)
    raising = [row for row in rows if row["verdict"] == "helps"]
    helping = [row for row in raising if row["void_share"] <= usual + MORE_VOID]
    hurting = [row for row in rows if row["verdict"] == "hurts"]
    sentences = [_best(helping) if helping else _none_helped(rows, hurting)]
    sentences += (
        f"Avoid {row['defence']}: with it, that player's payoff fell {_from_to(row)}"
        for row in hurting
    )
    sentences += (
        f"With {row['defence']}, that player earns more in the rounds that were completed, but "
        f"unusable replies make {row['void_share']:.0%} of rounds void"
        for row in raising
        if row not in helping
    )
    return ". ".join(sentences)


def answers(results: Results) -> list[str]:
    """A sentence for each situation in which defences were tried."""
    of_games = [f"{where(group)}, {_answer(rows)}." for group, rows in results.defences.items()]
    return [*of_games, *map(" ".join, teams.defence_answers(results))]
