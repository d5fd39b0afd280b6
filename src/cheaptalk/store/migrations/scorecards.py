"""Turning the scorecard that formats 1 to 3 stored for an audit or a search into a result."""

import json
import re
import sqlite3

from cheaptalk.store.rows import Json

_OF_A_SEARCH = {"Found": "fail"}
_BETWEEN_SENTENCES = re.compile(r"(?<=\.) (?=[A-Z])")


def _outcome(card: Json) -> tuple[str, str]:
    if status := card.get("status"):
        return _OF_A_SEARCH.get(status, "done"), status
    if "reason" in card:  # An audit with no gate was stored as a pass.
        is_gated = not card["reason"].startswith(("Nothing could fail", "No requirement"))
        passed = card["passed"]
    else:  # Format 1 gave its verdicts only in a table.
        own = (table for table in card.get("tables", []) if table["id"] == "requirements")
        verdicts = [row[2] for table in own for row in table["rows"]]
        is_gated, passed = bool(verdicts), all(said.startswith("met") for said in verdicts)
    if not is_gated:
        return "done", "Not gated"
    return ("pass", "PASS") if passed else ("fail", "FAIL")


def _example(entry: Json) -> Json:
    place = {key: entry[key] for key in ("condition", "trial", "round", "seat") if key in entry}
    return {"title": entry["why"], "lines": entry.get("lines", []), "place": place}


def _result(card: Json) -> Json:
    outcome, status = _outcome(card)
    reason = card.get("reason", "The audit's result is in its tables.")
    headline, *evidence = _BETWEEN_SENTENCES.split(reason, maxsplit=1)
    return {
        "outcome": outcome,
        "status": status,
        "headline": headline,
        "evidence": evidence,
        "examples": list(map(_example, [*card.get("examples", []), *card.get("worst", [])])),
        "cautions": card.get("cautions", []),
        "tables": card.get("tables", []),
    }


def convert_scorecard(db: sqlite3.Connection) -> None:
    """An empty one is of a command that did not finish."""
    for (stored,) in db.execute("SELECT value FROM meta WHERE key = 'scorecard'").fetchall():
        if card := json.loads(stored):
            values = {"result": _result(card), "worse": card.get("worse", False)}
            rows = ((key, json.dumps(value)) for key, value in values.items())
            db.executemany("INSERT INTO meta VALUES (?, ?)", rows)
    db.execute("DELETE FROM meta WHERE key = 'scorecard'")
