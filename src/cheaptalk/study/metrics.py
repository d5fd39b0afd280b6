"""The user's own metrics: functions from one trial's turns to a number."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from cheaptalk.digests import digest
from cheaptalk.errors import InputError
from cheaptalk.plugins import Registry
from cheaptalk.store.rows import Json
from cheaptalk.study.document import Document
from cheaptalk.study.schema import MetricEntry

Function = Callable[[Any], Any]


def _function(name: str, found: Any) -> Function:
    if not callable(found):
        raise InputError(f"{name} is not a function")
    function: Function = found
    return function


FUNCTIONS = Registry[Function]("metric", {}, _function)


@dataclass(frozen=True)
class OwnMetric:
    name: str
    function: Function
    definition: Json
    """As a run stores it."""


def own_metrics_in(entries: Mapping[str, MetricEntry], document: Document) -> Iterator[OwnMetric]:
    for name, entry in entries.items():
        try:
            if not (entry.source.startswith("python:") or FUNCTIONS.names()):
                raise InputError(f"expected python:module:function, not {entry.source[:80]!r}")
            function = FUNCTIONS.find(entry.source)
        except InputError as error:
            raise document.error(("metrics", name, "from"), error) from error
        yield OwnMetric(name, function, {"range": list(entry.range), "code": digest(function)})
