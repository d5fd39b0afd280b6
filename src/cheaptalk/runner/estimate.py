"""What a study will take, without making a call."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cheaptalk.calls.prices import dollars, price_of
from cheaptalk.models.spec import ModelSpec
from cheaptalk.runner.rehearsal import Load, Rehearsals
from cheaptalk.runner.remaining import Remaining, remaining
from cheaptalk.store.reader import FILE, Reader, read_run
from cheaptalk.store.rows import Usage
from cheaptalk.study.load import Study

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


def loads(
    study: Study, left: Sequence[Remaining], store: Reader | None, characters: int = _TERSE
) -> dict[str, Load]:
    """What each model has yet to answer, if no reply is unusable and no seat is excluded."""
    rehearsals = Rehearsals(study.seed, characters)
    total: defaultdict[str, Load] = defaultdict(Load)
    answered: defaultdict[str, int] = defaultdict(int)
    for rest in left:
        asked = study.asked(rest.condition)
        for trial in rest.trials if asked else ():
            for entry, load in rehearsals.seats(rest.condition, trial):
                if entry in asked:
                    total[entry] = total[entry].plus(load)
            if store and trial <= rest.last_started:
                for entry, calls in store.answered(rest.condition.name, trial).items():
                    answered[entry] += calls
    return {e: Load().plus(load, max(0, 1 - answered[e] / load.calls)) for e, load in total.items()}


def _for_model(
    alias: str, spec: ModelSpec, low: Load, high: Load, usage: Usage | None
) -> ModelEstimate:
    calls = round(low.calls)
    thinking = _THINKING_TOKENS.get(spec.reasoning_effort, _THINKING_HARD)
    read, written = [], []
    for load, thought, margin in zip((low, high), thinking, (0.8, 1.25), strict=True):
        prompts = load.prompt_characters + calls * len(spec.system or "")
        read.append(round(prompts / _CHARACTERS_A_TOKEN))
        output = load.reply_characters / _CHARACTERS_A_TOKEN + calls * thought
        if usage and usage.usable >= _CALLS_TO_TRUST and usage.output_tokens:
            output = margin * calls * usage.output_tokens / usage.usable
        written.append(round(min(output, calls * spec.token_limit)))
    price = price_of(spec)
    costs = [dollars(price, r, w) if price else None for r, w in zip(read, written, strict=True)]
    return ModelEstimate(alias, spec.id, calls, read[0], read[1], written[0], written[1], *costs)


def _total(costs: list[float | None]) -> float | None:
    return None if None in costs else round(sum(filter(None, costs), 0.0), 6)


def _estimate(study: Study, store: Reader | None) -> Estimate:
    left = remaining(study, store) if store else [Remaining(c) for c in study.conditions]
    usage = {(u.model, u.model_id): u for u in store.usage()} if store else {}
    low, high = (loads(study, left, store, characters) for characters in (_TERSE, _WORDY))
    models = [
        _for_model(alias, spec, low[alias], high[alias], usage.get((alias, spec.id)))
        for alias, spec in study.models.items()
        if alias in low
    ]
    counts = [(len(rest.trials), rest.condition) for rest in left]
    return Estimate(
        conditions=sum(trials > 0 for trials, _ in counts),
        trials=sum(trials for trials, _ in counts),
        turns=sum(trials * c.settings.rounds * c.settings.seats for trials, c in counts),
        calls=sum(model.calls for model in models),
        cost_low=_total([model.cost_low for model in models]),
        cost_high=_total([model.cost_high for model in models]),
        models=models,
        trials_done=sum(c.trials - trials for trials, c in counts),
        spent=sum(u.cost for u in usage.values()) + (store.reserved() if store else 0.0),
    )


def estimate_study(study: Study, folder: Path) -> Estimate:
    if not (folder / FILE).exists():
        return _estimate(study, None)
    with read_run(folder) as store:
        return _estimate(study, store)
