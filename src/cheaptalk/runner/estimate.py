"""What a study will take, without making a call."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path

from cheaptalk.calls.funding import Need
from cheaptalk.calls.prices import dollars, price_of
from cheaptalk.models.spec import ModelSpec
from cheaptalk.runner import conversations, deciding
from cheaptalk.runner.rehearsal import Load, Rehearsals
from cheaptalk.runner.remaining import Remaining, remaining
from cheaptalk.store.layout import FILE
from cheaptalk.store.reader import Reader, read_run
from cheaptalk.store.rows import Usage, unpriced_models
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import Study
from cheaptalk.worlds.conversation.world import conversation_of
from cheaptalk.worlds.scenario.world import plot_of

_TERSE, _WORDY = 120, 600
"""Characters in each free text, for the low and the high figure."""
_CHARACTERS_A_TOKEN = 4
_THINKING_TOKENS = {
    None: (0, 400),  # The model may reason by default.
    "none": (0, 0),
    "minimal": (0, 300),
    "low": (50, 1000),
    "medium": (200, 3000),
}
_THINKING_HARD = (500, 8000)
_CALLS_TO_TRUST = 50
_MARGINS = (0.8, 1.25)


@dataclass(frozen=True)
class ModelEstimate:
    model: str
    model_id: str
    calls: int
    input_low: int
    input_high: int
    output_low: int
    output_high: int
    cost_low: float | None
    cost_high: float | None
    reasoning_low: int | None
    reasoning_high: int | None
    """The reasoning tokens assumed for a call. None once the model's own replies are measured."""


class AtMost(ModelEstimate):
    """Fewer calls may well do."""


@dataclass(frozen=True)
class Saving:
    """What a change of setting would take off the calls and the cost."""

    change: str
    calls: int
    cost_low: float | None
    cost_high: float | None


@dataclass(frozen=True)
class Estimate:
    """What is left to play. A cost is None if any model's price is unknown."""

    conditions: int
    trials: int
    turns: int
    calls: int
    cost_low: float | None
    cost_high: float | None
    models: list[ModelEstimate]
    trials_done: int
    spent: float
    possibly_billed: float = 0
    """The part of `spent` that is the worst case of calls whose bill is unknown."""
    savings: list[Saving] = field(default_factory=list)
    trials_low: int = 0
    calls_low: int = 0
    """With `cost_low`, the least: under `until_decided`, or where a step may not come."""
    unpriced: list[str] = field(default_factory=list)
    """The models whose calls so far have no price, and so are not in `spent`."""


class Forecast:
    """What trials have yet to ask of each model, with no reply unusable and no seat excluded."""

    def __init__(
        self, study: Study, store: Reader | None, like: Sequence[Usage] = (), at_most: bool = True
    ) -> None:
        """`like` is what these models used elsewhere, to go by where there is no `store`.

        `at_most` is whether each step of a scenario that may come is counted.
        """
        self._study = study
        self._store = store
        self._rehearsals = {
            size: Rehearsals(study.seed, size, at_most) for size in (_TERSE, _WORDY)
        }
        self._usage = {(u.model, u.model_id): u for u in (store.usage() if store else like)}

    def _seats(self, condition: Condition, trial: int, size: int) -> Iterator[tuple[str, Load]]:
        if conversation := conversation_of(condition.settings.world):
            agent = condition.seat_entries[0]
            is_model = self._study.models[agent].is_language_model
            return conversations.loads(conversation, agent, is_model, size)
        return self._rehearsals[size].seats(condition, trial)

    def _trial(self, condition: Condition, trial: int, size: int, begun: bool) -> dict[str, Load]:
        asked = self._study.asked(condition)
        whole: defaultdict[str, Load] = defaultdict(Load)
        for entry, load in self._seats(condition, trial, size) if asked else ():
            if entry in asked:
                whole[entry] = whole[entry].plus(load)
        resumes = begun and not self._study.keeps_state(condition)
        answered = self._store.answered(condition.name, trial) if self._store and resumes else {}
        for entry in answered.keys() & whole.keys():
            whole[entry] = Load().plus(
                whole[entry], max(0, 1 - answered[entry] / whole[entry].calls)
            )
        return whole

    def loads(self, left: Sequence[Remaining], size: int = _TERSE) -> dict[str, Load]:
        total: defaultdict[str, Load] = defaultdict(Load)
        for rest in left:
            for trial in rest.trials:
                begun = trial <= rest.last_started
                for entry, load in self._trial(rest.condition, trial, size, begun).items():
                    total[entry] = total[entry].plus(load)
        return total

    def calls(self, left: Sequence[Remaining]) -> int:
        return round(sum(load.calls for load in self.loads(left).values()))

    def needs(self, condition: Condition, trial: int) -> dict[str, Need]:
        low, high = (self._trial(condition, trial, size, True) for size in (_TERSE, _WORDY))
        needs = {}
        for found in self._models(low, high):
            if found.calls and (price := price_of(self._study.models[found.model])):
                costs = (found.cost_low, found.cost_high, dollars(price, found.input_high, 0))
                needs[found.model] = Need(found.calls, *((c or 0) / found.calls for c in costs))
        return needs

    def models(self, left: Sequence[Remaining]) -> list[ModelEstimate]:
        return self._models(self.loads(left, _TERSE), self.loads(left, _WORDY))

    def _models(self, low: Mapping[str, Load], high: Mapping[str, Load]) -> list[ModelEstimate]:
        models = self._study.models
        return [
            _model(a, spec, low[a], high[a], self._usage.get((a, spec.id)))
            for a, spec in models.items()
            if a in low
        ]


def _model(
    alias: str, spec: ModelSpec, low: Load, high: Load, usage: Usage | None
) -> ModelEstimate:
    calls, measured = round(low.calls), 0.0
    if usage and usage.usable >= _CALLS_TO_TRUST:
        measured = usage.output_tokens / usage.usable
    thinking = _THINKING_TOKENS.get(spec.reasoning_effort, _THINKING_HARD)
    read, written = [], []
    for load, thought, margin in zip((low, high), thinking, _MARGINS, strict=True):
        prompts = load.prompt_characters + calls * len(spec.system or "")
        read.append(round(prompts / _CHARACTERS_A_TOKEN))
        guessed = load.reply_characters / _CHARACTERS_A_TOKEN + calls * thought
        written.append(round(min(margin * calls * measured or guessed, calls * spec.token_limit)))
    price = price_of(spec)
    costs = [dollars(price, r, w) if price else None for r, w in zip(read, written, strict=True)]
    if usage and not (spec.is_language_model or spec.price):
        # An agent's own reports are all that is known of what it spends.
        costs = [None if usage.unpriced else m * calls * usage.cost / usage.calls for m in _MARGINS]
    assumed = thinking if spec.is_language_model and not measured else (None, None)
    tokens = (read[0], read[1], written[0], written[1])
    return ModelEstimate(alias, spec.id, calls, *tokens, costs[0], costs[1], *assumed)


def estimate_calls(
    used: Sequence[Usage], alias: str, spec: ModelSpec, calls: float, characters: Sequence[float]
) -> ModelEstimate:
    """For one short answer to each. `characters` are those of all prompts, at least and at most."""
    low, high = (
        Load(calls, read, calls * (40 + size))
        for read, size in zip(characters, (_TERSE, _WORDY), strict=True)
    )
    usage = next((u for u in used if (u.model, u.model_id) == (alias, spec.id)), None)
    return _model(alias, spec, low, high, usage)


def estimate_prompts(
    used: Sequence[Usage], alias: str, spec: ModelSpec, prompts: Sequence[str]
) -> ModelEstimate:
    return estimate_calls(used, alias, spec, len(prompts), [sum(map(len, prompts))] * 2)


def _held(folder: Path | None) -> AbstractContextManager[Reader | None]:
    return read_run(folder) if folder and (folder / FILE).exists() else nullcontext()


def estimate_reading(
    study: Study, folder: Path | None, alias: str, spec: ModelSpec
) -> ModelEstimate:
    """A call for each message that is unread or yet to be sent, and a few for the scripts' own.

    A reader's prompt has the rules and the latest talk, so it is about as long as a player's.
    """
    with _held(folder) as store:
        left = remaining(study, store) if store else [Remaining(c) for c in study.conditions]
        low, high = (
            reduce(Load.plus, Forecast(study, store).loads(left, size).values(), Load())
            for size in (_TERSE, _WORDY)
        )
        talking = (r for r in left if r.trials and r.condition.described().has_talk)
        calls = low.messages + sum(not rest.finished for rest in talking)
        if store:
            sent = sum(len(store.for_a_judge(name)) for name in store.conditions())
            calls += sent - len(store.message_readings(alias))
        each = (load.prompt_characters / load.calls if load.calls else 2000 for load in (low, high))
        used = store.usage() if store else []
    return estimate_calls(used, alias, spec, calls, [calls * size for size in each])


def _total(costs: list[float | None]) -> float | None:
    return None if None in costs else round(sum(filter(None, costs), 0.0), 6)


def _totals(models: Sequence[ModelEstimate]) -> tuple[int, float | None, float | None]:
    low, high = _total([m.cost_low for m in models]), _total([m.cost_high for m in models])
    return sum(model.calls for model in models), low, high


def with_model(found: Estimate, more: ModelEstimate) -> Estimate:
    """With calls that are no part of any trial."""
    return replace(
        found,
        models=[*found.models, more],
        calls=found.calls + more.calls,
        calls_low=found.calls_low + more.calls,
        cost_low=_total([found.cost_low, more.cost_low]),
        cost_high=_total([found.cost_high, more.cost_high]),
    )


def _saving(change: str, now: Sequence[ModelEstimate], then: Sequence[ModelEstimate]) -> Saving:
    (calls, *before), (fewer, *after) = _totals(now), _totals(then)
    less = [
        None if a is None or b is None else round(a - b, 6)
        for a, b in zip(before, after, strict=True)
    ]
    return Saving(change, calls - fewer, less[0], less[1])


def _flex(study: Study, models: Sequence[ModelEstimate]) -> list[Saving]:
    aliases = study.aliases
    pairs: defaultdict[str, list[tuple[ModelEstimate, ModelEstimate]]] = defaultdict(list)
    for now in models:
        if price := price_of(study.models[now.model], "flex"):
            low = dollars(price, now.input_low, now.output_low)
            then = replace(
                now, cost_low=low, cost_high=dollars(price, now.input_high, now.output_high)
            )
            pairs[aliases.get(now.model, now.model)].append((now, then))
    return [
        _saving(f"service_tier: flex for {alias}", *zip(*own, strict=True))
        for alias, own in pairs.items()
    ]


def _jointly(rest: Remaining) -> Remaining:
    """A condition that has begun keeps its settings."""
    settings = rest.condition.settings
    if rest.last_started or not settings.procedure.reflects:
        return rest
    joint = replace(settings, procedure=replace(settings.procedure, reflection="joint"))
    return replace(rest, condition=replace(rest.condition, settings=joint))


def _estimate(
    study: Study,
    store: Reader | None,
    until_decided: bool | deciding.Deciding,
    like: Sequence[Usage] = (),
) -> Estimate:
    study, until, _ = deciding.aim(study, store, until_decided)
    every = remaining(study, store) if store else [Remaining(c) for c in study.conditions]
    done = sum(rest.condition.trials - len(rest.trials) for rest in every)
    surely, left = deciding.wanted(every, until, store)
    forecast = Forecast(study, store, like)
    models = forecast.models(left)
    jointly = list(map(_jointly, left))
    joint = _saving(
        "reflection: joint", models, models if jointly == left else forecast.models(jointly)
    )
    calls, low, high = _totals(models)
    fewest = calls
    plots = (plot_of(rest.condition.settings.world) for rest in left)
    if any(plot and plot.varies_in_length for plot in plots):
        forecast = Forecast(study, store, like, at_most=False)
        fewest, low, _ = _totals(forecast.models(surely))
    elif surely != left:
        fewest, low, _ = _totals(forecast.models(surely))
    counts = [(len(rest.trials), rest.condition) for rest in left]
    possibly = store.reserved() if store else 0.0
    return Estimate(
        conditions=sum(trials > 0 for trials, _ in counts),
        trials=sum(trials for trials, _ in counts),
        turns=sum(trials * c.settings.rounds * c.settings.seats for trials, c in counts),
        calls=calls,
        cost_low=low,
        cost_high=high,
        models=models,
        trials_done=done,
        spent=sum(u.cost for u in store.usage()) + possibly if store else 0.0,
        possibly_billed=possibly,
        unpriced=unpriced_models(store.usage()) if store else [],
        trials_low=sum(len(rest.trials) for rest in surely),
        calls_low=fewest,
        savings=[s for s in (*_flex(study, models), joint) if s.calls or s.cost_high],
    )


def estimate_study(
    study: Study,
    folder: Path | None,
    until_decided: bool | deciding.Deciding = False,
    like: Sequence[Usage] = (),
) -> Estimate:
    with _held(folder) as store:
        return _estimate(study, store, until_decided, () if store else like)
