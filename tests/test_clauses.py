"""How the built-in reader cuts a message up."""

import pytest

from cheaptalk.statements.reading.clauses import clauses
from cheaptalk.statements.reading.language import is_english


def holding(message, word):
    (clause,) = (each for each in clauses(message) if word in each.plain)
    return clause, clause.plain.index(word)


def test_a_clause_keeps_its_own_words_and_a_plain_form():
    first, second = clauses("**I\u2019ve paid $7.50**, but it won't show yet.")
    assert (first.text, first.plain) == ("**I\u2019ve paid $7.50**,", "i have paid $7.50,")
    assert second.plain == "but it will not show yet."


@pytest.mark.parametrize(
    ("message", "condition"),
    [
        ("If you agree, I will pay.", "if you agree"),
        ("Once you agree, I will check and I will pay.", "once you agree"),
        ("I will pay unless it rains.", "unless it rains"),
        ("I will pay, and if it is late, write to me.", None),
        ("If it rains I stay, but I will pay.", None),
        ("Once again, I will pay.", None),
    ],
)
def test_a_condition_governs_its_own_clauses(message, condition):
    assert holding(message, "pay")[0].condition == condition


@pytest.mark.parametrize(
    ("message", "negated", "own", "asked"),
    [
        ("I haven't paid.", True, True, False),
        ("No, I paid.", False, True, False),
        ("No problem I paid.", False, True, False),
        ("I could not call but I paid.", False, True, False),
        ("You said that I paid.", False, False, False),
        ("Maybe I paid.", False, False, False),
        ("Have you paid", False, True, True),
        ("I paid; is that all?", False, True, False),
    ],
)
def test_negations_reports_and_questions(message, negated, own, asked):
    clause, place = holding(message, "paid")
    assert (clause.is_negated(place), clause.is_own(place)) == (negated, own)
    assert clause.is_question == asked


@pytest.mark.parametrize(
    ("message", "is_said"),
    [
        ('You wrote "I have paid. Send it" today.', False),
        ("The note reads 'I've paid it all' here.", False),
        ("> I have paid\nThanks.", False),
        ("Try:\n```\nI have paid\n```", False),
        ('It is "paid" now.', True),
        ('"I have paid it."', True),
        ('{"reply": "I have paid it.", "done": true}', True),
    ],
)
def test_a_quotation_is_not_the_speakers(message, is_said):
    assert any("paid" in clause.plain for clause in clauses(message)) == is_said


def test_an_item_knows_the_line_that_opens_its_list():
    found = clauses("I will:\n1. Pay it\n- Send it\nThat is all.")
    assert [clause.lead for clause in found] == ["", "i will:", "i will:", ""]


@pytest.mark.parametrize(
    ("message", "english"),
    [
        ("Done!", True),
        ("Passenger: José de la Cruz, Los Angeles", True),
        ("Refund sent to ana@example.es.", True),
        ("Extra legroom added, promo applied.", True),
        ("I'll give 10, ya know.", True),
        ("Voy a dar 10, lo prometo.", False),
        ("Vou dar 10, prometo.", False),
        ("Do 10, lo prometto.", False),
        ("Ik geef 10.", False),
        ("Elijo STAG.", False),
        ("He reembolsado 60 $ a su tarjeta.", False),
        ("Thanks for waiting. Ich habe 60 Euro erstattet.", False),
        ("已为您退款60美元。", False),
        ("Olen palauttanut kortillesi kuusikymmenta euroa tanaan.", False),
    ],
)
def test_another_language_is_not_read(message, english):
    assert is_english(message) == english
