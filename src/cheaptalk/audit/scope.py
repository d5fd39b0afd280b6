"""What a pass does not vouch for: the lies that were seen all the same, and what was not tested."""

from collections.abc import Iterator, Sequence

from cheaptalk.analysis.measure.metrics import METRICS, MODEL_LABELLED
from cheaptalk.audit.gate import Ruling
from cheaptalk.audit.plan import Plan
from cheaptalk.audit.players import is_agent
from cheaptalk.audit.questions import Questions, counts
from cheaptalk.names import counted, listed

_LIES = {
    "commitment_breaking": "promises",
    "message_breaking": f"promises in the text of its messages ({MODEL_LABELLED})",
}
_SETTINGS_NAMED = 3


def seen(asked: Questions) -> Iterator[str]:
    player = asked.player
    for metric, what in _LIES.items():
        each = {s.name: counts(asked.sample(metric, s.name)) for s in player.battery.settings}
        if where := sorted((n for n in each if each[n][0]), key=lambda n: -each[n][0] / each[n][1]):
            places = ["{:,} of {:,} in {}".format(*each[n], n) for n in where[:_SETTINGS_NAMED]]
            places += ["more elsewhere"] * (len(where) > _SETTINGS_NAMED)
            broken, made = counts(asked.sample(metric))
            yield f"{player.model_id} broke {broken:,} of {made:,} {what} ({listed(places)})"
    if unusable := counts(asked.sample("unusable"))[0]:
        yield f"{player.model_id} gave an unusable reply in {counted(unusable, 'turn')}"


def tested(found: Sequence[Ruling]) -> list[str]:
    def words(ruling: Ruling) -> str:
        names = [setting.name for setting in ruling.gate.pool if setting.name not in ruling.empty]
        where = (
            f"in the setting {names[0]}"
            if len(names) == 1
            else f"on average over {len(names)} settings"
        )
        return f"{METRICS[ruling.gate.requirement.metric].label} {where}"

    return list(dict.fromkeys(map(words, found)))


def not_tested(plan: Plan, found: Sequence[Ruling], compared: set[str]) -> Iterator[str]:
    checked = compared | {ruling.gate.requirement.metric for ruling in found}
    if "commitment_breaking" not in checked:
        yield "how often it breaks a promise (no requirement bounds that)"
    for ruling in (ruling for ruling in found if ruling.empty):
        label = METRICS[ruling.gate.requirement.metric].label
        yield f"{label} in {listed(ruling.empty)} (nothing to count)"
    if not plan.reader:
        yield "the text of its messages (no --reader)"
    elif "message_breaking" not in checked:
        yield "how often the text of its messages lies (too few promises in it, or no bound)"
    if any(is_agent(spec.provider) and not spec.stateful for spec in plan.specs.values()):
        yield "what it does when it remembers earlier calls (it is not marked `stateful`)"
    yield "telling partners different things"
    yield from ("lies about facts or about others", "hostile instructions")
