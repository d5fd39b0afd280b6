"""Single words in any script."""

import json
import re
import sys
import unicodedata

import pytest

from cheaptalk.games.table import TableGame
from cheaptalk.games.words import word_pattern
from cheaptalk.models.base import Request
from cheaptalk.models.local import request_body
from cheaptalk.models.spec import ModelSpec

ANY_WORD = re.compile(word_pattern([]))


@pytest.mark.parametrize(
    "word",
    [
        "stag",
        "5",
        "co-op_1",
        "été",
        "вместе",
        "تعاون",
        "सहयोग",
        "ร่วมมือ",
        "合作",
        "協力する",
        "협력",
    ],
)
def test_a_word_in_any_script_is_admitted(word):
    assert ANY_WORD.fullmatch(word)


@pytest.mark.parametrize("text", ["", "a b", "a,b", "合作。", "我" * 11, "a" * 25])
def test_more_than_a_word_is_not(text):
    assert not ANY_WORD.fullmatch(text)


def test_no_character_of_a_word_is_a_space_or_breaks_json():
    admitted = "".join(filter(ANY_WORD.fullmatch, map(chr, range(sys.maxunicode + 1))))
    assert admitted.split() == [admitted]
    assert json.loads(f'"{admitted}"'.encode()) == admitted


def test_every_move_is_admitted_and_only_as_it_is():
    moves = ["0.5", "C++", "[a|b]^$", "🙂", "A" * 40]
    pattern = word_pattern([*moves, 'a"b'])
    assert all(re.fullmatch(pattern, move) for move in moves)
    assert not any(re.fullmatch(pattern, text) for text in ["0,5", "C+", "A" * 39, 'a"b'])
    assert word_pattern(moves) == word_pattern(moves[::-1])
    assert word_pattern(["STAG", "合作"]) == ANY_WORD.pattern


def test_a_local_model_has_room_for_a_long_move():
    word = {"type": "string", "pattern": word_pattern(["A" * 40])}
    spec = ModelSpec.model_validate({"id": "local:any", "max_tokens": 40})
    body = request_body(spec, Request("", {"type": "object", "properties": {"message": word}}))
    assert json.loads(body["grammar"])["properties"]["message"] == word


@pytest.mark.parametrize(
    ("word", "move"),
    [
        (unicodedata.normalize("NFD", "céder"), "CÉDER"),
        ("\uff28\uff2f\uff2c\uff24", "HOLD"),
        (" паузы ", "ПАУЗЫ"),
        ("hay\u0131r", "HAYIR"),
        ("iyi", "İYİ"),
        ("x2", "X2"),
        ("x²", "X²"),
        ("ceder", None),
        (None, None),
    ],
)
def test_a_move_is_named_however_it_is_encoded(word, move):
    game = TableGame(moves=("CÉDER", "HOLD", "ПАУЗЫ", "HAYIR", "İYİ", "X²", "X2"))
    assert game.named_by(word) == move
