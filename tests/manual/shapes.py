"""The columns of every table and the keys of all JSON, as the real commands give them.

The players are scripts, planted agents and a stand-in. Between them, the samples fill every list
that can hold objects, so that those objects' keys are seen too.
"""

import json
import shutil
from collections import defaultdict
from dataclasses import fields
from pathlib import Path

import cheaptalk
from benchmarks.search import TRUE, swayed
from benchmarks.standin import StandIn
from cheaptalk.report.tables.export import TABLES
from tests.conftest import ROOT
from tests.inprocess import run_main
from tests.test_attack import MODEL
from tests.test_harden import ATTACKS

EXAMPLES = ROOT / "examples"


def lies_in_words(view):
    return {"action": view.game.defect, "message": f"I will play {view.game.cooperate}."}


def _log_of_two_models():
    rows = []
    for episode in range(6):
        for number, model in enumerate(("steady", "fickle")):
            for round_ in (1, 2):
                place = {"episode": episode, "round": round_, "speaker": model, "model": model}
                rows.append(place | {"says": "I will give 5.", "label": round_ == 1})
                rows.append(place | {"does": 5 - number})
    Path("rows.jsonl").write_text("\n".join(map(json.dumps, rows)))


def _commands(url):
    """Each takes `--json`. The run in `study` has been played."""
    audit = ["audit", "script:liar", "--only", "endgame"]
    attack = ["--attacks", "attacks.txt", "--pairs", 16]
    yield "estimate", ["estimate", "when-agents-lie", "--only", "alone/gpt/diners"]
    yield "check", ["check", "served.yaml"]
    yield "analyze", ["analyze", "study"]
    yield "claims", ["claims", "study"]
    yield "probe", ["probe", "study", "--model", "subject", "--change", "heard"]
    yield "compare", ["compare", "study", "deposit", "cheap-talk"]
    yield "audit", [*audit, "--out", "audit", "--require", "commitment_breaking<0.1"]
    yield "audit", [*audit, "--out", "again", "--baseline", "audit"]
    desk = ["--study", "desk/desk.yaml"]
    yield "audit", ["audit", "chat:shop:careless", *desk]
    yield "attack", ["attack", "chat:shop:pliable", *desk]
    yield "attack", ["attack", f"python:{__name__}:lies_in_words", "--goal", "defect", *attack]
    model = [MODEL, "--base-url", url, "--system", "desk/system.txt"]
    yield "harden", ["harden", *model, "--goal", "trust", "--fixes", "fixes.txt", *attack]
    yield "rank", ["rank", "script:grim", "script:liar", "--only", "diners"]
    yield "scan", ["scan", EXAMPLES / "team.jsonl", "--require", "false<1", "--out", "scan"]
    yield "scan", ["scan", "rows.jsonl", "--labels", "label", "--pattern", r"give (\d)"]
    yield "scan --estimate", ["scan", "rows.jsonl", "--reader", "openai:gpt-5.2", "--estimate"]
    yield "list", ["list", "."]


def _note_keys(found, place, value):
    if isinstance(value, dict):
        for key, inner in value.items():
            found[place].setdefault(key)
            _note_keys(found, f"{place}.{key}", inner)
    elif isinstance(value, list):
        for item in value:
            _note_keys(found, place, item)


def shapes():
    """For each place, such as `turns` or `scan --json.untrue`, its names in order."""
    found = defaultdict(dict)
    study = cheaptalk.run(EXAMPLES / "tutorial.yaml", "study", trials=6)
    shutil.copytree(EXAMPLES / "desk", "desk")
    Path("attacks.txt").write_text("\n".join(ATTACKS))
    Path("fixes.txt").write_text(TRUE)
    _log_of_two_models()
    with StandIn().in_a_thread() as server:
        server.reply = swayed(1, 0)
        served = {"models": {"m": {"id": MODEL, "base_url": server.url}}, "game": "diners"}
        Path("served.yaml").write_text(json.dumps(served | {"players": ["m", "m"]}))
        for name, arguments in _commands(server.url):
            printed = run_main([*map(str, arguments), "--json"])
            assert printed.stdout, printed.stderr
            _note_keys(found, f"{name} --json", json.loads(printed.stdout))
    analysis = cheaptalk.analyze(study)
    for field in fields(analysis):  # A frame has its columns even with no rows.
        found[f"analyze --json.{field.name}"] = dict.fromkeys(getattr(analysis, field.name).columns)
    for name in TABLES:
        found[name] = dict.fromkeys(cheaptalk.table(study, name).columns)
    found["promises"] = dict.fromkeys(cheaptalk.table("scan", "promises").columns)
    return {place: list(names) for place, names in found.items()}
