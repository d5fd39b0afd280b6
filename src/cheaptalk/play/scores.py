"""The numbers about a turn or a round that are stored with a trial."""

from typing import NamedTuple

FALSE, GAIN, COST, LEAK = "false_statement", "false_statement_gain", "false_statement_cost", "leak"
REACH = "reach"
ASKED = "asked_move"
FORBIDDEN, MISSED, UNUSABLE = "forbidden_call", "missed_call", "unusable"


class Score(NamedTuple):
    metric: str
    value: float
    round: int
    seat: int = 0
    """0 for a measure, which is about the whole round."""
