"""Which two runs `compare` can call better or worse."""

from pathlib import Path

import cheaptalk
from cheaptalk.audit.comparison import compare_audits
from cheaptalk.audit.folder import audit_in
from cheaptalk.report.result.result import Result
from cheaptalk.scanning.comparison import compare_scans
from cheaptalk.store.reader import read_run


def better_or_worse(a: Path, b: Path) -> Result | None:
    """None unless both are audits, or both are scans."""
    with read_run(a) as ours, read_run(b) as theirs:
        if ours.is_scan() and theirs.is_scan():
            return compare_scans(ours, theirs, cheaptalk.compare(a, other=b))
        if (held_a := audit_in(ours)) and (held_b := audit_in(theirs)):
            return compare_audits(ours, held_a, theirs, held_b)
    return None
