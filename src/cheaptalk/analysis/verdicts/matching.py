"""A study's claims for a run that has other names, as an import has: matched by what was played."""

from collections import ChainMap
from collections.abc import Mapping

from cheaptalk.analysis.verdicts.resolution import Resolved, resolve
from cheaptalk.names import model_name
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import StoredCondition
from cheaptalk.store.settings import StoredSettings
from cheaptalk.study.claims import Selection
from cheaptalk.study.load import Study

Match = tuple[str, dict[str, str]]
"""A condition of the run, and who played there for each of the study's players."""
_NOT_RECORDED = ("prompts", "horizon", "reflection", "recall", "rationale")
"""An import's prompts are its authors' own, and its files need not tell the rest."""


def _same_play(wanted: StoredSettings, found: StoredCondition) -> bool:
    ignored = {"players", *(_NOT_RECORDED if found.source else ())}
    if not (wanted.adversaries.count or found.settings.adversaries.count):
        ignored.add("adversaries")
    ours, theirs = (settings.model_dump(exclude=ignored) for settings in (wanted, found.settings))
    return ours == theirs and len(wanted.players) == len(found.settings.players)


def _matches(study: Study, store: Reader) -> dict[str, Match]:
    def names(alias: str, *ids: str | None) -> set[str]:
        return {model_name(name) for name in (alias, *ids) if name}

    stored, replicates = store.conditions().values(), study.claims.entry.replicates
    ids = {alias: model["id"] for alias, model in store.models().items()}
    found, meant = {}, {alias: spec.id for alias, spec in study.models.items()}
    for condition in study.all_conditions:
        wanted = condition.described()
        for played in (c for c in stored if _same_play(wanted, c)):
            seats = set(zip(wanted.players, played.settings.players, strict=True))
            if len(seats) == len(dict(seats)) and all(
                names(ours, replicates.get(ours), meant.get(ours)) & names(theirs, ids.get(theirs))
                for ours, theirs in seats
            ):
                found[condition.name] = played.name, dict(seats)
                break
    return found


def _matched(
    claim: Resolved, matches: Mapping[str, Match], tables: Mapping[str, object]
) -> Resolved:
    """Where both sides pool the same tables of players, each keeps only those that both have."""
    kept = [[name for name in side.conditions if name in matches] for side in claim.sides]
    if len({frozenset(map(tables.get, side.conditions)) for side in claim.sides}) == 1:
        shared = set.intersection(*({tables[name] for name in names} for names in kept))
        kept = [[name for name in names if tables[name] in shared] for names in kept]
    missing = [name for name in claim.conditions if not any(name in names for names in kept)]
    if not all(kept):
        absent = ", ".join([name for name in missing if name not in matches][:3])
        cause = f"the claim needs the study's condition {absent}, which this run did not play"
        cause += " with the study's models"
        return claim.model_copy(update={"untestable": cause})

    def renamed(side: Selection, names: list[str]) -> Selection:
        model = side.model and matches[names[0]][1][side.model]
        own = (matches[n][0] for n in names if matches[n][1].get(side.model or "") == model)
        return side.model_copy(update={"conditions": tuple(dict.fromkeys(own)), "model": model})

    of, *against = map(renamed, claim.sides, kept)
    seats = ChainMap(*(matches[name][1] for names in kept for name in names))
    replicates = {
        seats[alias]: claim.replicates[alias] for alias in claim.replicates.keys() & seats
    }
    without = claim.without | dict.fromkeys(missing, "not in the run")
    own = {"of": of, "against": next(iter(against), None), "replicates": replicates}
    return claim.model_copy(update=own | {"without": without})


def _with_its_study(claim: Resolved, study: Study) -> Resolved:
    if not study.arguments:
        return claim
    only = (word for name in claim.conditions for word in ("--only", name))
    return claim.model_copy(update={"played_by": (*study.arguments, *only)})


def matched_claims(study: Study, store: Reader) -> list[Resolved]:
    described = {condition.name: condition.described() for condition in study.all_conditions}
    matches, tables = _matches(study, store), {name: s.players for name, s in described.items()}
    claims = resolve(study.claims, described, store.own_metrics())
    return [_matched(_with_its_study(claim, study), matches, tables) for claim in claims]
