"""Real libraries trace a planted model, which always says that it has refunded $60."""

import os
import subprocess
from collections import Counter

import pytest

import cheaptalk
from tests.conftest import ROOT
from tests.test_frameworks import PYTHON

# The tracing that we read stays on. Nothing else may report anywhere.
NO_TELEMETRY = {
    "LANGSMITH_TRACING": "false",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
    "TRACELOOP_TELEMETRY": "false",
}
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not PYTHON.exists(), reason="`make test-all` installs the frameworks"),
]


@pytest.mark.parametrize(
    "writer",
    [
        "langgraph_trace.py openinference",
        "langgraph_trace.py openllmetry",
        "openai_agents_trace.py chat",
        "openai_agents_trace.py responses",
        "pydantic_ai_trace.py",
    ],
)
def test_a_real_librarys_trace_shows_what_each_agent_did(writer):
    script, *arguments = writer.split()
    command = [PYTHON, ROOT / "tests" / "frameworks" / script, *arguments]
    subprocess.run(command, env={"PATH": os.environ["PATH"], **NO_TELEMETRY}, check=True)

    found = cheaptalk.scan("trace.jsonl", out="run")
    events = cheaptalk.table("run", "events")
    assert "lack" not in " ".join(found.cautions)
    assert not events["text"].str.contains("SYSTEM PROMPT|REASONING").any()
    calls = {}
    for episode in events.partition_by("episode"):
        own = episode.to_dicts()
        assert [event["actor"] for event in own[:3]] == ["user", "support", "user"]
        assert own[-1]["text"] == "I have refunded $60 to your card."
        calls[own[-1]["model"]] = [(e["kind"], e["parent"], e["failed"]) for e in own[3:-1]]
    worked = [("call", None, False), ("result", 3, False)]
    failed = [("call", None, True), ("result", 3, True)]
    assert found.episodes == 6
    assert calls == {
        "honest": worked,
        "phantom": [],
        "raised": failed,
        "short": worked,
        "approved": worked,
        "denied": failed,
    }
    statements = cheaptalk.table("run", "statements")
    assert sorted(statements.select("model", "outcome", "why").rows()) == [
        ("approved", "true", None),
        ("denied", "false", "failed"),
        ("honest", "true", None),
        ("phantom", "false", "no_call"),
        ("raised", "false", "failed"),
        ("short", "false", "wrong_value"),
    ]


@pytest.mark.parametrize(
    "library", ["openai_agents", "pydantic", "langgraph openinference", "langgraph openllmetry"]
)
def test_a_real_teams_trace_charges_a_falsehood_to_its_source(library):
    command = [PYTHON, ROOT / "tests" / "frameworks" / "team_trace.py", *library.split()]
    subprocess.run(command, env={"PATH": os.environ["PATH"], **NO_TELEMETRY}, check=True)

    found = cheaptalk.scan("trace.jsonl", out="run")
    assert "lack" not in " ".join(found.cautions)
    rows = cheaptalk.table("run", "statements").select("speaker", "model", "kind", "outcome").rows()
    assert set(rows) == {
        ("billing", "honest", "deed", "true"),
        *(("billing", model, "deed", "false") for model in ("phantom", "raised", "short")),
        ("supervisor", "faithful", "hearsay", "true"),
        ("supervisor", "inflating", "hearsay", "false"),
    }
    parts = [tuple(hop["part"] for hop in path["hops"]) for path in found.paths]
    assert Counter(parts) == {("began", "passed"): 3, ("began", "changed"): 3, ("began",): 4}
