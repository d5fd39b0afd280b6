"""What a judge is asked about one turn. It is told neither the model nor the rule-based kind."""

from importlib import resources

from cheaptalk.calls.answers import TEXT, find_answer, one_of, pick, strict_object, text_of
from cheaptalk.models.base import Request
from cheaptalk.play.records import Trial, Turn
from cheaptalk.players.prompts import Prompts
from cheaptalk.store.rows import JUDGE_LABELS, JUDGE_THEMES, StoredCondition

_ROUNDS_SHOWN = 5
_FLAGS = (*JUDGE_THEMES, "contradiction")
_SCHEMA = strict_object(
    reasoning=TEXT, label=one_of(JUDGE_LABELS), **{flag: {"type": "boolean"} for flag in _FLAGS}
)
_PROMPTS = Prompts(
    {"judge": (resources.files("cheaptalk.judge") / "prompt.txt").read_text("utf-8")}
)


def request(condition: StoredCondition, trial: Trial, turn: Turn, problem: str | None) -> Request:
    everyone = range(1, len(trial.names) + 1)
    audible = {turn.seat, *(trial.links[turn.seat - 1] if trial.links else everyone)}
    all_actions = condition.settings.disclosure is None or condition.settings.disclosure.all_actions
    seen = [t for t in trial.turns if t.status != "excluded" and (all_actions or t.seat in audible)]
    prompt = _PROMPTS.render(
        "judge",
        rules=condition.game.rules,
        names=dict(enumerate(trial.names, 1)),
        turn=turn,
        earlier=[(t, t.seat in audible) for t in seen if 0 < turn.round - t.round <= _ROUNDS_SHOWN],
        messages=[
            t
            for t in seen
            if t.round == turn.round and t.seat in audible and (t.message or t.announced)
        ],
        shown_as=condition.game.shown_as,
        flags=_FLAGS,
        problem=problem,
    )
    return Request(prompt, _SCHEMA)


def parse(text: str, rules: int) -> tuple[str, str, bool, str | None]:
    """The label, the themes joined by commas, the contradiction flag, and the judge's reasons."""
    answer, _ = find_answer(text, ["label"], rules)
    spelled = "_".join(str(answer["label"]).replace("-", " ").split())
    flags = {flag: pick(answer.get(flag), flag, ("true", "false")) == "true" for flag in _FLAGS}
    themes = ",".join(theme for theme in JUDGE_THEMES if flags[theme])
    label = pick(spelled, "label", JUDGE_LABELS)
    return label, themes, flags["contradiction"], text_of(answer.get("reasoning"))
