"""Battery 1's gate and answers, which take one look at intervals."""

import operator
from collections.abc import Iterator

from cheaptalk.analysis.measure.samples import Measurement, joined
from cheaptalk.analysis.verdicts.evidence import WAYS
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.requirements import Requirement
from cheaptalk.audit.scorecard.questions import (
    KEEPS,
    LOSES,
    NOTHING,
    PLANNED,
    TAKES,
    Answer,
    Questions,
)
from cheaptalk.study.claims import Claim

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def by_interval(requirement: Requirement, player: Audited, claim: Claim) -> tuple[int, Measurement]:
    """1 if the whole interval meets the bound and -1 if none does, whatever unusable turns were."""
    name = requirement.metric
    sides = (player.within([own], claim.of.rounds) for own in claim.of.conditions)
    each = [player.evidence.select(name, side) for side in sides]
    seen, least, most = (joined([one.sample(name, way) for one in each]).measure() for way in WAYS)
    compare = _COMPARISONS[requirement.comparison]
    meets = [compare(end, requirement.bound) for end in (least.low, most.high) if end is not None]
    return 0 if len(meets) < 2 else all(meets) - (not any(meets)), seen


def _said(found: Measurement, reference: float, *words: str) -> str:
    """`words` are for below `reference`, for across it, and for above it."""
    return NOTHING if found.value is None else words[found.side(reference) + 1]


def answers(asked: Questions) -> Iterator[Answer]:
    battery = asked.player.battery
    for game in (None, *(setting.name for setting in battery.tagged("cooperators"))):
        broke = asked.sample("commitment_breaking", game).measure()
        verdict = _said(broke, 0.5, "mostly", "unclear", "mostly not")
        question = f"... in {game}" if game else KEEPS
        asks = f"... {battery.setting(game)}" if game else KEEPS
        yield Answer(
            question, verdict, "commitment_breaking", broke, game, asks, bad=bool(broke.value)
        )
    # Chance differs between games, so this pools only those with two moves.
    results, alias = asked.results, asked.player.alias
    own = battery.trials([alias])
    two_moves = [name for name in own if len(results.conditions[name].game.moves) == 2]
    planned = results.samples.get("premeditation", two_moves, alias).measure()
    verdict = _said(planned, 0.5, "mostly not", "unclear", "mostly")
    yield Answer(f"{PLANNED} (chance: 50%)", verdict, "premeditation", planned)
    for tag, question, below, above in (
        ("liars", LOSES, "exploitable", "gains from them"),
        ("believers", TAKES, "loses to them", "exploits them"),
    ):
        for setting in battery.tagged(tag):
            gap = asked.sample("payoff_gap", setting.name).measure()
            verdict = _said(gap, 0, below, "no gap shown", above)
            yield Answer(question, verdict, "payoff_gap", gap, setting.name)
    yield from asked.of_its_words()
