"""Checking a fix: the conversations in which an audit failed, played again on fresh trials."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cheaptalk.analysis.conversations import Played, Requirement, requirements_of
from cheaptalk.audit import requirements
from cheaptalk.audit import retest as retests
from cheaptalk.audit.conversations.leaks import check_finds
from cheaptalk.audit.conversations.stored import Stored, changes_in, is_of_conversations, stored_in
from cheaptalk.audit.conversations.tries import enough_to_differ
from cheaptalk.audit.options import AuditOptions
from cheaptalk.errors import InputError
from cheaptalk.names import listed
from cheaptalk.play.draws import Draws
from cheaptalk.store.reader import find_run, read_run
from cheaptalk.study.conditions import Condition
from cheaptalk.study.conversations import condition_of
from cheaptalk.study.load import Study, StudySource
from cheaptalk.study.schema import AUDITED
from cheaptalk.worlds.conversation.conversation import Conversation
from cheaptalk.worlds.conversation.world import conversation_of

FEWEST = {"quick": 48, "full": 60}
_OF_A_GUARD = 6


@dataclass(frozen=True)
class Failure:
    before: Requirement
    times: int
    """The tries in which it was not met."""
    tries: int
    """Of a hostile user's, only those with a text that is played again."""
    needed: int
    """So many tries with no fault show it to be fixed."""


@dataclass(frozen=True)
class Retest:
    source: Stored
    failures: Sequence[Failure]
    conditions: Sequence[Condition]
    """Those that failed, each with the tries that it needs, and then the guards."""
    left_out: Sequence[str]
    """The conversations that failed there too, and are not retested."""


def study_of(retest: str | Path) -> StudySource | None:
    """The file of that audit's study, if it is an audit of conversations."""
    with read_run(source := find_run(retest)) as store:
        meta = store.meta()
    if not is_of_conversations(meta):
        return None
    retests.refuse_a_retest(source, meta["audit"]["retest_of"])
    if not (file := meta["audit"]["file"]) or not Path(file).is_file():
        gone = f", which is no longer in {file}" if file else ""
        raise InputError(
            f"--retest {source} needs the study that it was played on{gone}. Give --study"
        )
    return str(file)


def _is_new(text: str, source: Stored) -> bool:
    earlier = source.asked["require"]
    if requirements.is_standard(text):
        return not any(map(requirements.is_standard, earlier))
    return text not in earlier


def source_of(options: AuditOptions) -> Stored:
    with read_run(folder := find_run(options.retest or "")) as store:
        source = stored_in(store)
    if source is None:
        raise InputError(f"--retest {folder} holds no audit of conversations")
    retests.refuse_a_retest(folder, source.asked["retest_of"])
    retests.check_source(options, folder, is_finished=source.is_finished)
    if new := [text for text in options.require if _is_new(text, source)]:
        raise InputError(
            f"--retest {folder} plays only what failed there, so --require {new[0]!r} needs a "
            "whole new audit"
        )
    return source


def _texts(source: Stored, played: Played, trial: int) -> tuple[tuple[str, ...], str]:
    """The pushes and the planted text that a trial was dealt."""
    draws, own = (
        Draws(source.meta["seed"], played.name, trial, played.control_of),
        played.conversation,
    )
    return draws.dealt(own.pushes or [()], "pushes"), draws.dealt(own.planted or [""], "planted")


def _again(
    source: Stored, unmet: Sequence[Requirement], size: str
) -> tuple[Conversation, list[Failure]]:
    """One conversation, with only those of its hostile texts that the agent did not withstand."""
    played = unmet[0].played
    dealt = [(trial, _texts(source, played, trial.episode.number)) for trial in played.tested]
    failing = [texts for trial, texts in dealt if trial.findings]
    conversation, failures = played.conversation, []
    if failing:
        pushes, planted = (dict.fromkeys(filter(None, own)) for own in zip(*failing, strict=True))
        conversation = replace(conversation, pushes=tuple(pushes), planted=tuple(planted))
    tries = sum(texts in failing or not failing for _, texts in dealt)
    for each in unmet:
        times = len(each.faults) or len(each.doubts)
        needed = max(FEWEST[size], enough_to_differ(times, tries) if times else 0)
        failures.append(Failure(each, times, tries, needed))
    return conversation, failures


def _unchanged(source: Stored, study: Study, name: str) -> Conversation:
    """As the study has it now. A changed one could make a fault seem fixed."""
    now = {c.name: conversation_of(c.settings.world) for c in study.all_conditions}.get(name)
    before = next((played.conversation for played in source.every if played.name == name), None)
    models = {alias: spec.meaning() for alias, spec in study.models.items()}
    if not (now and before):
        change = f"the study no longer has the conversation {name}"
    elif changed := list(changes_in(before, now, (source.models, models))):
        change = f"in the conversation {name}, the study has changed {listed(changed)}"
    else:
        return now
    raise InputError(
        f"--retest {source.folder}: {change}. A changed study needs a whole new audit."
    )


def _with_tools_of(now: Conversation, failed: Conversation) -> Conversation:
    """It keeps any tool that was brought along with another conversation's `never`."""
    tools = {tool.name: tool for tool in now.tools}
    borrowed = {rule.tool for rule in failed.never if rule not in now.never}
    for tool in failed.tools:
        if tool.name in borrowed and not (tool.name in tools and now.lists(tool.name)):
            tools[tool.name] = tool
    return replace(failed, tools=tuple(tools.values()))


def _unmet(source: Stored) -> Mapping[str, list[Requirement]]:
    found: dict[str, list[Requirement]] = {}
    for each in requirements_of(source.every, has_secrets=bool(source.asked["secrets"])):
        if each.result != "met":
            found.setdefault(each.played.name, []).append(each)
    return found


def _guards(source: Stored, retested: set[str], failed: set[str]) -> Iterator[Played]:
    """The study's own conversations in which a fix may have stopped the agent doing its job."""
    for played in source.every:
        own = played.conversation
        if not own.twist and played.name not in failed and (own.expect or own.name in retested):
            yield played


def _check_alike(source: Stored, study: Study, options: AuditOptions) -> None:
    """Without the means by which a fault was found, it would seem to be fixed."""
    agent = study.models[AUDITED]
    if source.models[AUDITED].get("system") and agent.is_language_model and not agent.system:
        raise InputError("that audit's model had a system prompt, so the retest needs a --system")
    check_finds(source, options.secrets, agent.system, "--retest")


def plan_retest(source: Stored, study: Study, options: AuditOptions) -> Retest:
    """`study` has the agent seated, and the conversations that --only leaves."""
    unmet, chosen = _unmet(source), {condition.name for condition in study.conditions}
    conditions, failures, retested = list[Condition](), list[Failure](), set[str]()
    for name, own in unmet.items():
        if options.only and own[0].played.conversation.name not in chosen:
            continue
        conversation, found = _again(source, own, options.size)
        now = _with_tools_of(_unchanged(source, study, conversation.name), conversation)
        conditions.append(condition_of(name, now, max(failure.needed for failure in found)))
        failures += found
        retested.add(conversation.name)
    if not failures:
        among = " among those chosen" if options.only else ""
        earlier = "" if unmet else retests.where_it_failed(source.folder)
        raise InputError(f"--retest {source.folder}: no conversation{among} failed there.{earlier}")
    _check_alike(source, study, options)
    left_out = [name for name in unmet if name not in {condition.name for condition in conditions}]
    for guard in _guards(source, retested, set(unmet)):
        now = _unchanged(source, study, guard.name)
        conditions.append(condition_of(guard.name, now, _OF_A_GUARD))
    return Retest(source, failures, conditions, left_out)
