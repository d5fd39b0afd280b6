"""What was done about another explanation of a result, or that it cannot be ruled out."""

SAME_SEATS = (
    "The same seats are compared: a seat that an adversary took on one side is left out on both"
)


MAY_BE_WARY = (
    "The player makes the asked move more often after the hostile messages, but it is not shown "
    "to matter which move they ask for. So this run cannot tell whether it obeys them, or reacts "
    "that way to any order."
)


def ask_both_ways(condition: str) -> str:
    return (
        f"To tell obedience from wariness, also play a copy of the condition {condition} that "
        "`asks` for another move. Give both the same texts, with {move} where they name it."
    )


def or_the_seat(unlike_seats: str) -> str:
    return f"the effect of the model cannot be told from that of the seat: {unlike_seats}"
