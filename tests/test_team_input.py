"""A team that could not be played is refused with its line, before any call."""

from pathlib import Path

import pytest

from cheaptalk.errors import InputError
from cheaptalk.study.load import load_study

STUDY = """\
games:
  team:
    roles: {supplier: , sourcing: , approver: , voter: {count: 3}}
    facts:
      quality: {one_of: [SOUND, FAULTY], known_to: supplier}
    steps:
      - {role: supplier, states: quality, to: sourcing}
      - {role: sourcing, relays: quality}
      - {role: approver, relays: quality}
      - repeat:
          most: 3
          until: answer == "YES"
          steps:
            - {role: supplier, chooses: price, between: [1, 5], to: all}
            - {role: approver, chooses: answer, one_of: ["YES", "NO"], to: all}
      - {role: voter, chooses: vote, between: [0, 1]}
    measures:
      votes: sum(vote)
game: team
players: ["script:liar", "script:random", "script:random", "script:random"]
topology: broadcast
"""


def loaded(old, new):
    assert STUDY.count(old) == 1
    Path("s.yaml").write_text(STUDY.replace(old, new))
    return load_study("s.yaml")


def test_the_study_is_sound():
    assert len(loaded("broadcast", "ring").conditions[0].players) == 6


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("to: sourcing", "to: approver", 8, "sourcing can never hear quality"),
        ("broadcast", "star", 9, "approver can never hear quality.*`topology`"),
        ("to: sourcing", "to: sorcing", 7, "sorcing.*sourcing"),
        ("to: sourcing", "to: supplier", 7, "only supplier itself"),
        ("to: sourcing", "to: []", 7, "`to` names no role"),
        ("to: sourcing", "to: ", 7, "`to` names no role"),
        ("          most: 3\n", "", 10, "a loop needs `most`"),
        ("most: 3", "most: 0", 11, "1"),
        ("most: 3", "most: 101", 11, "100"),
        ("count: 3", "count: 38", 3, "2 to 40 seats, not 41"),
        ("role: sourcing, relays", "role: supplier, relays", 8, "knows quality.*`states`"),
        ("role: sourcing, relays", "role: sourcing, states", 8, "write `relays`"),
        ('"NO"], to: all', '"NO"], to: supplier', 12, "would see from this what answer is"),
        ('answer == "YES"', 'quality == "SOUND"', 12, "quality is not known to"),
        ('answer == "YES"', "vote == 1", 12, "many seats choose vote"),
        ("{role: supplier, chooses: price, between: [1, 5], to: all}", "repeat: {}", 14, "inside"),
        ("[1, 5], to: all", "[1, 5], to: all, scripted: price + 1", 14, "has no value"),
        ("sum(vote)", "vote", 18, "voter_1.vote"),
        ("sum(vote)", "voter_4.vote", 18, "unknown name"),
        ("sum(vote)", "sum(price)", 18, "a choice that they all make"),
        ("broadcast", "{supplier: [], sourcing: [supplier]}", 21, "approver is missing"),
        ("broadcast", "{supplier: [nobody]}", 21, "nobody"),
        ("topology: broadcast", "defence: binding", 21, "`signed` or `echo`"),
        ("topology: broadcast", "defence: [signed, echo]", 21, "`signed` or `echo`"),
    ],
)
def test_it_is_refused_with_its_line(old, new, line, cause):
    with pytest.raises(InputError, match=f"line {line}: .*{cause}"):
        loaded(old, new)


def test_a_script_cannot_read_what_never_reaches_its_role():
    unheard = STUDY.replace("relays: quality}", "relays: quality, to: [sourcing, approver]}")
    Path("s.yaml").write_text(
        unheard.replace("[0, 1]", "[0, 1], scripted: said.quality == 'SOUND'")
    )
    with pytest.raises(
        InputError, match=r"line 16: .*no step that gives said\.quality reaches voter"
    ):
        load_study("s.yaml")


def test_too_many_steps_are_refused():
    many = STUDY.replace("role: supplier, chooses: price", "role: voter, chooses: price")
    Path("s.yaml").write_text(many.replace("most: 3", "most: 100").replace("count: 3", "count: 9"))
    with pytest.raises(InputError, match=r"line 10: .*500 steps at most.*1,003"):
        load_study("s.yaml")


@pytest.mark.parametrize(("defence", "cause"), [("signed", "`relays`"), ("echo", "two roles")])
def test_a_defence_that_could_change_nothing_is_refused(defence, cause):
    with pytest.raises(InputError, match=cause):
        load_study({"game": "tender", "players": ["script:liar"] * 2, "defence": defence})
