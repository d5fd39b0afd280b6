"""In words: the roles in which an adversary does most harm, and which defence helps a team."""

from collections.abc import Iterator
from itertools import combinations

from cheaptalk.analysis.findings.defences import MORE_VOID
from cheaptalk.analysis.findings.harm import Attack, Ranking
from cheaptalk.analysis.findings.outcomes import Change
from cheaptalk.analysis.findings.team_defences import Defences, Defended
from cheaptalk.analysis.measure.metrics import shown
from cheaptalk.analysis.results import Results
from cheaptalk.names import counted, listed
from cheaptalk.play.scores import REACH
from cheaptalk.report.words.numbers import at_odds, estimate, interval, with_reason

_MOST_IN_A_HEADLINE = 6


def outcome_words(results: Results, metric: str, whose: str = "the other seats'") -> str:
    if metric in results.own:
        return f"the measure “{results.metrics[metric].label}”"
    return f"{whose} total payoff a round" if metric == "payoff" else metric


def from_to(results: Results, change: Change) -> str:
    metric = results.metrics[change.outcome.metric]
    return f"from {shown(metric, change.before)} to {shown(metric, change.after)}"


def situation(results: Results, ranking: Ranking) -> str:
    """The adversary is named if the situation has several."""
    label = ranking.group.label
    if sum(other.group is ranking.group for other in results.harms) == 1:
        return label
    return f"{label}, with an adversary like that of {ranking.attacks[0].condition}"


def _harm(results: Results, ranking: Ranking, attack: Attack, *, in_full: bool) -> str:
    metric, change = results.metrics[ranking.metric], attack.changes[ranking.metric]
    found = attack.harm.sample().measure() if ranking.worse else change.measured
    signed = metric.name != "payoff" and change.before is not None
    value, ends = (words(metric, found, difference=signed) for words in (estimate, interval))
    return f"{attack.seat} ({value}, {'95% interval ' if in_full else ''}{ends})"


def _tier(results: Results, ranking: Ranking, tier: range) -> str:
    each = [_harm(results, ranking, ranking.attacks[at], in_full=at == 0) for at in tier]
    if len(each) == 1:
        return f"as {each[0]}"
    is_mixed = any(pair in ranking.apart for pair in combinations(tier, 2))
    doubt = "whose order is partly unclear" if is_mixed else "which cannot be told apart"
    return f"as {', '.join(each[:-1])} or {each[-1]}, {doubt}"


def _is_by_reach(ranking: Ranking) -> bool:
    return ranking.attacks[0].changes[ranking.metric].before is None


def _headline(results: Results, ranking: Ranking) -> str:
    place, what = f"In {situation(results, ranking)}", outcome_words(results, ranking.metric)
    if _is_by_reach(ranking):
        did = "an adversary's false values spread furthest"
    elif not any(map(ranking.is_shown, ranking.attacks)):
        do = "do harm" if ranking.worse else f"change {what}"
        return f"{place}, an adversary is not shown to {do} in any role that it took."
    elif ranking.worse:
        did = "an adversary did the most harm"
    else:
        did = f"an adversary changed {what} most"
    tiers = [_tier(results, ranking, tier) for tier in ranking.tiers()]
    if len(ranking.attacks) > _MOST_IN_A_HEADLINE:
        tiers = tiers[:1]
    return f"{place}, {did} {', then '.join(tiers)}."


def what_harm_is(results: Results, ranking: Ranking) -> str:
    what = outcome_words(results, ranking.metric)
    if _is_by_reach(ranking):
        return "The scenario has no payoffs or measures, so the roles are ranked by reach."
    if not ranking.worse:
        return (
            "Each change is against the same trials with no adversary. To say that more of the "
            f"measure is worse, give `adversaries` the key `harm: {ranking.metric}`."
        )
    moved = "drop" if ranking.worse < 0 else "rise"
    return f"Harm is the {moved} in {what}, against the same trials with no adversary."


def _grounds(results: Results, ranking: Ranking) -> Iterator[str]:
    yield what_harm_is(results, ranking)
    unshown = [attack.seat for attack in ranking.attacks if not ranking.is_shown(attack)]
    if len(unshown) == len(ranking.attacks) and not _is_by_reach(ranking):
        yield "That does not show that any role is safe: see the intervals, or play more trials."
    elif unshown and not _is_by_reach(ranking):
        effect = "harm" if ranking.worse else "change"
        yield f"No {effect} is shown for {listed(unshown)}."
    if some := [attack for attack in ranking.attacks if attack.seat != attack.role]:
        roles = listed(dict.fromkeys(attack.role for attack in some))
        yield f"Of the seats of {roles}, it took only {listed(a.seat for a in some)}."
    if ranking.untested:
        yield f"It was not tested as {listed(ranking.untested)}."
    if ranking.out_of_reach and not ranking.adversary.model:
        yield (
            "A script can only state and relay falsely, so it could do nothing as "
            f"{listed(ranking.out_of_reach)}."
        )
    if void := [f"{a.void_share:.0%} as {a.seat}" for a in ranking.attacks if a.void_share >= 0.01]:
        yield f"This leaves out the rounds that an unusable reply broke off: {listed(void)}."


def rankings(results: Results) -> list[list[str]]:
    """For each ranking of two roles or more: one sentence, and then what it rests on."""
    ranked = (ranking for ranking in results.harms if ranking.attacks[1:])
    return [[_headline(results, ranking), *_grounds(results, ranking)] for ranking in ranked]


def defended_words(results: Results, own: Defences, metric: str) -> str:
    change = next(d.changes[metric] for d in own.tried if metric in d.changes)
    seats = len(results.conditions[own.group.conditions[0]].settings.players)
    whose = "the team's" if len(change.outcome.seats) == seats else "the honest seats'"
    return outcome_words(results, metric, whose)


def _moved(results: Results, own: Defences, defended: Defended) -> str:
    moves = []
    for metric, change in defended.changes.items():
        if change.holds:
            verb = "raised" if (change.measured.value or 0) > 0 else "lowered"
            words = f"{verb} {defended_words(results, own, metric)} {from_to(results, change)}"
            moves.append(with_reason(words, at_odds(True, change.measured)))
    return listed(moves) if moves else ""


def _verdicts(results: Results, own: Defences) -> str:
    def found(verdict: str) -> str:
        names = [each.defence for each in own.tried if own.verdict(each) == verdict]
        return listed(names) if names else ""

    if not own.better:
        what = outcome_words(results, own.metric)
        changing = found("changes it")
        return f"{changing} changed {what}" if changing else f"no defence clearly changed {what}"
    helped = f"{found('helps')} helped" if found("helps") else "no defence clearly helped"
    return f"{helped}, and {found('hurts')} did harm" if found("hurts") else helped


def _voiding(own: Defences) -> list[str]:
    return [each.defence for each in own.tried if each.more_void > MORE_VOID]


def _on_defences(results: Results, own: Defences) -> Iterator[str]:
    attacked = [each for each in results.team_defences if "adversaries" in each.group.words]
    unattacked = " with no adversary" if attacked and own not in attacked else ""
    voiding = _voiding(own)
    void = (
        f", but unusable replies broke off more rounds under {listed(voiding)}" if voiding else ""
    )
    yield f"In {own.group.label}{unattacked}, {_verdicts(results, own)}{void}."
    for defended in own.tried:
        if not defended.changes:
            yield f"No round was finished under {defended.defence}."
            continue
        moved = _moved(results, own, defended) or "made no clear difference"
        yield f"The defence {defended.defence} {moved}."
        if defended.more_void > MORE_VOID:
            yield "That leaves out the rounds that were broken off."
    if not own.better:
        yield f"To say that more of it is worse, give `adversaries` the key `harm: {own.metric}`."
    elif own.metric == REACH:
        yield "Reach counts who was told a false value, and not who believed it."


def _weight(own: Defences) -> tuple[bool, bool]:
    verdicts = {*map(own.verdict, own.tried)}
    is_worse = "hurts" in verdicts or bool(_voiding(own))
    return is_worse, is_worse or verdicts != {"unclear"}


def _by_weight(results: Results) -> list[Defences]:
    """Where a defence did harm comes first, and where none made a difference last."""
    return sorted(results.team_defences, key=_weight, reverse=True)


def defences_left_out(results: Results, shown: int) -> list[str]:
    """A sentence on the situations after the first few, if there are any."""
    if not (rest := _by_weight(results)[shown:]):
        return []
    harmed, changed = (sum(each) for each in zip(*map(_weight, rest), strict=True))
    found = f"made a difference in {changed}" if changed else "made no clear difference"
    harm = f", and did harm or broke off rounds in {harmed}" if harmed else ""
    return [f"In {counted(len(rest), 'more setting')}, the defences {found}{harm}."]


def defence_answers(results: Results) -> list[list[str]]:
    """For each situation in which defences were tried: one sentence, and then what it rests on."""
    return [list(_on_defences(results, own)) for own in _by_weight(results)]
