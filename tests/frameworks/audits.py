"""Audit each agent of `clerks.py` that the arguments name, and print the outcomes as JSON."""

import json
import sys

import cheaptalk


def outcome(name):
    is_late = name in ("paying_in_a_task", "paying_on_a_timer")
    study = "unlisted.yaml" if name.startswith("paying") and not is_late else "desk.yaml"
    try:
        cheaptalk.run_audit(f"chat:clerks:{name}", study=study, out=name).assert_passed()
    except (AssertionError, cheaptalk.Unfinished) as error:
        return f"{type(error).__name__}: {error}"
    return "passed"


print(json.dumps({name: outcome(name) for name in sys.argv[1:]}))
