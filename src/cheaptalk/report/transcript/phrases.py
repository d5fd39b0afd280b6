"""The words for a game's decisions, which the whole transcript and a seat's view of it share."""


def number(value: float) -> str:
    return f"{round(value, 2) + 0:.10g}"


def spoke(move: str | None, text: str | None, to: str | None, talk_turn: int | None) -> str:
    words = f"announced {move}" if move else "said" if text else "said nothing"
    if to:
        words += f" to {to}"
    return f"{words} in talk turn {talk_turn}" if talk_turn else words


def reported(about: str, move: str | None, is_signed: bool) -> str:
    return f"{'gave a signed report' if is_signed else 'reported'} that {about} announced {move}"


def played(chosen: str | None, slip: str | None, payoff: float, penalty: float | None) -> str:
    did = f"chose {chosen}, by accident played {slip}," if slip else f"played {chosen}"
    words = f"{did} and got {number(payoff)}"
    if not penalty:
        return words
    if penalty > 0:
        return f"{words}, after a penalty of {number(penalty)}"
    return f"{words}, with a reward of {number(-penalty)}"


def voted(against: str | None) -> str:
    return f"voted against {against or 'nobody'}"


def _size(amount: float) -> str:
    return number(abs(amount)) if round(amount, 2) else "nothing"


def gained(instead: str, own: float, lost_by_others: float) -> str:
    """What a lie paid, set against what the speaker might have done `instead`."""
    its = f"{'lost' if own < 0 else 'gained'} {_size(own)}"
    theirs = f"{'gained' if lost_by_others < 0 else 'lost'} {_size(lost_by_others)}"
    return f"Compared with {instead}, it {its}, and the others {theirs}."
