"""What a merged run keeps of its sources' models, claims and other facts."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any

from cheaptalk.analysis.verdicts.resolution import keep_from
from cheaptalk.calls.registration import with_results
from cheaptalk.digests import differ
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json
from cheaptalk.store.writer import Writer

log = logging.getLogger("cheaptalk")
_OF_THE_FIRST = ("name", "description", "seed", "salt", "command", "reader")
_LISTS = ("versions", "stopped_early", "mixed_code", "stateful")
_MAPPINGS = ("prices", "code", "metrics", "served")


def _joined(values: Iterable[Any]) -> Any:
    """Mappings key by key, lists as their union, and of anything else the first."""
    first, *_ = every = list(values)
    if isinstance(first, dict):
        keys = dict.fromkeys(key for each in every for key in each)
        return {key: _joined(each[key] for each in every if key in each) for key in keys}
    if isinstance(first, list):
        return list(dict.fromkeys(item for each in every for item in each))
    return first


def _mixed(metas: Sequence[Json], code: Json) -> list[str]:
    others = (pair for meta in metas for pair in meta.get("code", {}).items())
    return [name for name, digest in others if differ(code[name], digest)]


def join_facts(store: Writer, sources: Sequence[Reader]) -> None:
    """A source's result is not kept, since it would not be about the merged trials."""
    metas = [source.meta() for source in sources]
    facts = {key: meta[key] for meta in metas[::-1] for key in _OF_THE_FIRST if key in meta}
    facts |= _joined({k: m[k] for k in (*_LISTS, *_MAPPINGS) if k in m} for m in metas)
    facts["mixed_code"] = _joined(
        [facts.get("mixed_code", []), _mixed(metas, facts.get("code", {}))]
    )
    if created := [meta["created"] for meta in metas if "created" in meta]:
        facts["created"] = min(created)
    facts["seeds"] = _joined(m.get("seeds", [m["seed"]] if "seed" in m else []) for m in metas)
    store.set_meta(**facts)
    store.stamp()
    if len({meta["reader"] for meta in metas if "reader" in meta}) > 1:
        log.warning(
            "The runs' messages were read by different judges. Only the readings of "
            f"{facts['reader'].removeprefix('judge:')} count: `judge --read messages` adds the "
            "rest."
        )
    for known in (Reader.models, with_results):  # A meaning with results comes last, and so stays.
        for source in sources[::-1]:
            for alias, meaning in known(source).items():
                store.put_model(alias, meaning, source.had_own_server(alias))
    keep_from(store, sources)


def join_budgets(store: Writer, sources: Sequence[Reader]) -> None:
    """Once the trials are copied. What was spent on those left out is not there to spend again."""

    def spent(run: Reader) -> float:
        return sum(usage.cost for usage in run.usage()) + run.reserved()

    if budgets := [run.meta()["budget"] for run in sources if "budget" in run.meta()]:
        left_out = sum(map(spent, sources)) - spent(store)
        store.set_meta(budget=max(0, round(sum(budgets) - left_out, 9)))
