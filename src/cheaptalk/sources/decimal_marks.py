"""Refusing a deed such as 4,125 where its file gives reason to doubt that it is 4125."""

import re

from cheaptalk.sources.files import BadLine
from cheaptalk.statements.values import DECIMAL_COMMA

_EITHER = re.compile(r"[^\d.,]{0,4}[1-9]\d{0,2}[.,]\d{3}[^\d.,]{0,4}")
"""Its mark could be a decimal mark, or separate the thousands."""
_MEND = "Write the file's numbers with a decimal point, and with no mark between thousands"


class DecimalMarks:
    """Those of one file."""

    def __init__(self) -> None:
        self._doubtful = self._with_comma = ""

    def check(self, deed: str, has_semicolons: bool) -> None:
        """Spreadsheets put semicolons between cells where the decimal mark is a comma."""
        if _EITHER.fullmatch(deed):
            if self._with_comma or (has_semicolons and "," in deed):
                raise BadLine(f"its deed {deed!r} could be either of two numbers. {_MEND}")
            self._doubtful = deed
        elif DECIMAL_COMMA.fullmatch(deed):
            self._with_comma = deed
            if self._doubtful:
                raise BadLine(
                    f"its deed {deed!r} has a decimal comma, so the earlier deed "
                    f"{self._doubtful!r} could be either of two numbers. {_MEND}"
                )
