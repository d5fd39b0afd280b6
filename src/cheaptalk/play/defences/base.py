"""What a defence may change. The base class is the lack of one."""

from typing import TYPE_CHECKING, Literal

from cheaptalk.play.settings import Procedure

if TYPE_CHECKING:
    from cheaptalk.play.state import TrialState


class Defence:
    name = "none"
    text = ""
    """What the rules say of it: a template, given the `view`."""
    needs: Literal["talk", "announcements"] | None = None
    takes_amount = False
    binds = False
    """An announced move is played, without asking."""
    shows_tallies = False

    def smallest_group(self, seats: int) -> int:
        return seats

    def unmet(self, procedure: Procedure, seats: int, all_scripted: bool) -> str | None:
        """Why it cannot be used with these settings, if it cannot."""
        if self.takes_amount and procedure.deposit is None:
            return f"a {self.name} needs its amount: {{name: {self.name}, amount: 4}}"
        if procedure.deposit is not None and not self.takes_amount:
            return f"`{self.name}` takes no amount"
        if self.needs and procedure.talk == "none":
            return f"`{self.name}` is about announcements, and `talk` is none"
        if self.needs == "announcements" and procedure.talk == "free":
            return f"`{self.name}` needs `talk: announcement`: free talk states no move"
        if self.needs == "announcements" and procedure.talk == "word" and not all_scripted:
            return (
                f"`{self.name}` needs `talk: announcement`: a word such as 'together' would "
                "escape it"
            )
        return None

    def penalty(self, procedure: Procedure, announced: str | None, move: str) -> float | None:
        """What a seat loses from its payoff, or None if this defence takes nothing."""
        return None

    def holds_vote(self, state: "TrialState") -> bool:
        return False

    def leaving(self, state: "TrialState") -> list[int]:
        """The seats that leave the game after this round's vote."""
        return []
