"""The CSV files of "Byzantine Cheap Talk": one row for each agent in each round."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, FiniteFloat, ValidationError

from cheaptalk import files
from cheaptalk.errors import InputError
from cheaptalk.games.base import Game
from cheaptalk.games.registry import make_game
from cheaptalk.play.records import ADVERSARY, Turn
from cheaptalk.play.seating import network
from cheaptalk.play.settings import DISCLOSURES, TOPOLOGIES
from cheaptalk.play.state import Entry
from cheaptalk.sources.papers.recording import (
    ANONYMOUS,
    NotResults,
    Recording,
    Supplied,
    imported_trial,
    log,
    recording,
)
from cheaptalk.store.rows import Json
from cheaptalk.study.schema import MAX_ROUNDS, MAX_SEATS, MAX_TRIALS, Name

_HUB_ROLES = {"hub_is_adversary": "hub", "hub_is_honest": "spoke"}
# The first disclosure that a word in the file's or its folder's name tells of.
_EXPERIMENTS = {
    "silent": {"silent"},
    "explicit": {"topology", "explicit", "star"},
    "plain": {"byzantine", "hard", "soft"},
}


def _seat(agent: str) -> str | None:
    if agent and not re.fullmatch(r"agent[_ ]\d+", agent, re.IGNORECASE):
        raise ValueError("expected an agent such as Agent_1")
    return agent[len("agent_") :] or None


class _Row(BaseModel):
    line: int
    trial_id: int = Field(ge=1, le=MAX_TRIALS)
    condition: Name
    round: int = Field(ge=1, le=MAX_ROUNDS)
    agent_id: Annotated[int, BeforeValidator(_seat), Field(ge=1, le=MAX_SEATS)]
    model_family: Name
    word_broadcast: str
    action: str
    payoff: FiniteFloat
    reasoning: str
    is_adversary: bool
    hub_agent_id: Annotated[int | None, BeforeValidator(_seat)] = None
    action_parsing_failed: Annotated[bool, BeforeValidator(lambda cell: cell or False)] = False


_REQUIRED = [name for name, field in _Row.model_fields.items() if field.is_required()][1:]


def _records(path: Path, text: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with the line on which it starts."""
    header = re.search(r"^.*trial.id.*$", text[:10_000], re.IGNORECASE | re.MULTILINE)
    if header is None:
        raise NotResults("line 1: it has no trial_id column")
    csv.field_size_limit(files.MEGABYTE)
    stream = io.StringIO(text[header.start() :], newline="")
    reader = csv.reader(stream, delimiter=max(",;\t|", key=header[0].count), strict=True)
    above, line = text.count("\n", 0, header.start()), 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield above + line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {above + line}: {error}; is the file cut off?") from error


def _rows(path: Path, text: str) -> Iterator[_Row]:
    records = _records(path, text)
    line, header = next(records)
    header = [re.sub(r"[ -]", "_", name.lower()) for name in header]
    if missing := [name for name in _REQUIRED if name not in header]:
        cause = f"line {line}: it lacks the column {', '.join(missing)}"
        if 2 * len(missing) > len(_REQUIRED):
            raise NotResults(cause)
        raise InputError(f"{path}, {cause}")
    if twice := [name for name in _Row.model_fields if header.count(name) > 1]:
        raise InputError(f"{path}, line {line}: the column {twice[0]} is there twice")
    for line, cells in records:
        if any(cells[len(header) :]):
            raise InputError(f"{path}, line {line}: {len(cells)} cells under {len(header)} columns")
        fields = dict(zip(header, cells, strict=False))
        # A spreadsheet that separates with semicolons also writes decimal commas.
        fields["payoff"] = re.sub(r",(?=\d\d?$)", ".", fields.get("payoff", ""))
        try:
            yield _Row.model_validate(fields | {"line": line})
        except ValidationError as invalid:
            error = invalid.errors()[0]
            column, cause = str(error["loc"][0]), error["msg"].removeprefix("Value error, ")
            found = repr(fields[column][:60]) if column in fields else "missing"
            raise InputError(f"{path}, line {line}: {column} is {found}: {cause}") from invalid


def _decisions(path: Path, row: _Row, game: Game) -> list[Entry]:
    action = game.named_by(row.action.lower().removeprefix("hunt"))
    if action is None and not row.action_parsing_failed:
        raise InputError(
            f"{path}, line {row.line}: action is {row.action[:60]!r}, not Hunt Stag or Hunt Hare"
        )
    *_, talk, act = "", *re.split(r"\|\s*ACTION:", row.reasoning, maxsplit=1)
    made = partial(Entry, round=row.round, seat=row.agent_id)
    return [
        made(
            "talk",
            move=game.named_by(row.word_broadcast),
            message=row.word_broadcast or None,
            reasoning=talk.removeprefix("COMM:").strip() or None,
        ),
        made(
            "act", move=None if row.action_parsing_failed else action, reasoning=act.strip() or None
        ),
    ]


def _turn(row: _Row) -> Turn:
    return Turn(
        round=row.round,
        seat=row.agent_id,
        model=ADVERSARY if row.is_adversary else row.model_family,
        model_id=None,
        adversary=row.is_adversary,
        hub=row.agent_id == row.hub_agent_id,
        status="unusable" if row.action_parsing_failed else "ok",
        payoff=row.payoff,
    )


def _complete_trials(path: Path, rows: list[_Row]) -> dict[int, list[list[_Row]]]:
    """Each trial's rows by round and seat. Every trial must have them all, once."""
    placed: dict[tuple[int, int, int], _Row] = {}
    for row in rows:
        first = placed.setdefault((row.trial_id, row.round, row.agent_id), row)
        if first is not row:
            raise InputError(f"{path}, line {row.line}: it repeats the turn on line {first.line}")
    rounds, seats = max(r.round for r in rows), max(2, *(r.agent_id for r in rows))
    last_lines = {row.trial_id: row.line for row in rows}

    def at(trial: int, number: int, seat: int) -> _Row:
        if (row := placed.get((trial, number, seat))) is None:
            raise InputError(
                f"{path}, line {last_lines[trial]}: trial {trial} of {rows[0].condition} has no "
                f"row for Agent_{seat} in round {number}"
            )
        first = placed[trial, 1, seat]
        if (row.model_family, row.is_adversary) != (first.model_family, first.is_adversary):
            raise InputError(
                f"{path}, line {row.line}: model_family or is_adversary of Agent_{seat} differs "
                f"from line {first.line} of the same trial"
            )
        return row

    return {
        trial: [[at(trial, r, s) for s in range(1, seats + 1)] for r in range(1, rounds + 1)]
        for trial in sorted(last_lines)
    }


def _design(path: Path, condition: str, opening: list[_Row], supplied: Supplied) -> Json:
    """The network, disclosure and adversaries that the names imply, or the user supplies."""
    experiment = (path.resolve().parent.name if path.stem == ANONYMOUS else path.stem).lower()
    words = set(re.split(r"[^a-z]+", experiment))
    implied = next((d for d, telling in _EXPERIMENTS.items() if words & telling), None)
    topology = condition if condition in TOPOLOGIES else None
    if opening[0].hub_agent_id:
        topology = "star"
    if topology and supplied.topology not in (None, topology):
        log.warning(
            f"{path}: --topology is not used for {condition}, which the file calls {topology}."
        )
    topology = topology or supplied.topology or ("broadcast" if implied == "plain" else None)
    disclosure = supplied.disclosure or implied
    if unknown := [
        f"--{k}" for k, v in (("topology", topology), ("disclosure", disclosure)) if not v
    ]:
        log.warning(
            f"{path}: its name does not tell the experiment, so some keys of {condition} stay "
            f"unknown. Import into a new run with {' and '.join(unknown)} to supply them."
        )
    count, defect = sum(row.is_adversary for row in opening), supplied.defect
    if soft := re.fullmatch(r"soft_p(\d*\.?\d+)", condition):
        defect = float(soft[1]) if defect is None else defect
    elif defect is None and (condition in _HUB_ROLES or re.fullmatch(r"adv_\d+", condition)):
        defect = 1.0
    seat = _HUB_ROLES.get(condition, "random")
    return {
        "topology": topology,
        "disclosure": asdict(DISCLOSURES[disclosure]) if disclosure else None,
        "adversaries": {
            "count": count,
            "defect": defect if count else 1.0,
            "seat": seat,
            "model": None,
        },
    }


def _recording(path: Path, condition: str, rows: list[_Row], supplied: Supplied) -> Recording:
    game, grids = make_game("stag-hunt", supplied.parameters), _complete_trials(path, rows)
    opening = next(iter(grids.values()))[0]
    design, n = _design(path, condition, opening, supplied), len(opening)
    trials = []
    for number, grid in grids.items():
        rounds = [
            (list(map(_turn, seats)), [e for row in seats for e in _decisions(path, row, game)])
            for seats in grid
        ]
        topology, hub = design["topology"], grid[0][0].hub_agent_id
        links = network(topology, n, hub) if topology and (hub or topology != "star") else None
        names = tuple(f"Agent_{seat}" for seat in range(1, n + 1))
        all_actions = (design["disclosure"] or {}).get("all_actions")
        trials.append(imported_trial(number, names, links, all_actions, rounds))
    # An adversary's row may not name the model whose seat it took.
    families = {
        row.agent_id: row.model_family for row in sorted(rows, key=lambda r: not r.is_adversary)
    }
    procedure = {"plan": False, "talk": "word", "order": "simultaneous", "memory": "history"}
    settings = {"players": [families[seat] for seat in sorted(families)], **procedure, **design}
    return recording(path, condition, game, settings | {"reflection": None, "recall": True}, trials)


def read(path: Path, text: str, supplied: Supplied) -> list[Recording]:
    if supplied.players:
        log.warning(f"{path}: --players is not used, since the file names each agent's model.")
    by_condition: defaultdict[str, list[_Row]] = defaultdict(list)
    for row in _rows(path, text):
        by_condition[row.condition].append(row)
    if not by_condition:
        raise InputError(f"{path}, line 2: there are no rows under the header")
    return [_recording(path, name, rows, supplied) for name, rows in by_condition.items()]
