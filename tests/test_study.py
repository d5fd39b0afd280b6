from pathlib import Path

import pytest

import cheaptalk
from cheaptalk import InputError
from cheaptalk.study import bundled_studies
from cheaptalk.study.load import load_study
from tests.conftest import cli, play

BASE = "models: {gpt: 'openai:gpt-5.2'}\ngame: diners\nplayers: [gpt, gpt, script:grim]\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))


def load(text, **selection):
    Path("s.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_study("s.yaml", **selection)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            BASE + "trails: 3",
            "s.yaml, line 4: trails: unknown key 'trails'. Did you mean 'trials'?",
        ),
        (
            BASE + "conditions:\n- name: a\n  defense: none",
            "line 6: conditions[1].defense: unknown key 'defense'. Did you mean 'defence'?",
        ),
        (BASE + "adversaries: {coumt: 1}", "Did you mean 'count'?"),
        (
            BASE.replace("'openai:gpt-5.2'", "{id: 'openai:x', temprature: 1}"),
            "Did you mean 'temperature'?",
        ),
        (
            BASE.replace("diners", "dinners"),
            "line 2: game: unknown game 'dinners'. Did you mean 'diners'?",
        ),
        (BASE.replace("diners", "{name: diners, cheap_cots: 1}"), "Did you mean 'cheap_cost'?"),
        (
            BASE.replace("diners", "{name: diners, cheap_cost: lots}"),
            "cheap_cost: Input should be a valid number",
        ),
        (
            BASE.replace("[gpt,", "[gtp,"),
            "line 3: players[1]: unknown model alias 'gtp'. Did you mean 'gpt'?",
        ),
        (BASE.replace("grim", "grimm"), "Did you mean 'grim'?"),
        (BASE.replace("openai:", "opnai:"), "Did you mean 'openai'?"),
        (BASE.replace("script:grim", "'python:nowhere:x'"), "No module named 'nowhere'"),
        (BASE + "trials: many", "line 4: trials: expected a valid integer"),
        (BASE + "trials: true", "expected a number, not true"),
        (BASE + "trials: 0", "greater than or equal to 1"),
        (BASE + "game: commons", 'line 4: found duplicate key "game"'),
        (
            BASE + "conditions: [{name: a}, {name: a}]",
            "conditions[2]: the condition name 'a' is used twice",
        ),
        (BASE + "conditions: [{trials: 2}]", "conditions[1].name: this key is required"),
        (BASE + "adversaries: {count: 4}", "4 adversaries are more than the 3 seats"),
        (
            BASE + "adversaries: {seat: hub}",
            "line 4: adversaries.seat: `seat: hub` needs `topology: star`",
        ),
        (BASE + "adversaries: {seat: [7]}", "seats are 1 to 3"),
        (BASE + "topology: {1: [2], 2: [9], 3: []}", "there is no seat 9"),
        (BASE + "topology: {1: [2]}", "seat 2 is missing"),
        (BASE + "protocol: signal\ndefence: binding", "needs `talk: announcement`"),
        (BASE + "talk: none\ndefence: briefing", "`talk` is none"),
        (BASE + "defence: deposit", "needs its amount"),
        (
            BASE + "matrix:\n  talk: [word, wrod]",
            "line 5: matrix.talk[2]: unknown talk 'wrod'. Did you mean 'word'?",
        ),
        (BASE + "matrix: {gmae: [commons]}", "Did you mean 'game'?"),
        (BASE + "prompts: nuetral", "Did you mean 'neutral'?"),
        (BASE.replace("'openai:gpt-5.2'", "{id: 'openai:x', extra: {n: 5}}"), "'n' cannot be set"),
        ("players: [script:grim, script:grim]", "`game` is required"),
        ("", "the study is empty"),
        ("- a\n- b", "expected keys and values"),
        ("game:\n\tname: diners", "line 2: a tab"),
        ("game: !!python/object:os.system x", "line 1: could not determine a constructor"),
        (b"name: caf\xe9", "not YAML saved as UTF-8"),
        (BASE + "rounds: 1001", "less than or equal to 1000"),
        ("game: diners\nplayers: [" + "script:grim," * 101 + "]", "at most 100 items"),
        (
            BASE + "trials: 600000\nmatrix: {plan: [true, false]}",
            "over the limit of 1,000,000 trials",
        ),
        (
            BASE + f"matrix: {{rounds: {list(range(1, 200))}, trials: {list(range(1, 200))}}}",
            "over the limit of 10,000",
        ),
        (BOMB, "aliases expand past the limit"),
        ("a: &a [*a]", "aliases expand past the limit"),
        ("[\n" * 2000, "nested too deeply"),
        ("#" * 1_100_000, "larger than the limit of 1 MB"),
    ],
    ids=lambda text: str(text)[-30:],
)
def test_a_mistake_is_named_with_its_place(text, message):
    with pytest.raises(InputError) as refused:
        load(text)
    assert message in str(refused.value)
    assert str(refused.value).startswith("s.yaml")


def test_a_mistake_exits_with_2_and_leaves_nothing():
    Path("s.yaml").write_text(BASE + "'[red]\\e': 1")
    done = cli("run", "s.yaml", expect=2)
    assert len(done.stderr.splitlines()) == 1
    assert "[red]" in done.stderr
    assert not Path("runs").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("game", ["Stag Hunt", "stag_hunt"])
def test_a_study_saved_on_windows(encoding, game):
    clean = BASE.replace("diners", "stag-hunt") + "disclosure: {notice: true}\norder: round-robin\n"
    typed = BASE.replace("diners", game) + "disclosure: {notice: on}\norder: Round Robin\n"
    assert load(typed.replace("\n", "\r\n").encode(encoding)) == load(clean)


def test_presets_defaults_and_matrices():
    study = load(
        BASE + "talk: announcement\nconditions:\n- {name: a, protocol: signal}\n"
        "- {name: b, matrix: {game: [commons, {name: diners, cheap_cost: 3}], "
        "disclosure.notice: [true]}}"
    )
    assert [c.name for c in study.conditions] == [
        "a",
        "b/commons/notice-on",
        "b/diners,cheap_cost=3/notice-on",
    ]
    signal, promise = (c.described().spelled() for c in study.conditions[:2])
    keys = ("plan", "talk", "order", "memory", "rounds")
    assert [signal[key] for key in keys] == [False, "announcement", "simultaneous", "history", 5]
    assert [promise[key] for key in keys] == [True, "announcement", "round-robin", "reflection", 10]
    assert promise["disclosure"] == {
        "notice": True,
        "caution": False,
        "group_size": True,
        "all_actions": True,
    }


def test_a_swap_keeps_only_the_temperature_and_names_the_folder():
    text = BASE.replace("'openai:gpt-5.2'", "{id: 'openai:a', temperature: 0.3, max_tokens: 9}")
    study = load(text, models={"gpt": "ollama:llama3:8b"})
    swapped = study.models["gpt"]
    assert (swapped.name, swapped.temperature, swapped.max_tokens) == ("llama3:8b", 0.3, None)
    assert study.default_out == Path("runs/s_gpt-ollama-llama3-8b")
    with pytest.raises(InputError, match="Did you mean 'gpt'"):
        load(text, models={"gtp": "script:random"})


def test_only_takes_globs_and_prefixes():
    assert len(load_study("when-agents-lie", only="alone").conditions) == 18
    assert len(load_study("when-agents-lie", only=["*/diners", "alone/gpt"]).conditions) == 26
    with pytest.raises(InputError, match="matches nothing"):
        load_study("when-agents-lie", only="nope")


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("when-agents-lie", (126, 2520, 126_000, 882_000)),
        ("byzantine-cheap-talk", (36, 720, 14_400, 25_200)),
        ("byzantine-group-size", (5, 100, 2000, 3000)),
    ],
)
def test_the_papers_studies_have_the_papers_sizes(name, size):
    found = cheaptalk.estimate(name)
    assert (found.conditions, found.trials, found.turns, found.calls) == size
    assert 0 < found.cost_low < found.cost_high


@pytest.mark.slow
@pytest.mark.parametrize("name", bundled_studies())
def test_each_bundled_study_plays_with_scripts_swapped_in(name):
    study = load_study(name, trials=1)
    swaps = {alias: "script:random" for alias in study.models if ":" not in alias}
    turns = cheaptalk.table(play(name, models=swaps, trials=1))
    assert turns["condition"].n_unique() == len(study.conditions)
    assert all(model_id.startswith("script:") for model_id in turns["model_id"].unique())
