"""Recording a model in a run, and refusing a change to what its stored results mean."""

import logging
from collections.abc import Container, Iterator, Mapping
from typing import Any

from cheaptalk.calls import advice
from cheaptalk.calls.journal import ATTEMPTS
from cheaptalk.digests import differ, digest
from cheaptalk.errors import InputError
from cheaptalk.models.providers import PROVIDERS, Provider
from cheaptalk.models.spec import ModelSpec
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import Json
from cheaptalk.store.writer import Writer

log = logging.getLogger("cheaptalk")
_CHANGED = {
    "effects": "the defence has other rules or penalties",
    "conversation": "the conversation has other words, tools or rules",
    "tools": "the study has other `tools`",
    "scenario": (
        "the scenario has other roles, facts, steps, payoffs or measures, or another network or "
        "defence"
    ),
}


def changes(
    stored: Mapping[str, Any], now: Mapping[str, Any], words: str = "`{}` was {}, and is now {}"
) -> Iterator[str]:
    """How `now` differs from what was stored. A key that a later release adds is no change."""
    for key, was in stored.items():
        if now.get(key) != was:
            plain = words.format(key, str(was)[:200], str(now.get(key))[:200])
            yield _CHANGED.get(key, plain)


def refusal(store: Reader, what: str, *, has_out: bool = True) -> InputError:
    return InputError(
        f"{store.folder} holds results that this would change the meaning of: {what}. "
        f"Undo the change{', or give a new folder with --out' * has_out}."
    )


def _makes_calls(model_id: str) -> bool:
    return PROVIDERS.get(model_id.partition(":")[0], Provider()).makes_calls


def with_results(store: Reader) -> dict[str, Json]:
    """The models that have given a usable reply, and the scripts at any table that has begun."""
    begun = [c.settings for name, c in store.conditions().items() if store.last_started(name)]
    seated = {entry for s in begun for entry in (*s.players, s.adversaries.model)}
    scripts = {a: m for a, m in store.models().items() if a in seated and not _makes_calls(m["id"])}
    return scripts | store.models(fixed_only=True)


def check_models(store: Reader, specs: Mapping[str, ModelSpec]) -> None:
    for alias, meaning in with_results(store).items():
        if alias in specs and (change := next(changes(meaning, specs[alias].meaning()), None)):
            plays = not alias.startswith(("judge:", "probe:"))
            raise refusal(store, f"for the model {alias}, {change}", has_out=plays)


def never_usable(store: Reader) -> set[str]:
    """The models that have been asked twice or more, and have given no usable reply."""
    asked = {usage.model for usage in store.usage() if usage.calls >= ATTEMPTS}
    return asked - store.models(fixed_only=True).keys()


def register_models(store: Writer, specs: Mapping[str, ModelSpec]) -> None:
    """Record the models, and start afresh with any that has never given a usable reply.

    What was mended may be a server or an agent's code, which the settings do not show.
    """
    check_models(store, specs)
    stored, failed = store.models(), never_usable(store)
    for alias, spec in specs.items():
        if alias in failed or any(changes(stored.get(alias, {}), spec.meaning())):
            store.supersede_model(alias)
        store.put_model(alias, spec.meaning(), spec.base_url is not None)
    known = set(store.meta().get("stateful", ()))
    if (stateful := known - specs.keys() | {a for a in specs if specs[a].stateful}) != known:
        store.set_meta(stateful=sorted(stateful))


def note_code(
    store: Writer, code: Mapping[str, object], has_results: Container[str], adding: Container[str]
) -> None:
    """Record the user's code under each name, and warn where stored results are of other code.

    If results are being added to those, the run keeps a caution.
    """
    meta = store.meta()
    known, mixed = meta.get("code", {}), meta.get("mixed_code", [])
    for name, now in ((name, digest(found)) for name, found in code.items() if found is not None):
        if name in has_results and differ(known.get(name), now):
            outcome = (
                "The new results will be pooled with the old"
                if name in adding
                else "These results are the old code's"
            )
            log.warning(
                f"The code of {name} has changed since {store.folder} stored its results, or a "
                f"constant that it uses has. {outcome}. To keep them apart, use a new run or give "
                "the new code a new name."
            )
            mixed = [*mixed, name] if name in adding and name not in mixed else mixed
        if name in adding:
            known[name] = now
    if known:
        store.set_meta(code=known, mixed_code=mixed)


def silent_models(store: Reader, specs: Mapping[str, ModelSpec]) -> list[str]:
    """A message for each of these models that has replied, and never usably."""
    silent = {
        usage.model
        for usage in store.usage()
        if not usage.usable and usage.model in specs and specs[usage.model].id == usage.model_id
    }
    commonest = {a: problem for a, problem, _ in reversed(store.problems())} if silent else {}
    return [
        f"No reply of {alias} ({specs[alias].id}) was usable, mostly because {problem}. "
        f"{advice.on_unusable(problem)} The `calls` table has the replies. Once it is mended, it "
        "is asked again."
        for alias, problem in commonest.items()
        if alias in silent
    ]
