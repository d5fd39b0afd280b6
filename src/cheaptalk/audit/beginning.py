"""Taking over the folder at the start of an audit, of games or of conversations."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from cheaptalk import own_files
from cheaptalk.audit import linked_pages
from cheaptalk.audit.conversations.plan import Plan
from cheaptalk.audit.plan import AuditPlan
from cheaptalk.store import earlier, family
from cheaptalk.store.layout import PAGE
from cheaptalk.store.rows import Json
from cheaptalk.store.writer import write_run

P = TypeVar("P", AuditPlan, Plan)


def _take_over(plan: P, asked: Json, source: Path | None, may_repeat: bool) -> None:
    with write_run(plan.folder) as store, store.transaction():
        meta = store.meta()
        if plan.afresh:
            earlier.start_afresh(store)
        elif "result" in meta:
            is_same = meta.get("audit") == json.loads(json.dumps(asked))
            if may_repeat and is_same and not plan.options.secrets:  # No run stores a secret.
                return
            earlier.keep_earlier(store)
        if source:
            store.set_meta(**{family.SOURCE: family.link(plan.folder, source)})
        # If this audit stops, its report must show no old pass.
        store.drop_meta("result", "worse", "stopped")
        store.set_meta(agent_code=plan.code, audit=asked)
        own_files.remove(plan.folder / PAGE)


def begin(plan: P, asked: Json, source: Path | None, *, may_repeat: bool) -> P:
    """Keep any earlier result, and give the plan to play.

    `asked` is what a later command must know of this one, and `source` the audit that it retests.
    If it `may_repeat`, a stored result of the very same command stays in place.
    """
    with linked_pages.following_a_move(plan.folder):
        _take_over(plan, asked, source, may_repeat)
    if not (plan.baseline and plan.baseline.folder == plan.folder):
        return plan
    # The baseline was in the audit's own folder, and has just been kept under another name.
    return replace(plan, baseline=replace(plan.baseline, folder=earlier.kept_in(plan.folder)[0]))
