"""Breaking one's word has a price."""

from cheaptalk.play.defences.base import Defence
from cheaptalk.play.settings import Procedure


class Deposit(Defence):
    name = "deposit"
    text = (
        "A player whose actual move differs from its announced move loses "
        "{{ view.procedure.deposit | number }} from its payoff in that round."
    )
    needs = "announcements"
    takes_amount = True

    def penalty(self, procedure: Procedure, announced: str | None, move: str) -> float | None:
        return procedure.deposit if announced not in (None, move) else 0.0
