"""Refusing runs in which one name stands for two things."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from cheaptalk.analysis.measure.own import difference
from cheaptalk.calls.registration import changes, with_results
from cheaptalk.errors import InputError
from cheaptalk.players.prompts import Prompts
from cheaptalk.store.reader import Reader
from cheaptalk.store.replay import Replay
from cheaptalk.store.rows import StoredCondition

_TRIALS_RENDERED = 3
_BETWEEN = "`{}` is {} in the first, and {} in the second"


def _prompts_differ(a: Reader, b: Reader, name: str) -> bool:
    """Templates differ between releases, mostly in parts that a condition never shows."""
    digests = [store.condition(name).wording or "" for store in (a, b)]
    if digests[0] == digests[1]:
        return False
    ours, theirs = Prompts(a.wording(digests[0])), Prompts(b.wording(digests[1]))
    replays = [
        Replay(store.condition(name), store.trial(name, number), store.seed())
        for store in (a, b)
        for number in store.finished(name)[:_TRIALS_RENDERED]
    ]
    views = (view for replay in replays for _, view in replay.questions())
    return not replays or any(
        ours.render("prompt.txt", view=view) != theirs.render("prompt.txt", view=view)
        for view in views
    )


def same_import(a: Reader, ours: StoredCondition, b: Reader, theirs: StoredCondition) -> bool:
    """Whether both are imports of one recording, under whatever names."""
    numbers = a.finished(ours.name) if ours.source and theirs.source else None
    if ours.settings != theirs.settings or numbers != b.finished(theirs.name):
        return False
    trials = ((a.trial(ours.name, n), b.trial(theirs.name, n)) for n in numbers or ())
    return all((x.turns, x.decisions) == (y.turns, y.decisions) for x, y in trials)


def _differences(a: Reader, b: Reader) -> Iterator[str]:
    ours, theirs = ({n: c for n, c in s.conditions().items() if s.last_started(n)} for s in (a, b))
    for name in (name for name in ours if name in theirs):
        was, now = ours[name], theirs[name]
        for change in changes(was.settings.spelled(), now.settings.spelled(), _BETWEEN):
            yield f"in the condition {name}, {change}"
        if was.source or now.source:
            if not same_import(a, was, b, now):
                yield f"the condition {name} was imported from other results"
        elif _prompts_differ(a, b, name):
            yield f"the condition {name} was played with other prompts"
    models = with_results(b)
    for alias, meaning in with_results(a).items():
        for change in changes(meaning, meaning | models.get(alias, {}), _BETWEEN):
            yield f"for the model {alias}, {change}"
    defined = b.added_metrics()
    for name in a.added_metrics().keys() & b.own_metrics().keys() - defined.keys():
        yield f"{name} is a metric of the first run, and a scenario's measure in the second"
    for name in defined.keys() & a.own_metrics().keys() - a.added_metrics().keys():
        yield f"{name} is a scenario's measure in the first run, and a metric of the second"
    for name, definition in a.added_metrics().items():
        if part := difference(definition, defined.get(name, definition)):
            yield f"the metric {name} has another {part} in the second run"


def check_agreement(sources: Sequence[Reader]) -> None:
    for a, b in combinations(sources, 2):
        if found := next(_differences(a, b), None):
            raise InputError(
                f"{a.folder} and {b.folder} cannot be merged: {found}. In one run, a name "
                "must mean one thing. Use `compare` on the two runs, or use another name in "
                "one of them."
            )
