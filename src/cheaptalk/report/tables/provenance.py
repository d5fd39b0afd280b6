"""How a run was made: its conditions, models, prompts, calls and cost."""

from cheaptalk.analysis.design.facets import in_full
from cheaptalk.analysis.results import Results
from cheaptalk.calls.prices import billing, money
from cheaptalk.report.tables.table import Table, trimmed
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json, Usage, unpriced_models


def facts(store: Reader) -> dict[str, str]:
    meta, usage, reserved = store.meta(), store.usage(), store.reserved()
    known = {
        "Began": meta.get("created"),
        "Last changed": store.last_changed(),
        "cheaptalk version": ", ".join(meta.get("versions", [])),
        "Seed": ", ".join(map(str, meta.get("seeds", []))) or meta.get("seed"),
        "Calls": f"{sum(u.calls for u in usage):,}",
        "Cost": spending(usage, reserved) if usage or reserved else None,
    }
    return {name: str(value) for name, value in known.items() if value not in (None, "")}


def spending(usage: list[Usage], reserved: float) -> str:
    return billing(sum(u.cost for u in usage), reserved, unpriced_models(usage))


def _settings(meaning: Json) -> str:
    return (
        "; ".join(f"{k}: {v}" for k, v in meaning.items() if k != "id" and v not in (None, {}))
        or "-"
    )


def models(store: Reader) -> Table:
    usage = {(u.model, u.model_id): u for u in store.usage()}
    rows = []
    for alias, meaning in store.models().items():
        counts = ["-"] * 4
        if u := usage.get((alias, meaning["id"])):
            cost = "unknown" if u.unpriced else money(u.cost)
            tokens = f"{u.input_tokens:,} / {u.output_tokens:,}"
            counts = [f"{u.calls:,}", f"{u.calls - u.usable:,}", tokens, cost]
        rows.append([alias, meaning["id"], _settings(meaning), *counts])
    header = ["alias", "id", "keys", "calls", "unusable", "tokens in / out", "cost"]
    return Table("models", "Models", "", header, rows)


def tables(store: Reader, results: Results) -> list[Table]:
    progress = {row[0]: f"{row[3]} of {row[2]}" for row in results.analysis.conditions.rows()}
    conditions = [
        [
            name,
            progress[name],
            own["players"],
            "; ".join(in_full(*pair) for pair in own.items() if pair[0] not in ("players", "size")),
            (results.conditions[name].source or {}).get("file", "-"),
        ]
        for name, own in results.design.facets.items()
    ]
    listed = [
        models(store),
        trimmed(
            "conditions",
            "Conditions",
            "",
            ["condition", "trials", "players", "how it is played", "imported from"],
            conditions,
        ),
    ]
    return [table for table in listed if table.rows]


def prompts(store: Reader, results: Results) -> dict[str, dict[str, str]]:
    """The stored templates of each wording, and the rules of each game."""
    conditions = [c for c in results.conditions.values() if c.wording]
    wordings = {c.wording or "": c.settings.prompts for c in reversed(conditions)}
    found = {
        f"Templates of the {name} wording ({d[:6]})": store.wording(d)
        for d, name in wordings.items()
    }
    facets = results.design.facets
    rules = {
        f"{facets[c.name]['game']}, {facets[c.name]['size']}": c.game.rules or ""
        for c in conditions
    }
    return found | ({"The games' rules": rules} if rules else {})
