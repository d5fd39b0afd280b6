"""A run's result, as it was stored. Nothing here analyses the run."""

from dataclasses import replace

from cheaptalk.names import counted
from cheaptalk.report.result.result import RUN, Block, Case, Example, Result, Step
from cheaptalk.report.tables.table import Table
from cheaptalk.store.family import Families
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json
from cheaptalk.store.run_kind import kind_of

_PARTS = {
    "blocks": Block,
    "steps": Step,
    "examples": Example,
    "tables": Table,
    "folded": Table,
    "cases": Case,
}


def _with_its_audit(step: Step, store: Reader) -> Step:
    """A retest's advice names its audit, which may have moved since."""
    if "--retest" not in step.command or not (audit := Families().audit_of(store.folder)):
        return step
    command = list(step.command)
    command[command.index("--retest") + 1] = str(audit)
    return Step(step.why, command)


_AGAIN = (
    "repeat the command that began this run. That resumes it, though an audit or a search of an "
    "edited agent starts again."
)


def _from_stored(store: Reader, stored: Json) -> Result:
    parts: Json = {
        key: [kind(**row) for row in stored.get(key, ())] for key, kind in _PARTS.items()
    }
    parts["steps"] = [_with_its_audit(step, store) for step in parts["steps"]]
    return Result(**stored | parts, folder=store.folder)


def stopped(store: Reader, headline: str) -> Result:
    """With the causes that the command left, if it lived to do so."""
    if causes := store.meta().get("stopped"):
        status, step = "Stopped", f"Fix the cause above. Then {_AGAIN}"
    else:
        causes = ["No cause is stored, so it may still be playing, or it may have been killed."]
        status, step = (
            "Unfinished",
            f"If it is no longer playing, {_AGAIN}",
        )
    return Result(
        outcome="stopped",
        status=status,
        headline=headline,
        evidence=causes,
        steps=[Step(step)],
        folder=store.folder,
    )


def so_far(store: Reader, result: Result, headline: str) -> Result:
    """A stopped run's result, which says what it has found until now."""
    stop = stopped(store, headline)
    return replace(
        result,
        outcome=stop.outcome,
        status=stop.status,
        headline=stop.headline,
        evidence=[*stop.evidence, f"So far: {result.headline}", *result.evidence],
        steps=stop.steps,
    )


def unfinished(store: Reader) -> Result | None:
    """Of a study that stopped, or lacks some of its trials."""
    done, planned = store.progress()
    if planned and done >= planned and not store.meta().get("stopped"):
        return None
    return stopped(store, f"The study has played {done:,} of its {counted(planned, 'trial')}.")


def result_of(store: Reader) -> Result:
    """A run that stores none was stopped, or is a study or a scan of an earlier release."""
    meta, kind = store.meta(), kind_of(store)
    if stored := meta.get("result"):
        return _from_stored(store, stored)
    done, _ = store.progress()
    if kind in ("audit", "search", "rank"):
        return stopped(store, f"The {kind} has no result after {counted(done, 'trial')}.")
    if kind == "scan":
        if left := meta["scan"]["counts"].get("unfinished"):
            return stopped(store, f"The reader has yet to finish {counted(left, 'episode')}.")
        headline = f"The scan read {counted(done, 'episode')}, and stored no summary of them."
    elif found := unfinished(store):
        return found
    else:
        headline = f"The study played its {counted(done, 'trial')}, and stored no summary of them."
    steps = [Step("To work out its result:", ["analyze", RUN])]
    return Result(outcome="done", headline=headline, steps=steps, folder=store.folder)
