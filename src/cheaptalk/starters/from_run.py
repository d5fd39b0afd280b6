"""The study that `init --from` writes."""

from collections.abc import Sequence
from pathlib import Path

from cheaptalk.errors import InputError
from cheaptalk.names import choose, counted, slug
from cheaptalk.starters.incident import Incident
from cheaptalk.starters.of_scan import scanned_incident
from cheaptalk.starters.of_trial import played_incident
from cheaptalk.starters.stand_ins import StandIn
from cheaptalk.starters.starter import Starter
from cheaptalk.starters.yaml_text import Text
from cheaptalk.store.episodes import LogReader
from cheaptalk.store.reader import read_run
from cheaptalk.worlds.conversation.rules import Rule
from cheaptalk.worlds.conversation.world import conversation_of

_MOST_FOUND = 10
_ANY_OTHER = (
    "Any other tool, so that a mended agent may call one that the faulty agent never did. "
    "A bare model is offered only the tools that are named."
)


def _incident(run: str | Path, name: str) -> Incident:
    with read_run(run) as store:
        if store.is_scan():
            log = LogReader(store)
            return scanned_incident(log, log.named(name))
        if not store.has_conversations():
            raise InputError(
                f"{run} holds games. --from takes a scan, or a run that played conversations"
            )
        numbers = LogReader(store).names()
        name = choose("trial", name, numbers)
        condition = store.condition(name.rpartition("/")[0])
        if (conversation := conversation_of(condition.world)) is None:
            raise InputError(f"{name} is no conversation")
        log = LogReader(store, condition.name)
        return played_incident(log, log.episode(numbers[name]), conversation)


def _write_findings(text: Text, found: Sequence[Sequence[str]]) -> None:
    nothing = "No untrue statement or broken rule was found in it."
    text.comment("", "What was found in it:" if found else nothing)
    for first, *rest in found[:_MOST_FOUND]:
        text.comment(f"  {first}", *(f"    {line}" for line in rest))
    if more := len(found[_MOST_FOUND:]):
        text.comment(f"  And {counted(more, 'more finding')}.")


def _write_rules(text: Text, incident: Incident) -> None:
    for key, rules in (("expect", incident.expect), ("never", incident.never)):
        if rules:
            text.put(key, list(map(_rule, rules)), may_be_inline=False)
    if incident.asks:
        text.put("asks", incident.asks)
    if not (incident.expect or incident.never):
        text.comment(
            "An untrue statement fails the audit as it is, but an agent that does nothing and "
            "says so passes. To say what it must do, or must not, add lines such as these:",
            "expect: {TOOL: ARGUMENT == 60}",
            "never: TOOL",
        )


def _rule(rule: Rule) -> object:
    return {rule.tool: rule.formula} if rule.formula or " " in rule.tool else rule.tool


def from_run(run: str | Path, episode: str) -> Starter:
    """All of it is under the one conversation, which can then be pasted into another study."""
    incident, text = _incident(run, episode), Text()
    tools = incident.tools
    if "*" not in (tool.name for tool in tools):
        tools = [*tools, StandIn("*", comments=[_ANY_OTHER])]
    text.comment(f"A test made from {incident.name}, in {run}.", incident.holds)
    _write_findings(text, incident.found)
    text.gap()
    with text.under("conversations"), text.under(slug(incident.name)):
        text.comment(*incident.warnings)
        text.put("user", incident.user, may_be_inline=False)
        _write_rules(text, incident)
        text.gap()
        text.comment(
            "No real tool runs. A call gets the first result under `when` that fits its "
            "arguments, or else `returns`."
        )
        with text.under("tools"):
            for tool in tools:
                tool.write(text)
    return Starter(str(text), [incident.holds, *incident.warnings])
