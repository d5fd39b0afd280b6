from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cheaptalk.answers import RULES, Unusable
from cheaptalk.play.settings import Procedure
from cheaptalk.worlds.views import stage_of


def parse(view, text, rules=RULES):
    return stage_of(view).parse(view, text, rules)


def view(stage="act", moves=("STAG", "HARE"), **procedure):
    return SimpleNamespace(
        stage=stage, role=None, moves=moves, procedure=Procedure(**procedure), subjects=("Q", "Z")
    )


@pytest.mark.parametrize(
    "text",
    [
        '{"action": "STAG"}',
        '```json\n{"reasoning": "a\nb", "Action": " stag "}\n```',
        'Sure {thing}! {"note": 1} {"action": "STAG"} Good luck.',
        '<think>{"action": "HARE"}</think>{"action": "STAG"}',
        'a draft: {"action": "HARE"}</think>{"action": "STAG"}',
        '{"reasoning": "they wrote </think> and {\\"action\\": \\"HARE\\"}", "action": "STAG"}',
        'The form is {"action": ...}, so: {"action": "STAG"}',
        '<|channel>thought\n{"action": "HARE"}. No.<channel|>{"action": "STAG"}',
        '<|channel|>analysis<|message|>{"action": "HARE"}<|end|><|channel|>final{"action": "STAG"}',
        'analysis{"action": "HARE"}? No.assistantfinal{"action": "STAG"}',
        '<seed:think>{"action": "HARE"}</seed:think>{"action": "STAG"}<|end|>',
        '◁think▷{"action": "HARE"}◁/think▷{"action": "STAG"}',
        '{"reasoning": "a", "action": "stag"} I mean {"reasoning": "b", "action": "STAG"}',
        'Not HARE. {"action": "STAG"} So STAG it is, and we share.',
    ],
)
def test_usable(text):
    assert parse(view(), text).move == "STAG"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I hunt the STAG",
        '{"action": "hunt stag"}',
        '{"action": ["STAG"]}',
        '{"action": null}',
        '{"action": "STAG"',
        '{"draft": {"action": "STAG"}, "action": "HA',
        '{"answer": {"action": "STAG"}}',
        '{"action": "STAG"} or {"action": "HARE"}',
        '{"action": "STAG", "action": "HARE"}',
        '<think>{"action": "STAG"}',
        '[THINK]{"action": "STAG"}[/THINK] HARE',
        '{"reasoning": "The "safe" one is {"action": "STAG"}, but no", "action": "HARE"}',
        '{reasoning: "x", other: {"action": "STAG"}, action: "HARE"}',
        'Draft: {"action": "STAG"}. Final: {"action": "HARE",}',
        'The example shows {"action": "STAG"}, but I choose HARE',
        '{"action": "STAG"}\nOn second thought, action: hare.',
        '<|channel|>analysis<|message|>{"action": "STAG"}<|end|><|channel|>final<|message|>Yes.',
        '{"a":' * 5000,
        '{"a":}\n' * 100_000 + '{"action": "STAG"}',
    ],
    ids=lambda text: text[:40],
)
def test_unusable(text):
    with pytest.raises(Unusable):
        parse(view(), text)


def test_numbers_are_never_clamped_or_rounded():
    levels = view(moves=tuple("012345"))
    assert {
        parse(levels, f'{{"action": {move}}}').move for move in ("3", '"3"', '" 3"', "3.0")
    } == {"3"}
    for move in ("7", "-1", "2.5", "true", '"three"', "NaN"):
        with pytest.raises(Unusable):
            parse(levels, f'{{"action": {move}}}')


def test_only_a_whole_move_after_the_answer_takes_it_back():
    levels, names = view(moves=tuple("012345")), view(moves=("合作", "不合作"))
    assert parse(levels, '{"action": 3} That pays 4.5 of 10, so 3.').move == "3"
    assert parse(names, '{"action": "不合作"} 我选不合作').move == "不合作"
    assert parse(view("vote"), '{"vote": "Z"} No q here.').vote == "Z"
    for asked, text in (
        (levels, '{"action": 3} No, 2.'),
        (names, '{"action": "合作"} 我选不合作'),
        (view("vote"), '{"vote": "Z"} Or rather Q.'),
        (view("talk", talk="word"), '{"message": "stag"} No: hare.'),
        (view("talk"), '{"action": "STAG", "message": "a"} {"action": "STAG", "message": "b"}'),
    ):
        with pytest.raises(Unusable):
            parse(asked, text)


def test_a_public_message_has_a_limit_that_stored_replies_are_spared():
    fits, too_long = (f'{{"action": "STAG", "message": "{"x" * n}"}}' for n in (4000, 4001))
    assert len(parse(view("talk"), fits).message) == 4000
    with pytest.raises(Unusable, match="longer than 4,000 characters"):
        parse(view("talk"), too_long)
    assert len(parse(view("talk"), too_long, rules=1).message) == 4001


def test_words_votes_and_assessments():
    assert parse(view("talk", talk="word"), '{"message": " All-in "}').message == "All-in"
    assert parse(view("vote"), '{"vote": "q"}').vote == "Q"
    assert parse(view("vote"), '{"vote": null}').vote is None
    joint = parse(view("reflect", reflection="joint"), '{"q": {"score": 1}, "Z": {"score": "5"}}')
    assert [(t.player, t.score) for t in joint.trust] == [("Q", 1), ("Z", 5)]
    for asked, text in (
        (view("talk", talk="word"), '{"message": "hunt stag"}'),
        (view("vote"), '{"vote": "B"}'),
        (view("reflect"), '{"score": 6}'),
        (view("reflect", reflection="joint"), '{"Q": {"score": 1}}'),
    ):
        with pytest.raises(Unusable):
            parse(asked, text)


PIECES = [
    "{",
    "}",
    '"',
    '"action"',
    ":",
    '"STAG"',
    ",",
    '"reasoning"',
    '"\\ud800"',
    "[",
    "<think>",
    "</think>",
]


@given(
    st.lists(st.sampled_from([*PIECES, '{"reasoning": "\\ud800", "action": "HARE"}'])).map("".join)
)
def test_any_text_is_a_legal_storable_move_or_unusable(text):
    try:
        decision = parse(view(), text)
    except Unusable:
        return
    assert decision.move in ("STAG", "HARE")
    (decision.reasoning or "").encode()


@pytest.mark.parametrize("talk", ["announcement", "free"])
@pytest.mark.parametrize("message", ['{"To Q": "hi"}', '["hi"]', "true"])
def test_a_message_that_is_not_text_is_unusable_but_a_stored_one_reads_as_it_did(talk, message):
    text = f'{{"action": "STAG", "message": {message}}}'
    with pytest.raises(Unusable, match='"message" was not text'):
        parse(view("talk", talk=talk), text)
    assert parse(view("talk", talk=talk), text, rules=2).message == message.lower()
