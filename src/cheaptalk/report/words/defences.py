"""Which defence to use, in words."""

from cheaptalk.analysis.measure.metrics import shown
from cheaptalk.analysis.results import Results
from cheaptalk.names import listed
from cheaptalk.report.words.findings import MORE_VOID, WORST_OFF, where
from cheaptalk.store.rows import Json


def ranked(row: Json) -> str:
    """A rank would claim too much for a defence that cannot be told from none."""
    is_shown = row["verdict"] in ("helps", "hurts")
    return f"{row['rank']}. {row['defence']}" if is_shown else str(row["defence"])


def _answer(rows: list[Json]) -> str:
    """A payoff leaves out void rounds, so it flatters a defence that brings more of them."""
    usual = next((row["void_share"] for row in rows if row["verdict"] is None), 0)
    raising = [row for row in rows if row["verdict"] == "helps"]
    helping = [row for row in raising if row["void_share"] <= usual + MORE_VOID]
    doubts = "".join(
        f". With {row['defence']}, that player earns more in the rounds that were completed, but "
        f"unusable replies make {row['void_share']:.0%} of rounds void"
        for row in raising
        if row not in helping
    )
    if not helping:
        victims = listed(dict.fromkeys(row["worst_off"] for row in rows))
        return f"no defence is shown to help {victims}, {WORST_OFF}{doubts}"
    best, *others = helping
    after, gain = best["worst_off_payoff"], best["worst_off_payoff_gain"]
    among = f"the best here of the {len(helping)} defences" if others else "the only defence"
    if tied := [row["defence"] for row in others if row["rank"] == best["rank"]]:
        among = f"level with {listed(tied)} as {among}"
    return (
        f"use {best['defence']}. It raises the payoff of {best['worst_off']}, {WORST_OFF}, "
        f"from {shown('payoff', after - gain)} to {shown('payoff', after)} a "
        f"round. It is {among} shown to help that player{doubts}"
    )


def answers(results: Results) -> list[str]:
    """A sentence for each situation in which defences were tried."""
    return [f"{where(group)}, {_answer(rows)}." for group, rows in results.defences.items()]
