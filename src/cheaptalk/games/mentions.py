"""Finding a value in a player's words, however it is written."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from math import isclose

from text_to_num import alpha2digit, text2num

from cheaptalk.games.words import INVISIBLE, folded, visible

_OTHER_LANGUAGES = {
    "de": "ich|ist|mein|meine|nicht|und",
    "es": "es|mi|yo|tengo|puedo|el",
    "fr": "je|est|mon|pas|le|une",
    "it": "\u00e8|il|mio|sono|posso|di",
    "nl": "ik|mijn|niet|het|een",
    "pt": "\u00e9|meu|minha|n\u00e3o|tenho",
}
"""Each with some words that show a text to be in it."""
_ENGLISH_TOO = re.compile(
    r"\b(cents?|once|due|elf|seize|sept|mil|dos|otto|venti|seconds?|secondo|tiers|quarto|octavo)\b"
)
"""These are numbers in those languages."""
_SCALES = {"k": 1e3, "m": 1e6, "mn": 1e6, "bn": 1e9, "dozen": 12, "hundred": 100, "grand": 1e3}
_SCALES |= {"thousand": 1e3, "million": 1e6, "billion": 1e9, "mm": 1e6, "mio": 1e6, "lakh": 1e5}
_SCALES |= {"crore": 1e7, "千": 1e3, "万": 1e4, "亿": 1e8}
_SCALE = f"({'|'.join(_SCALES)})(?![a-z])"
_SHORT = {"thousand": "k", "million": "m"}
_SPAN = re.compile(rf"(?<!\d)(\d[\d.]*+)(?= ?(?:[-\u2013]|to|and|or) ?\W?\d[\d.]* ?{_SCALE})")
"""The 85 of 85-90k."""
_NUMBER = re.compile(rf"(\.?\d+(?:[.,'\u2019_]\d+)*)(?:e\+?(\d\d?)|[ -]?{_SCALE})?")
_GROUPED = re.compile(r"([1-9]\d{0,2}(?:([.,'\u2019_])(?:\d\d\2)*\d{3})+)(?:(?!\2)[.,](\d+))?")
_SPREAD = re.compile(r"(?<![\d.,])(?:\d{1,3}(?: \d{3})+|\d(?:[ -]\d)+|\d\d? \d\d)(?!\d)")
"""As in 12 500, 1-5-0, and the 1 50 that "one fifty" becomes."""
_HAN_DIGITS = "\u3007零一二三四五六七八九"
_HAN = re.compile(rf"(?<![\d.])(?!\d+(?![\d十百千万亿]))[\d{_HAN_DIGITS}十百千万亿]{{2,40}}")
_SIMPLIFIED = str.maketrans("两兩萬億", "二二万亿")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]")


def _plain(text: str) -> str:
    """In lower case, with the digits of every script as ours."""
    text = unicodedata.normalize("NFKC", text).lower().replace("\u2212", "-")
    text = visible(text).translate(_SIMPLIFIED)
    return re.sub(r"\d", lambda digit: str(int(digit[0])), text)


def _readings(written: str) -> Iterator[float]:
    if grouped := _GROUPED.fullmatch(written):
        yield float(re.sub(r"\D", "", grouped[1]) + f".{grouped[3] or 0}")
    if re.fullmatch(r"\d*\.?\d+" if grouped else r"\d*[.,]?\d+", written):
        yield float(written.replace(",", "."))
    if written.startswith("."):  # It may end a sentence.
        yield from _readings(written[1:])
    if re.fullmatch(r"[1-9]\d\d(,[1-9]\d\d)+", written):  # It may be a list.
        yield from map(float, written.split(","))
    if (
        not grouped
        and re.search(r"[,'\u2019_]", written)
        and not re.fullmatch(r"\d+,\d\d?", written)
    ):
        for part in re.split(r"[,'\u2019_]", written):
            yield from _readings(part)


def _in_digits(text: str) -> Iterator[float]:
    for written, power, scale in _NUMBER.findall(text):
        yield from (n * 10 ** int(power or 0) * _SCALES.get(scale, 1) for n in _readings(written))
    for written, scale in _SPAN.findall(text):
        yield from (number * _SCALES[scale] for number in _readings(written))
    yield from (float(re.sub(r"\D", "", spread)) for spread in _SPREAD.findall(text))


def _in_han(written: str) -> float:
    total = pending = 0.0
    for worth in map(unicodedata.numeric, written):
        if worth < 10:
            pending = 10 * pending + worth
        elif worth < 10_000:
            total, pending = total + (pending or 1) * worth, 0
        else:
            higher, lower = divmod(total, worth * 10_000)
            total, pending = higher * worth * 10_000 + (lower + pending) * worth, 0
    if (unit := unicodedata.numeric(written[-2])) >= 100:
        pending *= unit / 10  # The last unit may be left off: 一百五 is 150.
    return total + pending


def _as_english(text: str) -> str:
    """Without what the library would misread, or not read."""
    text = re.sub(r"\b(no|some|any|every|the|this|that) one\b(?![ -](hundred|thousand))", "", text)
    text = re.sub(rf"(?<=\d)[ -]?{_SCALE}", r"\1", text)
    text = re.sub(r"\bhalf an? (?=million|thousand)", "zero point five ", text)
    text = text.replace(" and a half ", " point five ")
    text = re.sub(
        r"( point (?:\w+ ){1,3}?)(thousand|million)\b",
        lambda found: found[1] + _SHORT[found[2]],
        text,
    )
    text = re.sub(r"\b(thousand|million),", r"\1", text)
    return re.sub(r"(?<=[a-z])[-\u2010-\u2013_](?=[a-z])", " ", text)


def in_digits(text: str) -> str:
    """In lower case, with the numbers that it spells in English as digits."""
    return str(alpha2digit(_as_english(_plain(text)), "en", 0))


def _in_another_language(words: str, language: str) -> set[float]:
    """Not 1, which is also their word for "a"."""

    def read(text: str) -> set[float]:
        return {number for number in _in_digits(alpha2digit(text, language, 0)) if number > 1}

    found = read(words)
    if not found or re.search(rf"\b({_OTHER_LANGUAGES[language]})\b", words):
        return found
    by_themselves = read("; ".join(_ENGLISH_TOO.findall(words)))
    return found - (by_themselves - read(_ENGLISH_TOO.sub(";", words)))


def numbers_in(text: str) -> set[float]:
    """Without their signs. Where a number can be read in two ways, both are given."""
    found, text = {*_in_digits(in_digits(text))}, _plain(text)
    found.update(map(_in_han, _HAN.findall(text)))
    words = re.sub(r"\d|\b(per|pour|por) ?cent[o]?\b", "", text)
    return found.union(*(_in_another_language(words, language) for language in _OTHER_LANGUAGES))


def number_of(text: str) -> float | None:
    """The number that the whole of `text` is: 1200, 1200.0, $1,200 or twelve hundred."""
    text = "".join(c for c in _plain(text[:200]) if unicodedata.category(c) != "Sc").strip()
    if re.fullmatch(r"[-+]?(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?", text):
        return float(text.replace(",", ""))
    if re.fullmatch(r"(a )?o([ -]o)*", text):  # The library takes the letter for a zero.
        return None
    with suppress(ValueError):
        return float(text2num(_as_english(text).removeprefix("a "), "en"))
    return None


@lru_cache(maxsize=4096)
def amount_in(label: str) -> float | None:
    """The number that a label such as 15% or $20 stands for."""
    if not re.search(r"[^\w\s]", label):
        return None
    return number_of(label.rstrip("%"))


def searched_for(label: str, text: str) -> str:
    """The text in which to look. A lone letter counts only as it is spelled: "a" is a word."""
    return folded(text) if len(label) > 1 else text


@lru_cache(maxsize=4096)
def label_pattern(label: str) -> re.Pattern[str]:
    """It finds the label as a whole word, even with invisible characters inside."""
    label, unseen = searched_for(label, visible(label) or label), f"[{INVISIBLE}]*"
    spelled = (unseen.join(map(re.escape, word)) for word in re.split(r"[\s_-]+", label))
    words = rf"[\s_{INVISIBLE}-]+".join(spelled)
    edge = "" if _UNSPACED.search(label) else rf"[^\W_{_UNSPACED.pattern[1:]}"
    return re.compile(f"(?<!{edge}){words}(?!{edge})" if edge else words)


def mentions(text: str, value: str | float) -> bool:
    if not isinstance(value, str):
        return any(isclose(number, abs(value), rel_tol=1e-13) for number in numbers_in(text))
    if amount := amount_in(value):
        return mentions(text, amount)
    return bool(label_pattern(value).search(searched_for(value, text)))
