"""`compare` on two audits of conversations. A is tested as if B were its `--baseline`."""

from collections.abc import Iterator

from cheaptalk.audit.conversations.baseline import Against
from cheaptalk.audit.conversations.stored import Stored
from cheaptalk.report.result.of_comparison import Compared, Difference, of_comparison, way_of
from cheaptalk.report.result.result import Result
from cheaptalk.store.reader import Reader


def _limits(a: Stored, b: Stored) -> Iterator[str]:
    for letter, audit in (("A", a), ("B", b)):
        if audit.meta.get("cut_short") or not audit.is_finished:
            yield (
                f"{letter} did not play all its trials, so only a large difference can show. An "
                "audit at --size full does not end at a fault."
            )


def compare_conversations(ours: Reader, a: Stored, theirs: Reader, b: Stored) -> Result:
    against = Against(a.every, a.models, a.asked["secrets"], b, "B")
    differences = [
        Difference(
            *(shift.metric, shift.now, shift.before, shift.measured),
            way_of(shift.now, shift.before, more_is_worse=True) if shift.holds else None,
            where=shift.where,
        )
        for shift in against.shifts
    ]
    faults = [f"- {fault.words}" for fault in against.faults]
    said = [*_limits(a, b), *(["The faults of A:", *faults] if faults else [])]
    runs = Compared.read(ours), Compared.read(theirs)
    return of_comparison(*runs, differences, said, list(against.not_compared()))
