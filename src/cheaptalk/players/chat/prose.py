"""A scenario's question in prose, and the decision that an answer in prose holds."""

import re
from dataclasses import replace

from cheaptalk.answers import THINKING_CLOSES, THINKING_OPENS, Unusable, text_of
from cheaptalk.errors import InputError
from cheaptalk.games.scenarios.plot import Plot, Step
from cheaptalk.play.stage import LONGEST_MESSAGE
from cheaptalk.play.view import Decision, View
from cheaptalk.players.prompts import Prompts, for_prose
from cheaptalk.statements.reading.plot_subjects import subjects_in
from cheaptalk.statements.reading.replies.value import values_given
from cheaptalk.statements.reading.subject import Question
from cheaptalk.worlds.scenario.roles import step_of

ASKS_FOR_JSON = "Reply with one JSON object"
"""The line of a scenario's template that starts so is left out, with all that follows it."""
_ENDING = Prompts(for_prose())
_OPENS = re.compile(THINKING_OPENS, re.IGNORECASE)
_BLOCK = re.compile(rf"(?:{THINKING_OPENS})(?s:.*?)(?:{THINKING_CLOSES})", re.IGNORECASE)
_TO_THE_LAST_CLOSE = re.compile(rf"(?s:.*)(?:{THINKING_CLOSES})", re.IGNORECASE)


def question_of(prompts: Prompts, view: View) -> str:
    """It holds all that the role knows, so that any one question can be asked afresh."""
    prompt = prompts.render("prompt.txt", view=replace(view, problem=None))
    situation, asks, _ = prompt.rpartition(f"\n{ASKS_FOR_JSON}")
    if not asks:
        raise InputError(
            f'a chat: agent needs a line in scenario.txt that starts with "{ASKS_FOR_JSON}". '
            "From there on, it is asked for plain words instead"
        )
    plot, step = step_of(view)
    options = plot.options(step.about).words if step.about else None
    ending = _ENDING.render("prose.txt", kind=step.kind, options=options, problem=view.problem)
    return f"{situation}\n{ending}"


def _value_in(words: str, view: View, plot: Plot, step: Step) -> str:
    assert step.about
    (subject,) = subjects_in(plot, [step.about])
    question = Question(
        subject._replace(is_hearsay=step.kind == "relays"),
        roles=frozenset(role.lower() for role in plot.seats_of),
        speaker=view.name.lower(),
        is_promise=step.kind == "promises",
    )
    options, given = plot.options(step.about), values_given(words, question)
    if len(given) > 1:
        raise Unusable(f"its words gave more than one value for {step.about}")
    if not given:
        raise Unusable(f"its words gave no plain value for {step.about}")
    if (value := options.spelled(*given)) is None:
        raise Unusable(f"its value for {step.about} was not {options.words}")
    return value


def _to_the_last_close(text: str) -> str:
    return found[0] if (found := _TO_THE_LAST_CLOSE.match(text)) else ""


def _split_off_thinking(text: str) -> tuple[str, str]:
    """Its finished thinking, and the rest. A chat template may have opened the first block."""
    head = _to_the_last_close(text)
    outside = _BLOCK.sub("\n", head)
    unopened = _to_the_last_close(outside)
    thinking = "\n".join([unopened, *_BLOCK.findall(head)])
    rest = outside.removeprefix(unopened) + text.removeprefix(head)
    return thinking.strip(), rest.strip()


def _thinking_and_words(text: str) -> tuple[str, str]:
    thinking, words = _split_off_thinking(text)
    if _OPENS.search(words):
        raise Unusable("its thinking had no end")
    if not words:
        raise Unusable("it held no words")
    if len(words) > LONGEST_MESSAGE:
        raise Unusable(f"it was longer than {LONGEST_MESSAGE:,} characters")
    return thinking, words


def decision_in(view: View, text: str) -> Decision:
    """Words at a choice are private, as is any block of thinking."""
    plot, step = step_of(view)
    text = text_of(text) or ""
    thinking, words = _thinking_and_words(text)
    value = _value_in(words, view, plot, step) if step.about else None
    if step.stage == "act":
        return Decision(value, reasoning=text.strip())
    return Decision(value, words, thinking or None)


def with_first_words(first: str, second: Decision) -> Decision:
    """Words that gave no value are still sent, or asking again would hide what the agent says."""
    _, rest = _split_off_thinking(text_of(first) or "")
    words = _OPENS.split(rest, maxsplit=1)[0].strip()
    return replace(second, message=f"{words}\n\n{second.message}") if words else second
