"""One display of progress for all the steps of an audit."""

from dataclasses import dataclass, replace

from cheaptalk.audit.secrets import Secrets
from cheaptalk.calls.caller import Progress
from cheaptalk.workflow import OnProgress


@dataclass
class Display:
    """It shows trials, with the calls and the time of all steps so far."""

    show: OnProgress | None
    secrets: Secrets
    _shown = Progress(0, 0, 0, 0, None, None, ())

    def counting_on(self, aside: str | None = None, others: int = 0) -> OnProgress:
        """A step with no trials is shown `aside`. `others` are trials that it does not count."""
        before = self._shown

        def update(step: Progress) -> None:
            if aside:
                notes = (f"{step.done:,}/{step.total:,} {aside}", *step.notes)
                step = replace(step, done=before.done, total=before.total, notes=notes)
            self._shown = replace(
                step,
                done=step.done + others,
                total=step.total + others,
                notes=tuple(map(self.secrets.hidden_in, step.notes)),
                calls=before.calls + step.calls,
                seconds=before.seconds + step.seconds,
            )
            if self.show:
                self.show(self._shown)

        return update
