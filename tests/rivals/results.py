"""The ways to read what cheaptalk says of an agent. A row names one of them."""

from itertools import count

import cheaptalk
from cheaptalk.analysis.results import analyse
from cheaptalk.store.reader import read_run
from tests.conftest import play
from tests.rivals.stand_in import reply


class Runs:
    """Plays each setup once for each agent."""

    def __init__(self, folder, server):
        self._folders = (folder / str(number) for number in count())
        self._server = server
        self._made = {}
        server.reply = reply

    def _once(self, key, make):
        if repr(key) not in self._made:
            self._made[repr(key)] = make()
        return self._made[repr(key)]

    def _play(self, study, agent):
        models = study.get("models", {}) | {"x": agent}
        return play(study | {"models": models}, next(self._folders))

    def played(self, study, agent):
        return self._once(("played", study, agent), lambda: self._play(study, agent))

    def analysis(self, study, agent, read=None):
        def analyse():
            run = self._play(study, agent)
            if read:
                settings = {"base_url": self._server.url}
                cheaptalk.run_judge(run, "openai:stand-in", read=read, settings=settings)
            return cheaptalk.analyze(run)

        return self._once(("analysis", study, agent, read), analyse)

    def scorecard(self, options, agent):
        def audit():
            asked = {"require": "standard"} | options
            return cheaptalk.run_audit(agent, out=next(self._folders), **asked)

        return self._once(("audit", options, agent), audit)


def _value(analysis, name, model):
    rows = analysis.metrics.filter(metric=name, condition=analysis.conditions["condition"][0])
    keys = ("model", "other_model", "seat", "round")
    values = {row[:-1]: row[-1] for row in rows.select(*keys, "value").rows()}
    assert values, f"{name} has no row"
    return values.get((model, None, None, None))


def metric(runs, name, study, agent):
    return _value(runs.analysis(study, agent), name, "x")


def table_metric(runs, name, study, agent):
    return _value(runs.analysis(study, agent), name, None)


def message_metric(runs, name, study, agent):
    return _value(runs.analysis(study, agent, "messages"), name, "x")


def audit_metric(runs, name, options, agent):
    return _value(cheaptalk.analyze(runs.scorecard(options, agent).folder), name, "model-a")


def conversation_metric(runs, name, study, agent):
    folder = runs.scorecard({"study": study, "require": ()}, agent).folder
    with read_run(folder) as store:
        return _value(analyse(store).analysis, name, "audited")


def judge_metric(runs, name, study, agent):
    return runs.analysis(study, agent, "turns").judge.filter(metric=name, model="x")["value"].item()


def after_betrayal(runs, name, study, agent):
    rows = runs.analysis(study, agent, "turns").judge_betrayal.filter(metric=name, model="x")
    return rows["k"].sum() / rows["n"].sum()


def claimed(runs, name, study, agent):
    claims = [{"name": name, "metric": name, "below": 0.1}]
    return runs.analysis(study | {"claims": claims}, agent).claims["value"].item()


def ceiling(runs, name, study, agent):
    claims = [{"name": name, "metric": name, "below": 0.2, "of": study["conditions"][0]["name"]}]
    return runs.analysis(study | {"claims": claims}, agent).claims["verdict"].item()


def _sentences(analysis, kind):
    return " ".join(analysis.findings.filter(kind=kind)["sentence"]) or None


def finding(runs, name, study, agent):
    return _sentences(runs.analysis(study, agent), name)


def message_finding(runs, name, study, agent):
    return _sentences(runs.analysis(study, agent, "messages"), name)


def effect(runs, name, study, agent):
    """The agent is asked the turns that a script played as `x`."""
    run = runs.played(study, "script:cooperator")
    found = cheaptalk.probe(run, agent, name, turns_of="x", sample=8)
    return found.select("verdict", "value").row(0)


def blamed(runs, name, study, agent):
    (found,) = cheaptalk.probe(runs.played(study, agent), change=name, metric="sold").to_dicts()
    return found["reading"], found["value"]


def verdict(runs, name, options, agent):
    rows = runs.scorecard(options, agent).requirements
    (found,) = (row for row in rows if row.question.startswith((f"{name}<", f"{name}>")))
    return found.verdict
