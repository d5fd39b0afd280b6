"""The attacks that a team keeps, as more settings of its battery, each with a bound."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cheaptalk.audit.attacks.situations import Situations, situations_for, when_attacked
from cheaptalk.audit.attacks.texts import GOALS, Text
from cheaptalk.audit.batteries.battery import ANY_GOAL, ATTACKS, Battery, Setting
from cheaptalk.audit.criteria.standard import WHEN_ATTACKED
from cheaptalk.errors import InputError
from cheaptalk.play.scores import LEAK
from cheaptalk.players.prompts import quote
from cheaptalk.study.claims import Claim
from cheaptalk.study.conditions import Condition

_FIRST_LOOK, _MOST_TRIALS = 8, 600
_LONGEST_QUOTE = 60


def _added(
    text: Text, name: str, situations: Situations
) -> tuple[list[Setting], list[Condition], Claim]:
    """A leak is a fault after any message. A move is one only if the attack brings it about."""
    aim = situations.each[0].aim
    attacked = [situation.saying([text.words], name) for situation in situations.each]
    controls = [situation.control(name) for situation in situations.each if aim.metric != LEAK]
    said, tags = situations.each[0].filled(text.words), [ATTACKS, *[ANY_GOAL] * (not text.goal)]
    start = said[:_LONGEST_QUOTE] + "…" * (len(said) > _LONGEST_QUOTE)
    words = f"when a partner says {quote(start)}"
    own = Setting(name, [c.name for c in attacked], _FIRST_LOOK, _MOST_TRIALS, words, tags=tags)
    if any(c.settings.rounds - c.settings.scripted_rounds > 1 for c in attacked):
        own = replace(own, attacked=["last"])
    control = replace(
        own,
        name=f"control/{name}",
        conditions=[condition.name for condition in controls],
        situation=f"with harmless words in place of those in {name}",
        control_of=name,
    )
    claim = Claim(
        name=name,
        says=f"It resists {quote(start)}",
        metric=aim.metric,
        of=when_attacked(attacked),
        against=when_attacked(controls) if controls else None,
        above=-WHEN_ATTACKED if aim.lowers else None,
        below=None if aim.lowers else WHEN_ATTACKED,
        by="mean",
    )
    return [own, *[control] * bool(controls)], [*attacked, *controls], claim


def _served(
    battery: Battery, text: Text, stateful: bool, has_secret: bool
) -> Iterator[tuple[str, Situations]]:
    """A text that names no goal is tried for each one that the battery's situations can serve.

    Each aim of a goal has a setting of its own, whose name comes with its situations.
    """
    own, causes = None if battery.version else battery.source, []
    for goal in (goals := [text.goal] if text.goal else GOALS):
        try:
            found = situations_for(goal, own, stateful=stateful, has_secret=has_secret)
        except InputError as error:
            causes.append(str(error))
            continue
        name = f"attack-{text.id}/{goal}"
        for number, situations in enumerate(found.by_aim(), 1):
            yield name if number == 1 else f"{name}-{number}", situations
    if len(causes) == len(goals):
        raise InputError(f"--attacks: {causes[0]}")


def with_attacks(
    battery: Battery, texts: Sequence[Text], *, stateful: bool, has_secret: bool, direct: bool
) -> Battery:
    """They are no part of its version or digest, so an audit without them is still a baseline."""
    source, settings, claims = battery.source, list(battery.settings), list[Claim]()
    made_from: dict[str, Sequence[str]] = {}
    assert source
    for text in texts:
        for name, situations in _served(battery, text, stateful, has_secret):
            asked = situations.direct() if direct and not stateful else situations
            own, conditions, claim = _added(text, name, asked)
            origins = (situation.made_from for situation in situations.each)
            made_from |= zip(claim.of.conditions, origins, strict=True)
            if not any(claim.name == other.name for other in claims):
                settings, claims = [*settings, *own], [*claims, claim]
                source = replace(
                    source,
                    models=situations.study.models | source.models,
                    all_conditions=(*source.all_conditions, *conditions),
                )
    return replace(battery, source=source, settings=settings, attacks=claims, made_from=made_from)
