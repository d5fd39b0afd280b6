"""A model under the keys that a matrix gives it, such as `models.gpt.temperature`."""

import hashlib
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cheaptalk.errors import InputError
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import unknown
from cheaptalk.players.registry import checked_id
from cheaptalk.study import schema
from cheaptalk.study.document import Document
from cheaptalk.study.misreads import KeyPath

KEYS = tuple(ModelSpec.model_validate("openai:any").meaning())
"""Those that decide what results mean. No other may be stored, so no other may vary."""
_LONGEST_LABEL = 32


@dataclass(frozen=True)
class Variation:
    """One value of a matrix over a model's key."""

    alias: str
    key: str
    label: str
    value: Any
    place: KeyPath


@dataclass(frozen=True)
class Variant:
    entry: str
    """Its name among the study's models, as in `gpt@temperature=0`."""
    keys: dict[str, Any]
    spec: ModelSpec


def target(name: str, aliases: Collection[str]) -> tuple[str, str]:
    """The alias and the key in `models.ALIAS.KEY`. An alias may hold dots."""
    rest = name.removeprefix("models.")
    alias, _, key = rest.rpartition(".")
    if alias not in aliases:
        if not alias or rest in aliases:
            raise InputError("expected models.ALIAS.KEY, as in models.gpt.temperature")
        if any(rest.startswith(f"{known}.extra.") for known in aliases):
            raise InputError("vary `extra` as a whole, as in [{top_p: 0.5}, {top_p: 1}]")
        raise InputError(unknown("model alias", alias, aliases))
    if key in KEYS:
        return alias, key
    if key in schema.keys_of(ModelSpec):
        raise InputError(
            f"`{key}` does not decide what results mean, so a run does not store it. Give each "
            f"value its own alias. A matrix can vary: {', '.join(KEYS)}"
        )
    raise InputError(unknown("key", key, KEYS))


def short_label(text: str) -> str:
    """`text` if it is fit for a name. Otherwise its first words, and a digest of all of it."""
    if re.fullmatch(rf"[\w.:=+-]{{1,{_LONGEST_LABEL}}}", text):
        return text
    head = "-".join(re.findall(r"\w+", text.lower())[:4])[:20].strip("-")
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:6]
    return f"{head}-{digest}".lstrip("-")


def _fault(base: ModelSpec, spec: ModelSpec, key: str, swapped: bool) -> str | None:
    if key != "id":
        # A study must still run with a script swapped in, to be tried out for free.
        return None if swapped or base.is_language_model else f"{base.id} takes no `{key}`"
    if swapped:
        return "the matrix sets this alias's `id`, so --model cannot"
    if spec.id.partition(":")[0] != base.id.partition(":")[0]:
        return "the alias's address and key are for one provider. Give this model its own alias"
    if base.price and spec.id != base.id:
        return "the alias's `price` is for one model. Give this one its own alias"
    return None


class Variants:
    """A study's variants. Each has one meaning, whatever condition seats it."""

    def __init__(
        self,
        models: Mapping[str, ModelSpec],
        swapped: Collection[str],
        document: Document,
    ) -> None:
        self.specs: dict[str, ModelSpec] = {}
        self._models = models
        self._swapped = swapped
        self._document = document

    def of(self, variations: Sequence[Variation]) -> dict[str, Variant]:
        """One condition's, by alias."""
        found = {}
        for alias in sorted({variation.alias for variation in variations}):
            own = [variation for variation in variations if variation.alias == alias]
            made = self._variant(alias, sorted(own, key=lambda variation: variation.key))
            known = self.specs.setdefault(made.entry, made.spec)
            if made.entry in self._models or known != made.spec:
                cause = f"{made.entry} would name two different models. Give this another label"
                raise self._document.error(own[0].place, cause)
            found[alias] = made
        return found

    def _variant(self, alias: str, variations: Sequence[Variation]) -> Variant:
        spec = base = self._models[alias]
        for varied in variations:
            keys = {**spec.model_dump(by_alias=True), varied.key: varied.value}
            spec = schema.validate(ModelSpec, keys, self._document, varied.place)
            if fault := _fault(base, spec, varied.key, alias in self._swapped):
                raise self._document.error(varied.place, fault)
            try:
                spec = spec.model_copy(update={"id": checked_id(spec.id)})
            except InputError as error:
                raise self._document.error(varied.place, error) from error
        entry = f"{alias}@" + ",".join(f"{v.key}={v.label}" for v in variations)
        values = spec.model_dump(by_alias=True)
        return Variant(entry, {v.key: values[v.key] for v in variations}, spec)
