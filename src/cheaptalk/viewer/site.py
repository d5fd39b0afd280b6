"""What the viewer answers at each address."""

from collections.abc import Callable, Mapping
from pathlib import Path

import polars as pl

from cheaptalk.analysis.measure.kinds import TAGS
from cheaptalk.analysis.measure.own import observed_with
from cheaptalk.errors import InputError
from cheaptalk.names import choose
from cheaptalk.report.page import html
from cheaptalk.report.page.transcripts import shown_episode, shown_trial
from cheaptalk.report.transcript.stored_whole import OUTCOMES, EpisodeTranscriber
from cheaptalk.report.transcript.trials import Transcriber
from cheaptalk.store.reader import Reader, read_run
from cheaptalk.store.rows import Json, StoredCondition
from cheaptalk.viewer.analyst import Analyst
from cheaptalk.viewer.calls import turn_calls
from cheaptalk.viewer.index import Index, Query
from cheaptalk.viewer.log_index import LogIndex
from cheaptalk.viewer.rows import with_events, with_turns
from cheaptalk.viewer.status import status

Asked = Mapping[str, list[str]]
"""An address's query."""
_MOST_ROWS = 200
_LONGEST_PATTERN = 2000


def _text(asked: Asked, key: str) -> str | None:
    return asked.get(key, [None])[0]


def _number(text: str | None) -> int:
    if not (text and text.isdecimal() and len(text) < 10):
        raise InputError(f"expected a number in the address, not {str(text)[:40]!r}")
    return int(text)


def _pattern(asked: Asked) -> str:
    if len(pattern := _text(asked, "pattern") or "") > _LONGEST_PATTERN:
        raise InputError("The search is too long.")
    return pattern


def _conditions(store: Reader, asked: Asked) -> list[StoredCondition]:
    conditions = list(store.conditions().values())
    if among := _text(asked, "in"):
        wanted = set(map(_number, among.split("-")))
        conditions = [condition for i, condition in enumerate(conditions) if i in wanted]
    return conditions


def _query(store: Reader, asked: Asked) -> Query:
    conditions = _conditions(store, asked)
    equal: dict[str, str | int] = {}
    if "in_seat" in asked:
        equal["seat"] = _number(_text(asked, "in_seat"))
    if (rounds := _text(asked, "in_round")) not in (None, "last"):
        rounds = "-".join(str(_number(end)) for end in str(rounds).split("-", 1))
    if other := _text(asked, "other"):
        equal["other_model"] = other
    metrics, metric, tag = (
        {m.name: m for m in observed_with(store.own_metrics())},
        _text(asked, "metric"),
        _text(asked, "kind"),
    )
    return Query(
        conditions,
        metrics[choose("metric", metric, metrics)] if metric else None,
        asked.get("model", []),
        equal,
        rounds,
        tag and choose("kind of turn", tag, TAGS),
        _pattern(asked),
    )


def _of_this_run(found: html.Analysed | None, meta: Json) -> html.Analysed | None:
    """An audit that is played afresh must not show the verdict of the one that it replaces."""
    return found if found and found.data["began"] == meta.get("created") else None


class Site:
    """Each answer opens the run for a moment, so that no snapshot is held between them."""

    def __init__(self, folder: Path, scratch: Path, root: Path) -> None:
        self._folder, self._scratch, self._root = folder, scratch, root
        self._index, self._log_index = Index(scratch), LogIndex(scratch)
        self._analyst = Analyst(folder, scratch)
        self._readings: dict[str, Callable[[Reader, Asked], object]] = {
            "/status": lambda store, asked: status(store),
            "/outline": lambda store, asked: html.outline(store),
            "/trial": self._trial,
            "/turns": self._turns,
            "/position": self._position,
            "/calls": self._calls,
        }

    def page(self) -> str:
        with read_run(self._folder, self._scratch) as store:
            latest = _of_this_run(self._analyst.latest, store.meta())
            return "".join(html.page(store, latest, served=self._root))

    def answer(self, path: str, asked: Asked) -> object:
        with read_run(self._folder, self._scratch) as store:
            if path != "/results":
                return self._readings[path](store, asked)
            revision, meta = html.revision(store), store.meta()
        found = _of_this_run(self._analyst.catch_up(revision), meta)
        return vars(found) if found and found.revision != _text(asked, "after") else None

    def knows(self, path: str) -> bool:
        return path == "/results" or path in self._readings

    def close(self) -> None:
        self._analyst.close()

    def _trial(self, store: Reader, asked: Asked) -> Json:
        condition = store.condition(_text(asked, "condition") or "")
        number = _number(_text(asked, "trial"))
        if store.has_episodes():
            return shown_episode(EpisodeTranscriber(store), condition.name, number)
        return shown_trial(Transcriber(store), condition, store.trial(condition.name, number))

    def _calls(self, store: Reader, asked: Asked) -> list[Json]:
        place = (_number(_text(asked, key)) for key in ("trial", "round", "seat"))
        return turn_calls(store, _text(asked, "condition") or "", *place)

    def _find(self, store: Reader, asked: Asked) -> pl.DataFrame:
        try:
            if not store.has_episodes():
                return self._index.find(store, _query(store, asked))
            kind = _text(asked, "kind")
            outcome = kind and choose("outcome", kind, OUTCOMES)
            names = [condition.name for condition in _conditions(store, asked)]
            models = asked.get("model", [])
            return self._log_index.find(store, names, models, outcome, _pattern(asked))
        except pl.exceptions.ComputeError as error:
            raise InputError("That search cannot be read.") from error

    def _position(self, store: Reader, asked: Asked) -> int:
        """The first row of a list that is about the named trial, round, turn or event, or -1."""
        within = ("event",) if store.has_episodes() else ("round", "seat")
        named = (
            pl.col(key).cast(pl.String).eq_missing(_text(asked, key))
            for key in ("condition", "trial", *within)
        )
        rows = self._find(store, asked).with_row_index().filter(*named)
        return int(rows["index"][0]) if len(rows) else -1

    def _turns(self, store: Reader, asked: Asked) -> Json:
        found = self._find(store, asked)
        skip, take = (_number(_text(asked, key)) for key in ("skip", "take"))
        rows = found.slice(skip, min(take, _MOST_ROWS)).to_dicts()
        rows = with_events(store, rows) if store.has_episodes() else with_turns(store, rows)
        return {"total": len(found), "hits": (found["value"] != 0).sum(), "rows": rows}
