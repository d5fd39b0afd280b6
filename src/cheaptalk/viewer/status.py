"""How far a run is, from what is cheap to read."""

from datetime import timedelta

from cheaptalk.calls import heartbeat
from cheaptalk.names import counted
from cheaptalk.report.tables.provenance import spending
from cheaptalk.statements.statement import BROKEN, UNTRUE
from cheaptalk.store.episodes import LogReader
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import LOG, Json

_LATEST = _PROBLEMS = 5


def _of_a_scan(store: Reader, done: int) -> Json:
    """It opens at its first finding."""
    log = LogReader(store)
    first = log.numbers(1, [BROKEN, UNTRUE]) or log.numbers(1)
    return {"latest": [], "first": {"condition": LOG, "trial": first[0]} if done else None}


def _at_its_example(store: Reader) -> Json:
    """A run of conversations opens at the fault that its result leads with."""
    examples = store.meta().get("result", {}).get("examples")
    return {"first": examples[0]["place"]} if examples and store.has_conversations() else {}


def status(store: Reader) -> Json:
    conditions, usage, beat = store.conditions(), store.usage(), heartbeat.read(store.folder)
    finished = {name: store.finished(name) for name in conditions}
    done, planned = sum(map(len, finished.values())), sum(c.trials for c in conditions.values())
    facts = [f"{done:,} of {counted(planned, 'trial')}"]
    if store.is_scan():
        facts = [counted(done, "episode")]
    if calls := sum(each.calls for each in usage):
        facts += [counted(calls, "call"), f"cost: {spending(usage, store.reserved())}"]
    if beat and beat.seconds_left:
        facts.append(f"about {timedelta(seconds=round(beat.seconds_left))} left")
    unusable = [
        f"{model}: {counted(times, 'unusable reply', 'unusable replies')}, because {problem}"
        for model, problem, times in store.problems()[:_PROBLEMS]
    ]
    return {
        "began": store.meta().get("created"),
        "playing": beat is not None,
        "finished": done,
        "planned": planned,
        "facts": facts,
        "failures": [*(beat.notes if beat else ()), *unusable],
        "latest": store.latest_trials(_LATEST),
        "first": next(({"condition": n, "trial": t[0]} for n, t in finished.items() if t), None),
    } | (_of_a_scan(store, done) if store.is_scan() else _at_its_example(store))
