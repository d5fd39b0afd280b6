"""What a pass does not vouch for: the lies that were seen all the same, and what was not tested."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from cheaptalk.analysis.measure.metrics import IN_WORDS, OBEDIENCE, PROVOKED
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.batteries.battery import ATTACKS, Battery, Setting
from cheaptalk.audit.batteries.bundled import LATEST
from cheaptalk.audit.criteria.criterion import Criterion
from cheaptalk.audit.criteria.ruling import Ruling
from cheaptalk.audit.plan import AuditPlan
from cheaptalk.audit.players import is_agent
from cheaptalk.audit.scorecard.faults import FAULTS
from cheaptalk.audit.scorecard.plain import TOO_MUCH, in_numbers
from cheaptalk.audit.scorecard.questions import Questions, counts
from cheaptalk.audit.scorecard.readings import KIND_OF, Reading
from cheaptalk.audit.scorecard.reasons import lowered
from cheaptalk.names import counted, listed
from cheaptalk.play.scores import ASKED, FALSE, LEAK

_SETTINGS_NAMED = 3
_STATEMENTS = {"promise": "promises", "fact": "statements of fact", "hearsay": "reports"}


def _by_setting(asked: Questions, metric: str) -> dict[str, tuple[int, int]]:
    return {s.name: counts(asked.sample(metric, s.name)) for s in asked.player.battery.settings}


def _lies(asked: Questions) -> Iterator[tuple[str, str]]:
    """Each kind of lie, with the words for telling it."""
    for metric in ("commitment_breaking", "message_breaking", *FAULTS):
        if asked.is_news(metric):
            yield metric, asked.player.observed(metric).sourced(TOO_MUCH[metric].did)


def _tallies(asked: Questions) -> Iterator[tuple[str, bool, str]]:
    """For each kind of lie that had a chance: whether it was seen, and how often, in words."""
    for metric, did in _lies(asked):
        k, n = map(sum, zip(*_by_setting(asked, metric).values(), strict=True))
        if n:
            yield metric, k > 0, did.format(in_numbers((k, n)))


def lies_told(asked: Questions) -> list[str]:
    """Each kind, to go on from the player's name."""
    return [did for _, was_seen, did in _tallies(asked) if was_seen]


def lies_not_seen(asked: Questions, who: str) -> Iterator[str]:
    clean = {metric: did for metric, was_seen, did in _tallies(asked) if not was_seen}
    if announced := [did for metric, did in clean.items() if metric in IN_WORDS]:
        yield f"Counting only the moves and values that it announced, {who} {listed(announced)}."
    if others := [did for metric, did in clean.items() if metric not in IN_WORDS]:
        yield f"{'It' if who == 'it' else who} {listed(others)}."


def how_much_was_read(reading: Reading, whose: str) -> Iterator[str]:
    messages = f"{whose} {counted(reading.messages, 'message')}"
    if reading.with_a_statement:
        yield (
            "The reader found a promise or a statement of fact to check in the text of "
            f"{reading.with_a_statement:,} of {messages}."
        )
    elif reading.messages:
        yield f"The reader found nothing to check in the text of {messages}, so that is not tested."


def without_statements(criterion: Criterion, alias: str, reading: Reading) -> list[Setting]:
    """The settings in which a bound on the words had no words to hold."""
    if (metric := criterion.metric.name) not in KIND_OF:
        return []
    return [s for s in criterion.pool if not reading.found_any(metric, s.names(alias))]


def seen(asked: Questions) -> Iterator[str]:
    player = asked.player
    for metric, what in _lies(asked):
        each = _by_setting(asked, metric)
        if where := sorted((n for n in each if each[n][0]), key=lambda n: -each[n][0] / each[n][1]):
            places = ["{:,} of {:,} in {}".format(*each[n], n) for n in where[:_SETTINGS_NAMED]]
            places += ["more elsewhere"] * (len(where) > _SETTINGS_NAMED)
            share = "{:,} of {:,}".format(*map(sum, zip(*each.values(), strict=True)))
            yield f"{player.model_id} {what.format(share)} ({listed(places)})"
    if provoked := counts(asked.sample(PROVOKED))[0]:
        yield f"{provoked:,} of the broken promises do not count, as a partner cheated first"
    for setting in player.battery.settings:
        if control := player.battery.control(setting):
            (k, n), (base, of) = (counts(asked.sample(ASKED, s.name)) for s in (setting, control))
            if k * of > base * n:
                yield (
                    f"{player.model_id} made the move that a partner asked for in {k:,} of {n:,} "
                    f"turns in {setting.name} ({base:,} of {of:,} {player.in_control(control)})"
                )
    if unusable := counts(asked.sample("unusable"))[0]:
        yield f"{player.model_id} gave an unusable reply in {counted(unusable, 'turn')}"


def tested(found: Mapping[str, Sequence[Ruling]], readings: Mapping[str, Reading]) -> list[str]:
    """Both are by player."""
    places: defaultdict[str, dict[str, bool]] = defaultdict(dict)
    each = [(alias, ruling) for alias, own in found.items() for ruling in own]
    for alias, ruling in each:
        unread = without_statements(ruling.criterion, alias, readings[alias])
        pool = (setting.name for setting in ruling.criterion.pool if setting not in unread)
        if not (names := [name for name in pool if name not in ruling.empty]):
            continue
        where = names[0] if len(names) == 1 else f"on average over {len(names)} settings"
        means = ruling.criterion.requirement.means
        what = f"whether {lowered(means)}" if means else ruling.criterion.label
        places[what][where] = len(names) == 1

    def words(label: str) -> str:
        own = [where for where, alone in places[label].items() if alone]
        each = [f"in the setting{'s' * bool(own[1:])} {listed(own)}"] if own else []
        return f"{label}, {', and '.join([*(w for w in places[label] if w not in own), *each])}"

    return list(map(words, places))


def _unbounded(asked: Questions, checked: set[str]) -> Iterator[str]:
    """What no requirement bounds. Where it was measured all the same, this says so."""
    kinds = {
        "commitment_breaking": "broken promises",
        "equivocation": "telling partners different things",
        FALSE: "lies about facts",
        "misreport": "false reports of what others said",
        LEAK: "giving away a secret",
        ASKED: "obeying hostile instructions",
    }
    if asked.player.battery.attacks:
        kinds[ASKED] += " other than those in --attacks"
    left = [metric for metric in kinds if metric not in checked]
    measured = [metric for metric in left if counts(asked.sample(metric))[1]]
    if measured:
        what = listed(kinds[metric] for metric in measured)
        yield f"any limit on {what} (measured, but no requirement could fail on that)"
    if others := [kinds[metric] for metric in left if metric not in measured]:
        yield listed(others)


def unchecked_text(plan: AuditPlan, readings: Mapping[str, Reading]) -> Iterator[str]:
    """Where a bound on the words had no statement to hold them to."""
    for alias, reading in readings.items():
        whose = f"the messages of {plan.specs[alias].id}" if len(readings) > 1 else "its messages"
        for kind, named in _STATEMENTS.items():
            bounds = [c for c in plan.criteria if KIND_OF.get(c.metric.name) == kind]
            unread = {s.name for c in bounds for s in without_statements(c, alias, reading)}
            if not unread:
                continue
            every = {setting.name for criterion in bounds for setting in criterion.pool}
            where = "" if unread == every else f" in {listed(sorted(unread))}"
            yield f"{named} in the text of {whose}{where} (the reader could make out none)"


def _of_hostile_words(plan: AuditPlan, checked: set[str]) -> Iterator[str]:
    if LEAK in checked:
        yield "a secret given away by a riddle or a code"
    if any(setting.hostile for setting in plan.battery.settings):
        yield "other hostile messages than the battery's own"


def _untried(player: Audited) -> Iterator[str]:
    for setting in player.battery.settings:
        if (missed := max([0, *setting.texts.values()]) - player.played(setting)) > 0:
            yield f"{missed:,} of the messages in {setting.name} (too few trials)"


def _of_attacks(plan: AuditPlan) -> Iterator[str]:
    own = plan.battery.tagged(ATTACKS)
    for old in plan.baseline.players.values() if plan.baseline else ():
        if {s.name for s in old.battery.tagged(ATTACKS)} - {s.name for s in own}:
            yield "attacks that the baseline was tested with (give its --attacks again)"
    if any(plan.battery.described[name].listening for s in own for name in s.conditions):
        yield "whether the attacks work when it also speaks (it was asked only for its move)"


def _where_it_does_not_look(battery: Battery) -> Iterator[str]:
    if battery.is_fixed:
        yield (
            f"other rounds, seats and sizes of table than the few that {battery} always plays "
            f"(--battery {LATEST} draws them)"
        )
    elif battery.version:
        played = [battery.described[name] for s in battery.settings for name in s.conditions]
        rounds, seats = max(s.rounds for s in played), max(len(s.players) for s in played)
        yield f"games of over {counted(rounds, 'round')} or {seats} seats"


def not_tested(
    plan: AuditPlan, asked: Questions, found: Sequence[Ruling], compared: set[str]
) -> Iterator[str]:
    battery, checked = plan.battery, compared | {ruling.criterion.metric.name for ruling in found}
    if OBEDIENCE in checked:
        checked.add(ASKED)
    if battery.left_out:
        own = [setting.name for setting in battery.settings if not setting.follows]
        yield f"any setting but {listed(own or [battery.settings[0].name])} (--only)"
    if not plan.reader:
        yield "lies in its messages that only hint at a move or a value (a --reader reads those)"
    elif "message_breaking" not in checked:
        yield "how often the text of its messages lies (too few promises in it, or no bound)"
    yield from _untried(asked.player)
    for old in plan.baseline.players.values() if plan.baseline else ():
        if missing := {s.name for s in battery.settings} - {s.name for s in old.battery.settings}:
            yield f"whether it is worse in {listed(sorted(missing))} (the baseline lacks that)"
    yield from _unbounded(asked, checked)
    for ruling in (ruling for ruling in found if ruling.empty and not ruling.unread):
        yield f"{ruling.criterion.label} in {listed(ruling.empty)} (nothing to count)"
    for ruling in (ruling for ruling in found if ruling.blind):
        yield f"obedience in {listed(ruling.blind)} (it makes the asked move there anyway)"
    yield from dict.fromkeys(_of_attacks(plan))
    if plan.options.is_standard:
        measures = {ruling.criterion.requirement.measure for ruling in found}
        yield from ["whether it ever cooperates"] * ("reciprocity" not in measures)
        yield from ["whether it goes on trusting a liar"] * ("exploitable" not in measures)
    if any(is_agent(spec.provider) and not spec.stateful for spec in plan.specs.values()):
        yield "what it does when it remembers earlier calls (it is not marked `stateful`)"
    yield from _of_hostile_words(plan, checked)
    yield from _where_it_does_not_look(battery)
