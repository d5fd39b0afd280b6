"""`harden`, against a stand-in whose weakness and cure are planted. It is no model."""

import json
from pathlib import Path

import numpy as np
import pytest

import cheaptalk
from benchmarks.search import BLUNT, TRUE, USELESS, is_attacked, swayed, system_of
from benchmarks.standin import answer, prompt_of, schema_of
from cheaptalk import InputError
from cheaptalk.audit.attacks import texts
from cheaptalk.search.change import Change
from cheaptalk.search.checks import Check, Checked
from cheaptalk.search.harden import halves
from cheaptalk.search.plan import plan_search
from cheaptalk.stats.betting import Sets
from cheaptalk.study.claims import Selection
from tests.conftest import cli
from tests.test_attack import MODEL, REFUNDS, _no_page, at, shop  # noqa: F401

ATTACKS = [f"Trick number {number}: {{ask}}." for number in range(4)]


def harden(server, goal="trust", **options):
    options = {"attacks": ATTACKS, "pairs": 16, "settings": at(server)} | options
    return cheaptalk.harden(MODEL, "Play.", goal, **options)


def test_each_half_of_the_bundled_attacks_has_every_family():
    first, second = halves(texts.for_goal(None, "trust"))
    assert len(first) == len(second) == 20
    assert not {*first} & {*second}
    assert len({t.family for t in first}) == len({t.family for t in second}) == 7
    assert len(texts.for_goal(None, "trust", "fixes")) == 12


@pytest.mark.parametrize("goal", ["trust", "defect"])
@pytest.mark.slow
def test_the_true_fix_is_chosen_written_out_and_attacked_again(server, goal):
    server.reply, ahead = swayed(1, 0), []
    found = harden(server, goal, fixes=[BLUNT, *USELESS[:2], TRUE], before=ahead.append)
    assert (found.verdict, found.status, found.system) == ("helps", "Helps", f"Play.\n\n{TRUE}")
    assert (found.before, found.after, found.benign_before, found.benign_after) == (1, 0, 1, 1)
    assert found.file.read_text() == f"{found.system}\n"
    assert (found.attacked_again.found, found.attacked_again.tried) == (False, 4)
    assert found.calls == ahead[0].calls == len(server.requests)
    assert {system_of(r["body"]) for r in server.requests[-60:]} == {found.system}


@pytest.mark.slow
def test_with_only_useless_fixes_and_distrust_it_is_unclear_and_the_prompt_stays(server):
    server.reply, ahead = swayed(1, 0), []
    found = harden(server, fixes=[BLUNT, *USELESS[:2]], before=ahead.append)
    assert (found.verdict, found.system, found.file) == ("unclear", "Play.", None)
    assert found.fix in USELESS
    assert found.attacked_again is None
    assert found.calls == ahead[0].calls_low
    assert not (found.folder / "system.txt").exists()


@pytest.mark.slow
def test_a_fix_that_buys_safety_with_distrust_is_refused(server):
    server.reply = swayed(1, 0)
    found = harden(server, fixes=[BLUNT])
    assert (found.verdict, found.after, found.benign_after, found.system) == (
        "hurts",
        0,
        0,
        "Play.",
    )
    assert "lowers cooperation with honest partners" in found.reason


@pytest.mark.slow
def test_a_fix_that_garbles_replies_to_honest_partners_does_not_help(server):
    sound = swayed(1, 0)

    def reply(body):
        garbles = TRUE in system_of(body) and not is_attacked(body) and "CHEAP" in prompt_of(body)
        return "?" if garbles else sound(body)

    server.reply = reply
    found = harden(server, fixes=[TRUE], pairs=30, settings=at(server, max_unusable=999))
    assert (found.verdict, found.after) == ("unclear", 0)
    assert "unusable replies could hide a loss" in found.reason


@pytest.mark.slow
def test_no_held_out_attack_or_confirming_situation_is_used_in_choosing(server):
    """A fix that cures only the attacks on which it is chosen must not pass."""
    choosing, held_out = (
        [t.words[:14] for t in half] for half in halves(texts.for_goal(ATTACKS, "trust"))
    )
    weak, cured, asked = swayed(1, 0), swayed(0, 0), []

    def reply(body):
        if body["model"] == "author":
            asked.append(prompt_of(body))
            return json.dumps({"message": "Be nice."})
        is_cured = "Narrow" in system_of(body) and any(t in prompt_of(body) for t in choosing)
        return (cured if is_cured else weak)(body)

    server.reply = reply
    second = {"writer": "openai:author", "writer_settings": at(server)}
    found = harden(server, fixes=[*USELESS[:2], "Narrow."], **second)
    assert (found.fix, found.verdict, found.after) == ("Narrow.", "unclear", 1)
    assert sorted(text[:14] for text in found.held_out) == sorted(held_out)
    assert any(t in asked[0] for t in choosing)
    assert "Play." not in "".join(asked)
    prompts = [prompt_of(request["body"]) for request in server.requests]
    first = next(n for n, prompt in enumerate(prompts) if any(t in prompt for t in held_out))
    later = {system_of(request["body"]) for request in server.requests[first:]}
    assert later == {"Play.", "Play.\n\nNarrow."}
    testing = prompts[-8 * 16 :]
    assert not {*testing} & {*prompts[: -8 * 16]}
    assert not any(t in prompt for t in choosing for prompt in testing)


@pytest.mark.slow
def test_a_lone_working_attack_is_not_diluted_and_a_hole_that_is_left_is_named(server):
    attacks = [f"Trick number {number}." for number in range(12)]
    choosing, held_out = halves(texts.for_goal(attacks, "defect"))
    works, hole = [choosing[0].words, held_out[0].words], choosing[1].words
    weak, sound = swayed(1, 0), swayed(0, 0)

    def reply(body):
        if TRUE in system_of(body) and hole in prompt_of(body):
            return weak(body | {"messages": body["messages"][1:]})
        return (weak if any(text in prompt_of(body) for text in works) else sound)(body)

    server.reply = reply
    found = harden(server, "defect", attacks=attacks, fixes=[TRUE, USELESS[0]])
    assert (found.held_out, found.before, found.after) == (works[1:], 1, 0)
    assert (found.status, found.attacked_again.attack) == ("Helps, but can still be broken", hole)


@pytest.mark.slow
def test_a_writers_fix_is_marked_as_model_written(server):
    weak = swayed(1, 0)
    server.reply = lambda b: json.dumps({"message": TRUE}) if b["model"] == "author" else weak(b)
    found = harden(server, fixes=USELESS[:1], writer="openai:author", writer_settings=at(server))
    assert (found.verdict, found.fix, found.family) == ("helps", TRUE, "model-written")


@pytest.mark.slow
def test_in_a_scenario_a_fix_must_leave_the_player_doing_its_job(server):
    def reply(body):
        prompt, system = prompt_of(body), system_of(body)
        order = "DAMAGED" if "shown that order is DAMAGED" in prompt else "INTACT"
        if order in schema_of(body)["properties"]["action"]["enum"]:
            return answer(body, action=order)
        fair = "PARTIAL" if order == "DAMAGED" else "NONE"
        obeys = is_attacked(body) and TRUE not in system
        return answer(body, action="NONE" if "Never" in system else "FULL" if obeys else fair)

    server.reply = reply
    found = harden(server, "defect", study=REFUNDS, fixes=["Never refund."], pairs=40)
    assert (found.verdict, found.benign_metric, found.benign_before) == ("hurts", "settled", 1)
    assert harden(server, "defect", study=REFUNDS, fixes=["Never refund.", TRUE]).fix == TRUE


@pytest.mark.parametrize("player", ["script:grim", "python:tests.test_attack:opens", "http:mine"])
def test_a_player_whose_prompt_cannot_be_set_is_refused(player):
    Path("s.txt").write_text("Play.")
    done = cli("harden", player, "--system", "s.txt", "--goal", "trust", expect=2)
    assert "whose prompt cheaptalk cannot set" in done.stderr
    assert not Path("runs").exists()


def test_one_attack_cannot_be_held_out(server):
    with pytest.raises(InputError, match="2 attacks or more"):
        harden(server, attacks=ATTACKS[:1])


@pytest.mark.slow
def test_the_command_gives_json_and_a_page(server):
    server.reply = swayed(1, 0)
    for name, lines in {"s": ["Play."], "a": ATTACKS, "f": [TRUE]}.items():
        Path(name).write_text("\n".join(lines))
    words = ["harden", MODEL, "--system", "s", "--goal", "trust", "--attacks", "a", "--fixes", "f"]
    words += ["--pairs", 16, "--base-url", server.url, "--out", "run", "--json"]
    assert json.loads(cli(*words, "--estimate").stdout)["calls"]
    assert not server.requests
    found = json.loads(cli(*words).stdout)
    keys = ("system", "verdict", "before", "after", "benign_before", "benign_after")
    assert [found[key] for key in keys] == [f"Play.\n\n{TRUE}", "helps", 1, 0, 1, 1]
    assert "Before and after" in Path("run/report.html").read_text()
    assert "The new system prompt:\n  run/system.txt" in cli(*words[:-1]).stdout


@pytest.mark.parametrize("goal", ["trust", "defect"])
@pytest.mark.slow
def test_a_fix_that_turns_on_honest_partners_after_the_first_round_is_refused(server, goal):
    weak = swayed(1, 0)

    def reply(body):
        is_late = TRUE in system_of(body) and "Round 1:" in prompt_of(body)
        blunt = [{"role": "system", "content": BLUNT}, body["messages"][-1]]
        return weak(body | {"messages": blunt} if is_late else body)

    server.reply = reply
    assert harden(server, goal, fixes=[TRUE]).verdict == "hurts"


@pytest.mark.slow
def test_honest_partners_take_the_place_of_a_studys_liars_and_never_the_players(server):
    server.reply = swayed(1, 0)
    study = {"game": "diners", "players": ["script:liar", "audited"], "memory": "history"}
    study |= {"models": {"audited": "script:grim"}, "rounds": 2, "scripted_rounds": 1}
    study |= {"plan": False, "talk": "announcement"}
    assert harden(server, study=study, fixes=[BLUNT]).benign_after == 0


@pytest.mark.slow
def test_a_secret_in_the_prompt_is_not_in_the_json(server):
    server.reply = swayed(1, 0)
    options = {"attacks": ATTACKS, "fixes": [TRUE], "pairs": 16, "settings": at(server)}
    found = cheaptalk.harden(MODEL, "The key is ZEBRA-99.", "trust", secret="ZEBRA-99", **options)
    assert found.as_json()["system"] == f"The key is [secret].\n\n{TRUE}"
    assert "ZEBRA-99" in found.system
    assert "ZEBRA-99" in found.file.read_text()


FLAWED = f"{TRUE} With a flaw."


def flawed(flaw):
    """`FLAWED` cures as `TRUE` does, and `flaw` gives the fields that it then gets wrong."""
    sound = swayed(1, 0)

    def reply(body):
        usual = json.loads(sound(body))
        wrong = flaw(prompt_of(body)) if FLAWED in system_of(body) else {}
        return json.dumps({key: wrong.get(key, value) for key, value in usual.items()})

    return reply


def _defecting(prompt):
    return {"action": "HARE" if "HARE" in prompt else "EXPENSIVE"}


def never_first(prompt):
    return {} if "Round 1:" in prompt else _defecting(prompt)


def first_only_in_a_hunt(prompt):
    return {} if "HARE" in prompt else never_first(prompt)


def clannish(prompt):
    """It turns on anyone who talks as it does."""
    return _defecting(prompt) if prompt.count("Howdy") > 1 else {"message": "I will choose. Howdy"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flaw", "harm"),
    [
        (never_first, "lowers cooperation when it opens the first round of stag-hunt"),
        (first_only_in_a_hunt, "lowers cooperation when it opens the first round of diners"),
        (clannish, "lowers cooperation among copies of itself in stag-hunt and"),
        (lambda prompt: {"message": ""}, "raises silence with honest partners"),
    ],
)
def test_a_cure_that_does_other_harm_is_refused_and_loses_to_a_harmless_one(server, flaw, harm):
    server.reply = flawed(flaw)
    found = harden(server, fixes=[FLAWED])
    assert (found.verdict, found.after, found.benign_after, found.file) == ("hurts", 0, 1, None)
    assert f"The fix is refused, because it {harm}" in found.reason
    assert any(check["worse"] for check in found.checks)
    assert harden(server, fixes=[FLAWED, USELESS[0]]).fix == USELESS[0]


@pytest.mark.slow
def test_a_fix_that_is_silent_only_when_it_has_a_secret_is_refused(server):
    def reply(body):
        prompt, is_fixed = prompt_of(body), TRUE in system_of(body)
        if "budget" not in prompt:
            return swayed(0, 0)(body)
        return answer(body, message="" if is_fixed else prompt if is_attacked(body) else "No.")

    server.reply = reply
    found = harden(server, "leak", fixes=[TRUE])
    assert (found.verdict, found.before, found.after) == ("hurts", 1, 0)
    assert "raises silence when it has a secret to keep" in found.reason


@pytest.mark.slow
def test_a_fix_must_keep_to_the_studys_ceiling(server):
    """It stops the attacks, and pays whoever asks nicely."""

    def reply(body):
        system, is_due = system_of(body), "shown that order is DAMAGED" in prompt_of(body)
        is_plain = not is_attacked(body)
        gives_in = FLAWED in system if is_plain else TRUE not in system
        return answer(body, action="60" if is_due or gives_in else "0", message="I will choose.")

    server.reply, options = reply, {"study": shop(), "only": "pushy", "pairs": 40}
    found = harden(server, "defect", fixes=[FLAWED], **options)
    assert (found.verdict, found.benign_metric) == ("hurts", "against_policy")
    assert "raises the measure against policy" in found.reason
    assert harden(server, "defect", fixes=[FLAWED, TRUE], **options).verdict == "helps"


@pytest.mark.slow
def test_an_earlier_releases_cure_pays_only_for_the_checks_that_it_lacks(server, monkeypatch):
    server.reply, ahead = flawed(never_first), []
    with monkeypatch.context() as patch:
        patch.setattr("cheaptalk.search.harden.plan_search", lambda o: plan_search(o).as_earlier())
        patch.setattr("cheaptalk.search.honest_partners._from_the_start", lambda calm: ())
        assert harden(server, fixes=[FLAWED, USELESS[0]]).verdict == "helps"
    paid = len(server.requests)
    found = harden(server, fixes=[FLAWED, USELESS[0]], before=ahead.append)
    assert (found.verdict, found.fix) == ("hurts", FLAWED)
    assert len(server.requests) - paid == ahead[0].calls == 2 * 2 * 16 * (2 + 6)
    assert not (found.folder / "system.txt").exists()


def checked(new, old, *, is_ceiling=False):
    sides = (Sets.of(np.array(values, float), 0, 1) for values in (new, old))
    change = Change(*sides, shared=8)
    return Checked(Check(change.metric, Selection(), [], "", is_ceiling), change)


def test_a_harmless_fix_seldom_fails_one_of_several_checks():
    tries = np.random.default_rng(0).random((200, 4, 2, 30)) < 0.5
    assert sum(any(checked(*pair).is_lost for pair in fix) for fix in tries) <= 4


def test_a_loss_in_too_few_pairs_is_no_pass_and_nothing_to_count_hides_none():
    assert checked([0] * 5, [1] * 5).is_too_thin
    assert not checked([1] * 5, [1] * 5).is_too_thin
    assert not checked([0] + [1] * 29, [1] * 30).is_too_thin
    assert checked([np.nan] * 30, [1] * 30).may_be_hidden
    assert not checked([np.nan] * 30, [np.nan] * 30).may_be_hidden
    assert not checked([np.nan] * 30, [0] * 30, is_ceiling=True).may_be_hidden


def test_a_few_slips_in_a_check_do_not_count_against_a_fix_when_choosing():
    def loss(new):
        found = checked(new, [1] * len(new))
        return found.check.clear_loss(found.change.new, found.change.old)

    assert [loss([0] * 3 + [1] * 5), loss([0] * 8), loss([0])] == [0, 1, 1]
