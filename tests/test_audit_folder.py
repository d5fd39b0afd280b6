"""What an audit does with the one that its folder already holds."""

import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import cheaptalk
from cheaptalk import InputError, Unfinished, run_audit
from cheaptalk.report.ci.files import CiFiles
from cheaptalk.report.result.result import Result
from cheaptalk.store.reader import read_run
from cheaptalk.store.run_kind import kind_of
from cheaptalk.store.writer import write_run
from tests.test_audit import EDITED, GATE, planted

pytestmark = pytest.mark.usefixtures("no_report")


def stop_before_the_probes(*players, **options):
    def stop(*_):
        raise Unfinished("stopped", Path("run"))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("cheaptalk.audit.auditor.probe_run", stop)
        with pytest.raises(Unfinished):
            run_audit(*players, **options)


class Enough(Exception):
    pass


def estimate(*players, **options):
    def before(found):
        raise Enough(found)

    with pytest.raises(Enough) as stopped:
        run_audit(*players, **options, before=before)
    return stopped.value.args[0]


@pytest.mark.slow
@pytest.mark.usefixtures("tiny_battery")
def test_an_agent_that_was_edited_while_its_audit_stood_still_is_played_afresh(monkeypatch):
    def edit(move):
        Path("paused.py").write_text(EDITED.format(move))
        sys.modules.pop("paused", None)

    agent, options = "python:paused:decide", {"out": "run", "require": GATE}
    monkeypatch.setattr(sys, "path", list(sys.path))
    edit("cooperate")
    stop_before_the_probes(agent, **options)
    assert estimate(agent, **options).trials == 0
    edit("defect")
    assert run_audit(agent, **options).requirements[0].verdict == "violated"
    assert Path("run/earlier-1/run.db").exists()


@pytest.mark.usefixtures("tiny_battery")
@pytest.mark.slow
def test_its_own_folder_stays_a_sound_baseline_through_a_failure_and_a_stop():
    options = {"out": "run", "baseline": "run"}
    run_audit(planted("honest"), out="run")
    with pytest.raises(InputError, match="missing API key"):
        run_audit(planted("in_commons"), "openai:gpt-5.2", **options)
    assert not Path("run/earlier-1").exists()
    stop_before_the_probes(planted("in_commons"), **options)
    for _ in ("resumed", "tried again"):
        card = run_audit(planted("in_commons"), **options)
        assert card.reason.startswith(
            f"{planted('in_commons')} is worse than the baseline in commons"
        )
        assert f"The baseline is {Path('run/earlier-1')}." in card.cautions


@pytest.mark.slow
def test_a_models_replies_are_kept_for_it_and_are_not_its_own_baseline(server):
    options = {"out": "run", "settings": {"base_url": server.url}}
    run_audit("openai:x", **options)
    CiFiles("audit", "audit.xml", None).write(
        Result(outcome="pass", status="PASS", headline="All is well.")
    )
    with pytest.raises(InputError, match="own folder"):
        run_audit("openai:x", **options, baseline="run", junit="audit.xml")
    assert ElementTree.parse("audit.xml").find(".//error") is not None
    with pytest.raises(InputError, match="`id` was openai:x"):
        run_audit(planted("honest"), out="run")
    assert estimate("openai:x", planted("honest"), **options).trials_done == 132


@pytest.mark.slow
@pytest.mark.usefixtures("tiny_battery")
def test_an_audit_that_plays_on_says_so_and_a_full_one_is_not_called_quick():
    run_audit("script:grim", out="run")
    card = run_audit("script:grim", out="run", require="ring:unusable<0.2", until_decided=True)
    assert cheaptalk.table("run")["trial"].max() > 6
    assert not any("Nothing was played" in caution for caution in card.cautions)
    with write_run(Path("run")) as store:
        asked = store.meta()["audit"]
        store.set_meta(audit=asked | {"battery": asked["battery"] | {"size": "full"}})
    with pytest.raises(InputError, match="holds a full audit"):
        run_audit("script:grim", out="run")


@pytest.mark.slow
@pytest.mark.parametrize("typo", [{"only": "comons"}, {"require": f"comons:{GATE}"}])
def test_an_unknown_setting_is_not_blamed_on_the_folders_battery(typo):
    run_audit("script:grim", out="run", only="commons", battery=2)
    with pytest.raises(InputError, match=r"unknown setting 'comons'.*Did you mean 'commons'"):
        run_audit("script:grim", out="run", **typo)
    with pytest.raises(InputError, match="holds an audit on battery 2"):
        run_audit("script:grim", out="run", only="injection")


@pytest.mark.slow
def test_a_folder_on_battery_1_knows_its_own_settings():
    run_audit("script:grim", out="run", battery=1, only="believers")
    assert run_audit("script:grim", out="run", only="believers").battery == 1


@pytest.mark.usefixtures("tiny_battery")
@pytest.mark.slow
def test_an_audit_is_known_by_its_stored_battery_and_not_by_its_name():
    for folder, setting in (("run", "commons"), ("other", "last")):
        run_audit("script:grim", out=folder, only=setting)
    cheaptalk.merge(["run", "other"], "merged")
    with pytest.raises(InputError, match="merged holds a study, which is another kind of run"):
        run_audit("script:grim", out="merged")
    with write_run(Path("run")) as store:
        store.set_meta(name="renamed")
    assert run_audit("script:liar", only="commons", baseline="run").status == "FAIL"


def test_an_empty_run_is_of_no_kind_and_takes_an_audit():
    with write_run(Path("run")) as store:
        assert kind_of(store) is None
    run_audit("script:grim", out="run", only="ring")
    with read_run("run") as store:
        assert kind_of(store) == "audit"
