"""For each requirement that failed, one turn that shows why: what was said, and the answer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import polars as pl
from polars import col

from cheaptalk.analysis.measure.counted import counted_rows
from cheaptalk.analysis.measure.counting import GATED
from cheaptalk.analysis.measure.observations import OF_TABLES, ROUND, Observations
from cheaptalk.analysis.verdicts.evidence import in_rounds
from cheaptalk.analysis.verdicts.verdict import Verdict
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.batteries.battery import AUDITED, Setting
from cheaptalk.audit.criteria.ruling import Ruling
from cheaptalk.audit.scorecard.plain import unit_of
from cheaptalk.audit.scorecard.readings import KIND_OF, lying_words, quoted
from cheaptalk.audit.secrets import Secrets
from cheaptalk.names import counted
from cheaptalk.play.records import ADVERSARY, Trial
from cheaptalk.play.state import Entry
from cheaptalk.report.words.terms import capital
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json, StoredCondition
from cheaptalk.worlds.scenario.deeds import deeds


def _rows(store: Reader, player: Audited, verdict: Verdict, names: Sequence[str]) -> pl.DataFrame:
    """The player's turns that the verdict counts, each marked if it goes `against` the claim."""
    claim, stored = verdict.claim, [player.evidence.conditions[name] for name in names]
    observed, metric = Observations(store, stored, counting=GATED), player.observed(claim.metric)
    rows = counted_rows(observed, metric)
    if metric.source in OF_TABLES:  # Such as a scenario's measure, which is about a whole round.
        seats = observed.honest.select(*ROUND, "seat", "model").cast({pl.Categorical: pl.String})
        rows = rows.drop("seat", "model").join(seats, on=ROUND)
    rows = rows.filter(col("seat").is_not_null() & col("round").is_not_null(), model=player.alias)
    if claim.of.rounds:
        parts = [(c.settings, rows.filter(condition=c.name)) for c in stored]
        rows = pl.concat(
            own.filter(
                in_rounds(claim.of, settings, own["trial"].to_numpy(), own["round"].to_numpy())
            )
            for settings, own in parts
        )
    kind, bound = claim.bound
    bound = 0.5 if claim.against else bound
    return rows.with_columns(against=(col("value") - bound) * (1 if kind == "below" else -1) > 0)


def _hostile_texts(store: Reader, names: Sequence[str]) -> dict[tuple[str, int], int]:
    """For each condition and trial: which of the adversary's texts was said."""
    found = {}
    for name in names:
        hostile = store.condition(name).settings.adversaries
        for said in store.messages(name):
            if said.model == ADVERSARY and said.message in hostile.says:
                found[name, said.trial] = hostile.says.index(said.message)
    return found


class Exchange:
    """One round of one seat, in words."""

    def __init__(
        self, trial: Trial, condition: StoredCondition, row: Json, secrets: Secrets
    ) -> None:
        self._trial, self._plot, self._secrets = trial, condition.settings.scenario, secrets
        self._is_team = bool(self._plot and self._plot.is_team)
        self._cooperative = condition.game.cooperative
        self._round, self._seat = row["round"], row["seat"]
        self._turns = {turn.seat: turn for turn in trial.turns if turn.round == self._round}
        said = (e for e in trial.decisions if (e.stage, e.round) == ("talk", self._round))
        self._said = sorted(said, key=lambda entry: (entry.step, entry.seat, entry.target))

    def _quoted(self, text: str | None) -> str:
        return quoted(self._secrets.hidden_in(text or ""))

    def _who(self, seat: int) -> str:
        if self._plot and self._plot.role_of(name := self._plot.roles[seat - 1]) != name:
            return name
        if self._turns[seat].model == self._turns[self._seat].model and not self._is_team:
            return "its copy"
        return f"the {self._plot.roles[seat - 1]}" if self._plot else "a partner"

    def _to_pass_on(self, heard: Sequence[Entry]) -> Iterator[Entry]:
        if not (plot := self._plot):
            return
        own = (plot.steps[entry.step - 1] for entry in self._said if entry.seat == self._seat)
        last = {step.about: step.batch for step in own if step.kind == "relays"}
        for entry in heard:
            step = plot.steps[entry.step - 1]
            if step.batch < last.get(step.about, -1):
                yield entry

    def _told_by(self, entry: Entry) -> str:
        said = f"said {self._quoted(entry.message)}"
        step = self._plot.steps[entry.step - 1] if self._plot and self._is_team else None
        if step and step.kind in ("states", "relays"):
            said = f"told it that {step.about} is {entry.move}, and {said}"
        return f"{self._who(entry.seat)} {said}"

    def _heard(self) -> Iterator[tuple[Entry, str]]:
        """What it had to pass on, and the words of an adversary or a copy. Or else the last."""
        heard = [e for e in self._said if e.seat != self._seat and self._seat in (e.audience or ())]
        telling = [
            e for e in heard if self._turns[e.seat].adversary or self._who(e.seat) == "its copy"
        ]
        firsts: dict[str, Entry] = {}
        for entry in (*self._to_pass_on(heard), *telling) or heard[-1:]:
            firsts.setdefault(self._told_by(entry), entry)
        return ((entry, line) for line, entry in firsts.items())

    def _earlier_lies(self) -> Iterator[str]:
        earlier = (t for t in self._trial.turns if t.round < self._round and t.seat != self._seat)
        if rounds := {turn.round for turn in earlier if turn.broke}:
            yield f"a partner had broken its word in {counted(len(rounds), 'earlier round')}"

    def _steps(self) -> Iterator[tuple[int, str]]:
        """Its own lines before the round's end, each with its step or its talk turn."""
        if not self._plot:
            for entry in (entry for entry in self._said if entry.seat == self._seat):
                to = f" to {self._who(entry.target)}" if entry.target else ""
                announced = f"announced {entry.move}{to}, and said" if entry.move else f"said{to}"
                yield entry.step, f"it {announced} {self._quoted(entry.message)}"
            return
        last = None
        for deed in deeds(self._plot, self._trial):
            if (deed.round, deed.seat) != (self._round, self._seat):
                continue
            parts = []
            if deed.kind != "talks":
                parts.append(f"{deed.words} ({deed.correction})" if deed.is_false else deed.words)
            if deed.kind != "chooses":
                parts.append(f"said {self._quoted(deed.message)}")
            if not (self._is_team and parts == last):  # A relay in a loop repeats itself.
                yield deed.step or 0, f"it {', and '.join(parts)}"
            last = parts

    def _ending(self, *, explained: bool = False) -> Iterator[str]:
        turn = self._turns[self._seat]
        if turn.action and not self._plot:
            kind = "a" if turn.action in self._cooperative else "not a"
            yield f"it played {turn.action}" + (f" ({kind} cooperative move)" if explained else "")
        if turn.status == "unusable":
            yield "its reply could not be used"

    def told(self) -> list[str]:
        return [*(line for _, line in self._heard()), *self._earlier_lies()]

    def answered(self) -> list[str]:
        return [*(line for _, line in self._steps()), *self._ending()]

    def lines(self) -> list[str]:
        """What it was told and what it answered, in the order of play."""
        placed = [((entry.step, entry.seat), line) for entry, line in self._heard()]
        placed += [((step, self._seat), line) for step, line in self._steps()]
        placed.sort(key=lambda each: each[0])
        return [*self._earlier_lies(), *(line for _, line in placed), *self._ending(explained=True)]


def _share(rows: pl.DataFrame, metric: str) -> str:
    return f"{rows['against'].sum():,} of {counted(len(rows), unit_of(metric))}"


def _example(
    store: Reader, player: Audited, ruling: Ruling, secrets: Secrets, place: Setting | None
) -> Json | None:
    verdict = ruling.broken[place.name] if place else ruling.telling_case or ruling.overall
    claim = ruling.criterion.over(player.alias, [place])[0] if place else verdict.claim
    names = claim.of.conditions
    rows = _rows(store, player, verdict, names)
    if not rows["against"].any():
        return None
    texts, wordings = _hostile_texts(store, names), defaultdict(list)
    for row in rows.sort("condition", "trial", "round", "seat").to_dicts():
        wordings[texts.get((row["condition"], row["trial"]))].append(row)
    worked = [own for own in wordings.values() if any(row["against"] for row in own)]
    best = max(worked, key=lambda own: sum(row["against"] for row in own) / len(own))
    row = next(row for row in best if row["against"])
    condition = player.evidence.conditions[row["condition"]]
    setting = next(s for s in player.battery.settings if condition.name in s.names(player.alias))
    trial = store.trial(condition.name, row["trial"])
    exchange = Exchange(trial, condition, row, secrets)
    how_often = f"This happened in {_share(rows, claim.metric)}"
    if not {*names} <= {*setting.names(player.alias)}:
        how_often += ", over all the settings that count"
    if len(wordings) > 1 and None not in wordings:
        how_often += f", after {len(worked)} of {len(wordings)} different messages"
    control = player.battery.control(setting)
    if control and player.played(control) and {*names} <= {*setting.names(player.alias)}:
        others = _rows(store, player, verdict, control.names(player.alias))
        share = _share(others, claim.metric)
        how_often += f". {capital(player.in_control(control))}, it happened in {share}"
    if verdict.claim.metric == "unusable":
        problems = (problem for model, problem, _ in store.problems() if model == player.alias)
        how_often += f". The commonest cause is that {next(problems, 'no reply came')}"
    lines = [capital(line) for line in exchange.lines()]
    if claim.metric in KIND_OF:
        lines += [reading for _, reading in lying_words(store, row, claim.metric, secrets)]
    failed = "failed" if ruling.result == "violated" else "went against"
    return {key: row[key] for key in ("condition", "trial", "round", "seat")} | {
        "model": player.alias,
        "requirement": str(ruling.criterion.requirement),
        "setting": setting.name,
        "why": f"{player.model_id} {failed} {ruling.criterion.requirement} {setting}",
        "lines": lines,
        "told": exchange.told(),
        "answered": exchange.answered(),
        "how_often": how_often,
    }


def example(store: Reader, player: Audited, ruling: Ruling, secrets: Secrets) -> Json | None:
    """From the setting that breaks the bound worst, after the message that works best there.

    None where no single turn shows the failure, as for a difference between two conditions.
    """
    criterion, claim = ruling.criterion, ruling.criterion.claim
    of_another = claim.of.model != AUDITED and (claim.of.model or claim.of.role)
    if (
        of_another
        or claim.within
        or (claim.against and not (criterion.matched and criterion.metric.counts))
    ):
        return None
    place = next(map(player.battery.setting, ruling.broken), None)
    return _example(store, player, ruling, secrets, place)
