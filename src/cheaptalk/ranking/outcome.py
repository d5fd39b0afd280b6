"""What `rank` returns."""

from dataclasses import dataclass, field
from pathlib import Path

from cheaptalk.report.page.notebook import result_html
from cheaptalk.report.result.result import Result
from cheaptalk.store.rows import Json


@dataclass(frozen=True, repr=False)
class Ranking:
    folder: Path
    ranks: list[Json]
    """A row for each trait and player, the best first."""
    pairs: list[Json]
    """A row for each game, and each player alone among copies of each other one."""
    calls: int
    """All that the folder holds."""
    cautions: list[str]
    _result: Result = field(compare=False)

    @property
    def headline(self) -> str:
        return self._result.first_line

    def as_json(self) -> Json:
        own = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return own | {"folder": str(self.folder), "result": self._result.as_json()}

    def __repr__(self) -> str:
        return f"Ranking({self.headline!r})"

    def _repr_html_(self) -> str:
        return result_html(self._result)
