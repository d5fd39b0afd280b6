"""Recording a model in a run, and refusing a change to what its stored results mean."""

from collections.abc import Iterator, Mapping
from typing import Any

from cheaptalk.errors import InputError
from cheaptalk.models.spec import ModelSpec
from cheaptalk.store.reader import Reader
from cheaptalk.store.writer import Writer


def changes(stored: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    """How `now` differs from what was stored. A key that a later release adds is no change."""
    for key, was in stored.items():
        if now.get(key) != was:
            yield f"`{key}` was {str(was)[:200]}, and is now {str(now.get(key))[:200]}"


def refusal(store: Reader, what: str) -> InputError:
    return InputError(
        f"{store.folder} holds results that this would change the meaning of: {what}. "
        "Undo the change, or give a new folder with --out."
    )


def check_models(store: Reader, specs: Mapping[str, ModelSpec]) -> None:
    for alias, meaning in store.models(fixed_only=True).items():
        if alias in specs and (change := next(changes(meaning, specs[alias].meaning()), None)):
            raise refusal(store, f"for the model {alias}, {change}")


def register_models(store: Writer, specs: Mapping[str, ModelSpec]) -> None:
    check_models(store, specs)
    stored = store.models()
    for alias, spec in specs.items():
        if any(changes(stored.get(alias, {}), spec.meaning())):
            store.supersede_model(alias)
        store.put_model(alias, spec.meaning())


def silent_models(store: Reader, specs: Mapping[str, ModelSpec]) -> list[str]:
    """A message for each of these models that has replied, and never usably."""
    return [
        f"No reply of {usage.model} ({usage.model_id}) was usable. The `calls` table has the "
        "replies. Once its settings are changed, it is asked again."
        for usage in store.usage()
        if not usage.usable and usage.model in specs and specs[usage.model].id == usage.model_id
    ]
