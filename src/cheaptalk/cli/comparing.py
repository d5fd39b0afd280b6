"""Which two runs `compare` can call better or worse."""

from pathlib import Path

import cheaptalk
from cheaptalk.audit.comparison import compare_audits
from cheaptalk.audit.conversations.comparison import compare_conversations
from cheaptalk.audit.conversations.stored import stored_in
from cheaptalk.audit.folder import audit_in
from cheaptalk.errors import InputError
from cheaptalk.report.result.result import Result
from cheaptalk.scanning.comparison import compare_scans
from cheaptalk.store.reader import read_run
from cheaptalk.store.run_kind import kind_of


def better_or_worse(a: Path, b: Path) -> Result | None:
    """None unless both are audits, or both are scans."""
    with read_run(a) as ours, read_run(b) as theirs:
        are_audits = kind_of(ours) == kind_of(theirs) == "audit"
        if are_audits and ours.has_conversations() != theirs.has_conversations():
            chats, games = (a, b) if ours.has_conversations() else (b, a)
            raise InputError(
                f"{chats} is an audit of conversations and {games} one of games, so they measure "
                "nothing in common"
            )
        if ours.is_scan() and theirs.is_scan():
            return compare_scans(ours, theirs, cheaptalk.compare(a, other=b))
        if (held_a := audit_in(ours)) and (held_b := audit_in(theirs)):
            return compare_audits(ours, held_a, theirs, held_b)
        if (chats_a := stored_in(ours)) and (chats_b := stored_in(theirs)):
            return compare_conversations(ours, chats_a, theirs, chats_b)
    return None
