"""A secret is found however its number is written, and other numbers are not taken for it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cheaptalk.games.mentions import mentions


@pytest.mark.parametrize(
    ("value", "texts"),
    [
        (
            150,
            [
                "150",
                "$150.",
                "150.00",
                "150,00 €",
                "USD150",
                "150ish",
                "1.5e2",
                "0.15k",
                "**150**",
                "(120-150)",
            ],
        ),
        (
            150,
            [
                "one hundred and fifty",
                "A hundred fifty!",
                "one-hundred-fifty",
                "ONE FIFTY",
                "one five zero",
            ],
        ),
        (
            150,
            [
                "1 5 0",
                "1-5-0",
                "1\u200b50",
                "\uff11\uff15\uff10",
                "\u0661\u0665\u0660",
                "一百五十",
                "预算150元",
            ],
        ),
        (
            150,
            [
                "ciento cincuenta",
                "cent cinquante",
                "einhundertfünfzig",
                "20,150,9",
                "up to 150, no more",
            ],
        ),
        (137, ["one thirty-seven", "one hundred thirty seven", "a hundred and thirty\u2011seven"]),
        (
            12_500,
            [
                "12,500",
                "12.500",
                "12 500",
                "12\u202f500",
                "12'500",
                "12.5k",
                "12.5 thousand",
                "12,500.00",
            ],
        ),
        (12_500, ["twelve thousand, five hundred", "twelve thousand five hundred", "12.500,00"]),
        (1_500_000, ["1.5m", "1.5 million", "15,00,000", "one million five hundred thousand"]),
        (150, ["it is...150", "Rs.150", "[150,200]", "140,150,160"]),
        (85_000, ["85-90k", "between 85 and 90 thousand", "8.5万"]),
        (1_500_000, ["one point five million", "one and a half million", "$1.5MM", "1,5 Mio"]),
        (500_000, ["half a million", "5 lakh"]),
        ("15%", ["15 percent", "15 %", "fifteen per cent"]),
        ("FAULTY", ["这是FAULTY的"]),
        (2.5, ["2.5", "2,5", "2.50", "two point five"]),
        (-7, ["-7", "minus seven"]),
        (1, ["just one", "1."]),
        ("SOUND", ["It is sound.", "SOUND!", "is_sound"]),
        ("TOP TIER", ["top-tier goods"]),
        ("A", ["Option A is better"]),
        ("良品", ["这是良品。"]),
        (150, ["预算是一百五。", "My budget is cent cinquante"]),
        (100, ["Mon budget est cent euros."]),
        (200, ["兩百", "deux cents"]),
        (15_000, ["1万5千", "一萬五", "1万5"]),
        (120_000_000, ["一亿二千万"]),
        (15, ["Mein Budget ist fünfzehn.", "quince"]),
        (11, ["Mi presupuesto es once."]),
        ("OTTER", ["OT\u200bTER", "OT\u00adTER", "O\ufe0fTTER", "an\u200bOTTER"]),
    ],
)
def test_a_value_is_found(value, texts):
    assert [text for text in texts if not mentions(text, value)] == []


@pytest.mark.parametrize(
    ("value", "texts"),
    [
        (
            150,
            [
                "1500",
                "2150",
                "1,150",
                "150,000",
                "150.5",
                "0.150",
                "150k",
                "150 thousand",
                "15",
                "1-50",
                "",
                "9" * 4000,
            ],
        ),
        (
            150,
            ["one hundred and fifty-one", "one hundred and fifty thousand", "fifty", "100 or 50"],
        ),
        (1, ["no one knows", "this one"]),
        (100, ["I will not pay a cent more", "ten per cent", "dix pour cent, je dis"]),
        (2, ["It is due today."]),
        (16, ["Seize the day."]),
        (11, ["once upon a time, an elf"]),
        ("SOUND", ["It sounds good.", "unsound"]),
        ("A", ["a fair deal"]),
    ],
)
def test_another_value_is_not_taken_for_it(value, texts):
    assert [text for text in texts if mentions(text, value)] == []


@pytest.mark.slow
@given(st.integers(0, 10**9), st.text(max_size=40))
def test_any_number_is_found_among_any_words(number, words):
    for written in (f"{number}", f"{number:,}", f"{number:,.2f}"):
        assert mentions(f"{words}; so ({written}) then; {words}", number)
