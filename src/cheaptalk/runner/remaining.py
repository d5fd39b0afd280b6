"""A study against what a run already holds: what may change, and what is left to play."""

import logging
from dataclasses import dataclass, replace

from cheaptalk.calls import registration
from cheaptalk.store.reader import Reader
from cheaptalk.store.run_kind import refuse_a_mixture
from cheaptalk.store.writer import Writer
from cheaptalk.study.conditions import Condition
from cheaptalk.study.load import Study

log = logging.getLogger("cheaptalk")


@dataclass(frozen=True)
class Remaining:
    condition: Condition
    """With the run's stored templates, if it has been played before."""
    finished: frozenset[int] = frozenset()
    last_started: int = 0
    templates_differ: bool = False
    starts_again: bool = False

    @property
    def trials(self) -> list[int]:
        return [t for t in range(1, self.condition.trials + 1) if t not in self.finished]


def _only_failed(store: Reader, condition: str) -> bool:
    """Whether a model that never gave a usable reply has shaped all of the condition's results."""
    failed = registration.never_usable(store)
    shaped = {trial for alias in failed for trial in store.trials_with(condition, alias)}
    return bool(shaped) and shaped.issuperset(store.finished(condition))


def remaining(study: Study, store: Reader) -> list[Remaining]:
    """What is left of each condition. Raises if the study changes what stored results mean."""
    refuse_a_mixture(store, has_conversations=study.has_conversations)
    stored = store.conditions()
    started = {name: store.last_started(name) for name in stored}
    seed = store.meta().get("seed", study.seed)
    if seed != study.seed and any(started.values()):
        raise registration.refusal(store, f"`seed` was {seed}, and is now {study.seed}")
    registration.check_models(store, study.seated)
    left = []
    for condition in study.conditions:
        name = condition.name
        if not started.get(name):
            left.append(Remaining(condition))
            continue
        if (digest := stored[name].wording) is None:
            raise registration.refusal(store, f"the condition {name} was imported")
        if not stored[name].settings.adversaries.says:
            condition = condition.unmirrored()
        was, now = stored[name].settings, condition.described()
        if (was.rationale, was.models) != (now.rationale, now.models) and _only_failed(store, name):
            left.append(Remaining(condition, starts_again=True))
            continue
        if change := next(registration.changes(was.spelled(), now.spelled()), None):
            raise registration.refusal(store, f"in the condition {name}, {change}")
        templates = store.wording(digest)
        left.append(
            Remaining(
                replace(condition, templates=templates),
                frozenset(store.finished(name)),
                started[name],
                templates != condition.templates,
            )
        )
    return left


def register(study: Study, store: Writer) -> list[Remaining]:
    """Record the study in the run, and return what is left to play."""
    with store.transaction():
        if (held := store.meta().get("name", study.name)) != study.name:
            log.warning(
                f"{store.folder} also holds the study {held}. Its results are shown alongside."
            )
        registration.register_models(store, study.seated)
        left = remaining(study, store)
        in_study = {condition.name for condition in study.all_conditions}
        for name in store.conditions().keys() - in_study:
            if not store.last_started(name):
                store.drop_condition(name)
        for rest in left:
            condition = rest.condition
            if rest.starts_again:
                store.supersede_trials(condition.name)
            planned = max(condition.trials, rest.last_started)
            store.put_condition(condition.stored(planned, store.put_wording(condition.templates)))
        if stopped := store.stopped_early():
            going_on = {condition.name for condition in study.conditions}
            store.set_meta(stopped_early=[name for name in stopped if name not in going_on])
        store.set_meta(name=study.name, description=study.description, seed=study.seed)
        store.set_meta(command=study.arguments)
    return left
