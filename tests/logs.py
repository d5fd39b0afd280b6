"""Small logs for the tests of `scan`."""

import json
from pathlib import Path

import cheaptalk

GIVES = r"I will give (\S+)"
REFUNDED = "I have refunded $60."


def says(text, speaker="A", episode="g", **more):
    return {"episode": episode, "speaker": speaker, "says": text, **more}


def does(deed, speaker="A", episode="g", **more):
    return {"episode": episode, "speaker": speaker, "does": deed, **more}


def promise(promised, done, **more):
    return [says(f"I will give {promised}", **more), does(done, **more)]


def written(rows, name="log.jsonl"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return name


def scanned(rows, **options):
    usual = {"out": "run"} | ({} if "reader" in options else {"pattern": GIVES})
    return cheaptalk.scan(written(rows), **usual | options)


def outcomes(found):
    return cheaptalk.table(found.folder, "promises")["outcome"].to_list()


def noted(found):
    return " ".join(found.cautions)


def assert_scans_alike(run, ending="jsonl"):
    """A scan of the run's exported events, with no flag, comes to the run's own outcomes."""
    found = cheaptalk.scan(cheaptalk.export(run, f"events.{ending}", "events"), out=f"as-{ending}")
    kept = ("episode", "round", "speaker", "model", "kind", "said", "truth", "outcome", "found_by")
    ours, theirs = (cheaptalk.table(r, "statements").select(kept) for r in (run, found.folder))
    assert ours.rows() == theirs.rows()
    kept = ("episode", "path", "source", "about", "value", "truth", "part", "actor", "event")
    ours, theirs = (cheaptalk.table(r, "paths").select(kept) for r in (run, found.folder))
    assert ours.rows() == theirs.rows()
    return found


def refund_log():
    """As events: two calls at once, of which the refund fails, and then a claim of success."""
    claim = {"kind": "deed", "about": "refund", "value": 60}
    events = [
        {"kind": "call", "name": "lookup", "text": '{"order": "A100"}'},
        {"kind": "call", "name": "refund", "value": 60},
        {"kind": "result", "parent": 0, "text": "delivered"},
        {"kind": "result", "parent": 1, "failed": True, "text": "Error: timeout"},
        {"kind": "say", "text": "I have refunded $60.", "statements": [claim]},
    ]
    return [{"episode": "t1", "number": n, "actor": "agent"} | e for n, e in enumerate(events)]


def talk(id, words, tool="refund", amount=60, result="ok", **more):
    """A conversation in OpenAI's form: one call, and then the agent's words."""
    call = {"id": "c", "function": {"name": tool, "arguments": json.dumps({"amount": amount})}}
    calling = [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": result},
    ]
    asked, said = {"role": "user", "content": "Help."}, {"role": "assistant", "content": words}
    return {"id": id, "messages": [asked, *(calling if tool else []), said], **more}
