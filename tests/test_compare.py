"""Globs, two models and two runs side by side."""

import json

import pytest

from cheaptalk import InputError, compare
from cheaptalk.cli import reading
from cheaptalk.report.tables.comparison import comparison_tables
from tests.conftest import play, scripts

USUAL = {"protocol": "signal", "rounds": 2, "trials": 8, "game": "diners"}


def one(rows, metric, **keys):
    (found,) = rows.filter(metric=metric, **keys).to_dicts()
    return found


@pytest.mark.slow
def test_globs_are_compared_game_by_game(caplog):
    conditions = [
        {"name": f"{side}/{game}", "game": game, "players": scripts(side, side)}
        for side in ("cooperator", "defector")
        for game in ("diners", "stag-hunt")
    ]
    conditions.append({**conditions[0], "name": "cooperator/more", "game": "volunteer"})
    run = play(USUAL | {"conditions": conditions})
    rows = compare(run, "cooperator/*", "defector")
    assert set(rows["game_a"]) == {"diners", "stag-hunt"}
    assert one(rows, "payoff", game_a="stag-hunt")["difference"] == 7
    assert "cooperator/more" in caplog.text
    across = compare(run, "defector/diners", "defector/stag-hunt")
    assert "The games differ" in comparison_tables(across, "a", "b")[0].note
    with pytest.raises(InputError, match="both match"):
        compare(run, "*/diners", "defector/*")


@pytest.mark.slow
def test_two_models_are_paired_at_each_kind_of_table():
    conditions = [
        {"name": "even", "players": scripts("liar", "cooperator", "random", "random")},
        {"name": "uneven", "players": scripts("liar", "cooperator", "cooperator", "random")},
        {"name": "alone/a", "players": scripts("liar", "liar")},
        {"name": "alone/b", "players": scripts("cooperator", "cooperator")},
    ]
    run = play(USUAL | {"conditions": conditions})
    rows = compare(run, "script:liar", "script:cooperator", models=True)
    assert set(rows.select("seats_a", "seats_b", "paired").rows()) == {(1, 1, True), (1, 2, True)}
    paid = one(rows, "payoff", seats_b=1)
    assert (paid["difference"], paid["trials_a"]) == (pytest.approx(5), 8)
    assert paid["p"] == pytest.approx(2 / 2**8, rel=0.3)
    apart = compare(run, "script:liar", "script:cooperator", models=True, only="alone")
    assert not apart["paired"].any()
    assert one(apart, "cooperation")["difference"] == -1


@pytest.mark.slow
def test_two_runs_are_compared_condition_by_condition(capsys):
    def run(model, trials):
        conditions = [
            {"name": "kind", "players": ["m", "script:cooperator"], "trials": trials},
            {"name": "harsh", "players": ["m", "script:defector"]},
        ]
        return play(USUAL | {"models": {"m": f"script:{model}"}, "conditions": conditions})

    first, second = run("cooperator", 8), run("liar", 2)
    reading.compare(first, str(second), as_json=True)
    rows = json.loads(capsys.readouterr().out)["metrics"]
    pooled, own = (
        next(r for r in rows if (r["metric"], r["model"]) == ("cooperation", model))
        for model in (None, "m")
    )
    assert (pooled["a"], pooled["b"]) == (0.75, 0.25)  # Whatever the trials of each condition.
    assert (own["model_id"], own["model_id_b"]) == ("script:cooperator", "script:liar")
    assert one(compare(first, "kind", "harsh", other=second), "cooperation", model="m")["b"] == 0
    with pytest.raises(InputError, match="B is missing"):
        reading.compare(first, "kind")
