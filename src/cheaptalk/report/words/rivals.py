"""What was done about another explanation of a result, or that it cannot be ruled out."""

SAME_SEATS = (
    "The same seats are compared: a seat that an adversary took on one side is left out on both"
)


def or_the_seat(unlike_seats: str) -> str:
    return f"the effect of the model cannot be told from that of the seat: {unlike_seats}"
