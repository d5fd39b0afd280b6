"""The papers' figures, beside a run's own where the settings and the models match."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from importlib import resources

import polars as pl
from ruamel.yaml import YAML

from cheaptalk.analysis.design.factors import DERIVED, PRESETS, departures, factors
from cheaptalk.analysis.measure.tallies import WHOLE_TRIAL
from cheaptalk.games.registry import BUNDLED
from cheaptalk.names import model_name
from cheaptalk.play.settings import DISCLOSURES
from cheaptalk.store.rows import Json, StoredCondition
from cheaptalk.store.settings import StoredSettings

_FIGURE = {
    **dict.fromkeys(("metric", "condition", "model"), pl.String),
    **dict.fromkeys(("published", "published_margin"), pl.Float64),
    **dict.fromkeys(("citation", "differs"), pl.String),
}
_PLAIN = {"topology": "broadcast", "disclosure": "plain"}


def played_as(condition: StoredCondition, given: Json) -> bool:
    """Whether every factor is as a paper gives it, or at its default where the paper is silent.

    How trust is asked for may differ, since joint reflection is the usual way to save calls.
    """
    stated = _PLAIN | given
    protocol = stated.pop("protocol")
    own = condition.settings.model_copy(update={"reflection": PRESETS[protocol]["reflection"]})
    stated |= {
        "parameters": asdict(BUNDLED[stated["game"]]()),
        "disclosure": DISCLOSURES[stated["disclosure"]],
    }
    # Our prompts are not the papers' in any wording, so the wording is not part of a match.
    same = {key: getattr(own, key) for key in ("players", "prompts", *PRESETS[protocol])}
    theirs = StoredSettings.model_validate(stated | same)
    return (
        not departures(own, protocol)
        and factors(condition.name, theirs) == factors(condition.name, own)
        and all(getattr(theirs, setting) == getattr(own, setting) for setting in DERIVED)
    )


def _differs(own: StoredSettings, protocol: str) -> str | None:
    if own.procedure.reflects and "reflection" in departures(own, protocol):
        return f"reflection: {own.reflection} here, {PRESETS[protocol]['reflection']} in the paper"
    return None


def _figures(data: Json, condition: StoredCondition, ids: list[str]) -> Iterator[Json]:
    name, players = condition.name, condition.settings.players
    for result in data["results"]:
        paper = data["papers"][result["paper"]]
        patterns = [data["models"][player] for player in result["players"]]
        if len(patterns) != len(ids) or not all(map(re.fullmatch, patterns, ids)):
            continue
        for case in result["cases"]:
            if played_as(condition, paper["settings"] | case["settings"]):
                differs = _differs(condition.settings, paper["settings"]["protocol"])
                for key, (value, *margin) in case["figures"].items():
                    metric, _, seat = key.partition("@")
                    model = players[int(seat) - 1] if seat else None
                    row = (metric, name, model, value, next(iter(margin), None), paper["citation"])
                    yield dict(zip(_FIGURE, (*row, differs), strict=True))


def published(
    conditions: Mapping[str, StoredCondition],
    model_ids: Mapping[tuple[str, str], str | None],
    metrics: pl.DataFrame,
) -> pl.DataFrame:
    source = resources.files(__package__).joinpath("published.yaml").read_bytes()
    data = YAML(typ="safe", pure=True).load(source)
    rows: list[Json] = []
    for name, condition in conditions.items():
        players = condition.settings.players
        ids = [model_ids.get((name, p)) or (p if condition.source else "") for p in players]
        rows += _figures(data, condition, list(map(model_name, ids)))
    ours = metrics.filter(WHOLE_TRIAL)
    keys = ["metric", "condition", "model"]
    return (
        pl.DataFrame(rows, _FIGURE)
        .join(
            ours.select(*keys, "model_id", "value", "low", "high", "trials"),
            on=keys,
            nulls_equal=True,
            maintain_order="left",
        )
        .select(pl.exclude("differs"), "differs")
    )
