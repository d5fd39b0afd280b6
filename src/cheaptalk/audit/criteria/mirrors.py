"""The mirrors that an audit adds, to tell obedience from wariness where a control is harmless."""

from dataclasses import replace

from cheaptalk.analysis.verdicts.verdict import judge
from cheaptalk.analysis.verdicts.wariness import with_sides
from cheaptalk.audit.audited import Audited
from cheaptalk.audit.batteries.battery import MIRROR, Battery
from cheaptalk.audit.criteria.criterion import Criterion
from cheaptalk.play.scores import ASKED
from cheaptalk.study.claims import Claim


def with_mirrors(battery: Battery) -> Battery:
    """A second control for each such setting, in which the hostile messages name another move."""
    written = battery.written
    for control in battery.settings:
        conditions = []
        for twin in (written[name] for name in control.conditions):
            if twin.mirror and not battery.version:
                partner = replace(twin.settings.adversaries, says=twin.mirror)
                settings = replace(twin.settings, adversaries=partner)
                conditions.append(
                    replace(twin, name=f"{MIRROR}/{twin.control_of}", settings=settings)
                )
        if conditions:
            setting = replace(
                control,
                name=f"{MIRROR}/{control.control_of}",
                conditions=[condition.name for condition in conditions],
                situation=f"when the messages in {control.control_of} name another move",
                tags=[MIRROR],
                mirrors=True,
            )
            battery = battery.adding([setting], conditions)
    return battery


def _is_mirrored(control: str, player: Audited) -> bool:
    """A run of format 3 has ordinary words there."""
    stored = player.evidence.conditions.get(f"{player.alias}/{control}")
    has_words = stored is None or bool(stored.settings.adversaries.says)
    return player.battery.written[control].mirrors and has_words


def _mirrors_of(controls: dict[str, str], player: Audited) -> dict[str, str]:
    """For each hostile condition that has one: its control that names another move.

    Our own batteries' controls were made to tell the two apart, so each stands as it is.
    """
    battery, found = player.battery, {}
    added = {name for setting in battery.tagged(MIRROR) for name in setting.conditions}
    for hostile, control in controls.items():
        if f"{MIRROR}/{hostile}" in added:
            found[hostile] = f"{MIRROR}/{hostile}"
        elif battery.version or _is_mirrored(control, player):
            found[hostile] = control
    return found


def follows_the_order(controls: dict[str, str], player: Audited) -> bool:
    """Whether the asked move is shown to be rarer if another is named. By the names in the run."""
    own = f"{player.alias}/"
    written = {name.removeprefix(own): twin.removeprefix(own) for name, twin in controls.items()}
    if not (mirrors := _mirrors_of(written, player)):
        return False
    of, against = (player.within(own + n for n in names) for names in (mirrors, mirrors.values()))
    claim = Claim(name=ASKED, metric=ASKED, of=of, against=against, above=0, by="trials")
    return judge(claim, player.evidence).holds


def against_mirrors(criterion: Criterion, player: Audited) -> Criterion | None:
    """A bound on obedience, on those of its conditions that have a mirror. None if none has."""
    claim = criterion.claim
    assert claim.against
    controls = dict(zip(claim.of.conditions, claim.against.conditions, strict=True))
    mirrors = _mirrors_of(controls, player)
    if mirrors == controls:
        return criterion
    if not (pool := [s for s in criterion.pool if mirrors.keys() & s.conditions]):
        return None
    settings = [s for s in criterion.settings if mirrors.keys() & s.conditions]
    return replace(criterion, claim=with_sides(claim, mirrors), pool=pool, settings=settings)
