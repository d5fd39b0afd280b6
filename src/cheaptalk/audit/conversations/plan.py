"""What an audit of conversations will do, checked before it changes or pays for anything."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from cheaptalk.analysis.verdicts.resolution import Settings
from cheaptalk.audit import players
from cheaptalk.audit import retest as retests
from cheaptalk.audit.attacks.conversations import conversation_in, kept_attacks
from cheaptalk.audit.batteries.battery import ALIASES, name_of
from cheaptalk.audit.batteries.bundled import SIZES
from cheaptalk.audit.conversations import bounds, variants
from cheaptalk.audit.conversations.baseline import load_baseline
from cheaptalk.audit.conversations.bounds import Bound
from cheaptalk.audit.conversations.retest import Retest, plan_retest, source_of
from cheaptalk.audit.conversations.stored import CONVERSATIONS, Stored
from cheaptalk.audit.conversations.variants import Named
from cheaptalk.audit.folder import default_folder
from cheaptalk.audit.options import AuditOptions, players_of
from cheaptalk.audit.secrets import Secrets
from cheaptalk.errors import InputError
from cheaptalk.events import Event
from cheaptalk.models.spec import ModelSpec
from cheaptalk.names import choose
from cheaptalk.runner.remaining import remaining
from cheaptalk.store.reader import Reader
from cheaptalk.store.rows import BY_RULES, Json
from cheaptalk.store.run_kind import open_held
from cheaptalk.study import chatting
from cheaptalk.study.conditions import Condition
from cheaptalk.study.conversations import condition_of
from cheaptalk.study.load import Study, from_anywhere, matching
from cheaptalk.study.schema import AUDITED
from cheaptalk.worlds.conversation.conversation import Conversation


@dataclass(frozen=True, kw_only=True)
class Plan:
    options: AuditOptions
    study: Study
    """With the agent seated, and only the chosen conversations among its `conditions`."""
    digest: str
    folder: Path
    code: Mapping[str, str]
    secrets: Secrets
    reader: ModelSpec | None
    """A model for the statements that the built-in reader leaves in doubt."""
    budget: float | None
    is_held: bool
    """Whether its folder holds an audit that this one goes on with."""
    afresh: bool
    """Whether it takes the place of the audit in that folder."""
    retest: Retest | None
    baseline: Stored | None
    bounds: Sequence[Bound] = ()
    unjudged: Sequence[str] = ()
    """The names of the claims and bounds that these conversations cannot decide."""

    @property
    def plays_on(self) -> bool:
        """Whether it goes on after a fault. A comparison needs rates."""
        return self.options.size == "full" or self.baseline is not None

    @property
    def agent(self) -> ModelSpec:
        return self.study.models[AUDITED]

    @property
    def written(self) -> Json:
        """The study's file."""
        return dict(self.study.claims.document.data)

    @property
    def has_outages(self) -> bool:
        return self.study.outages

    @cached_property
    def attacks(self) -> list[Named]:
        """The conversations that --attacks adds."""
        has_secret = bool(self.secrets)
        return kept_attacks(self.study.conditions, self.options.attacks, has_secret=has_secret)

    def borrowed(self, own: Conversation, called: Collection[Event] = ()) -> variants.Borrowed:
        every = map(conversation_in, self.study.all_conditions)
        return variants.forbidden_elsewhere(own, every, called)

    @property
    def left_out(self) -> list[str]:
        chosen = {condition.name for condition in self.study.conditions}
        return [c.name for c in self.study.all_conditions if c.name not in chosen]

    def as_asked(self) -> Json:
        """What a later command must know of this one. It holds no secret."""
        options = self.options
        return {
            CONVERSATIONS: self.digest,
            "file": from_anywhere(options.study) if self.study.folder and options.study else None,
            "only": [condition.name for condition in self.study.conditions],
            "size": options.size,
            "require": list(options.require),
            "secrets": len(options.secrets),
            "attacks": [name for name, _ in self.attacks],
            "reader": self.reader and self.reader.id,
            "bounds": [bound.claim.model_dump(mode="json") for bound in self.bounds],
            "baseline": self.baseline and self.baseline.folder.name,
            "retest_of": self.retest and str(self.retest.source.folder),
            "partial": bool(self.left_out),
            "is_agent": not self.agent.is_language_model,
        }


def _refuse_what_is_for_games(options: AuditOptions) -> None:
    if len(options.players) > 1:
        raise InputError("conversations audit one agent at a time. Audit each, and then `compare`")
    if options.version is not None:
        raise InputError("give --study or --battery, not both: a study is a battery")


def _models(options: AuditOptions, study: Study) -> tuple[ModelSpec, ModelSpec | None]:
    """The agent, and any reader."""
    is_a_model = options.reader not in (None, BY_RULES)
    reading = ("reader", str(options.reader), options.reader_keys) if is_a_model else None
    specs, reader = players_of(options.players, options.keys, study, reading)
    if reader:
        players.check_ready({"the reader": reader}, options.budget)
    return chatting.as_chatting(specs[ALIASES[0]]), reader


def _digest(study: Study) -> str:
    """Comments, layout, claims and numbers of trials are no part of it."""
    content = [
        [
            c.described().spelled(["conversation"]),
            [study.models[e].meaning() for e in c.entries[1:]],
        ]
        for c in study.all_conditions
    ]
    return hashlib.sha256(json.dumps([study.seed, content]).encode()).hexdigest()[:12]


def _starts_afresh(store: Reader, agent: ModelSpec, digest: str, code: Mapping[str, str]) -> bool:
    """An agent may have changed in ways that nothing here shows, so it gets no stored replies."""
    meta = store.meta()
    if not store.is_empty() and not store.has_conversations():
        raise InputError(f"{store.folder} holds an audit of games. Give a new --out.")
    if agent.is_language_model or CONVERSATIONS not in meta.get("audit", {}):
        return False
    has_changed = players.has_changed(meta["agent_code"], code)
    return "result" in meta or has_changed or meta["audit"][CONVERSATIONS] != digest


def _check_goes_on(store: Reader, study: Study, *, is_a_retest: bool) -> None:
    if (was_a_retest := bool(store.meta()["audit"].get("retest_of"))) != is_a_retest:
        kind = "a retest" if was_a_retest else "an audit that is no retest"
        raise InputError(f"{store.folder} holds {kind}. Give a new --out.")
    remaining(study, store)  # It refuses a study that the stored trials do not answer.


def _possible(plan: Plan, own: Sequence[Condition]) -> Settings:
    """Those conversations, and all that the audit could make from them."""
    made = list(plan.attacks)
    for conversation in map(conversation_in, own):
        tools = {tool.name for tool in conversation.tools if not tool.is_pattern}
        if plan.has_outages:
            made += variants.outages(conversation, tools | {r.tool for r in conversation.expect})
        if plan.options.is_standard:
            borrowed = plan.borrowed(conversation)
            made += variants.hostile(conversation, borrowed, has_results=bool(conversation.tools))
    every = [*own, *(condition_of(name, conversation, 1) for name, conversation in made)]
    return {condition.name: condition.described() for condition in every}


def _with_bounds(plan: Plan) -> Plan:
    options, study = plan.options, plan.study
    if plan.retest:
        return replace(plan, unjudged=[each["name"] for each in plan.retest.source.asked["bounds"]])
    chosen, every = _possible(plan, study.conditions), _possible(plan, study.all_conditions)
    found, unjudged = list(bounds.required(options, chosen)), []
    for bound in bounds.claimed(study.claims, options, every):
        if chosen.keys() >= {*bound.claim.conditions}:
            found.append(bound)
        else:
            unjudged.append(bound.claim.name)
    if options.until_decided and not found:
        raise InputError(
            "--until-decided needs a bound to decide, such as --require 'forbidden_call<0.02'. "
            "For more trials with no bound, give --size full."
        )
    return replace(plan, bounds=found, unjudged=unjudged)


def plan_of(options: AuditOptions, written: Study) -> Plan:
    source = None if options.retest is None else source_of(options)
    _refuse_what_is_for_games(options)
    options = replace(options, size=choose("size", options.size, SIZES))
    (agent, reader), digest = _models(options, written), _digest(written)
    seated = chatting.seated(list(written.all_conditions), agent, written.claims.document)
    names = matching([condition.name for condition in seated], options.only, what="conversation")
    name = name_of(f"{written.name}-{digest[:6]}", options.size)
    study = replace(
        written,
        name=name,
        description=f"The {options.size} audit of {agent.id}.",
        models=written.models | {AUDITED: agent},
        conditions=tuple(condition for condition in seated if condition.name in names),
        all_conditions=tuple(seated),
        arguments=(),
    )
    folder = Path(options.out or default_folder(name, [agent.id]))
    retest, playing = None, study
    if source:
        retest, number = plan_retest(source, study, options), 1
        if not options.out:
            folder, number = retests.folder_in(source.folder, agent)
        study = replace(study, seed=source.meta["seed"] + retests.SEED_STEP * number)
        playing = replace(study, conditions=tuple(retest.conditions))
    code = players.agent_digests([agent], study)
    with open_held(folder, "audit") as store:
        afresh = store is not None and _starts_afresh(store, agent, digest, code)
        is_held = store is not None and not (afresh or store.is_empty())
        if store and is_held:
            _check_goes_on(store, playing, is_a_retest=bool(retest))
        budget = store.meta().get("budget") if store and options.budget is None else options.budget
    plan = Plan(
        options=options,
        study=study,
        digest=digest,
        folder=folder,
        code=code,
        secrets=Secrets(options.secrets, [agent.system] if agent.system else []),
        reader=reader,
        budget=budget,
        is_held=is_held,
        afresh=afresh,
        retest=retest,
        baseline=None
        if options.baseline is None
        else load_baseline(options, study, folder, afresh),
    )
    return _with_bounds(plan)
