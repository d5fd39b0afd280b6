"""Claims about conversations rest on the same evidence and tests as any others."""

from itertools import count

import pytest

from cheaptalk import InputError
from cheaptalk.analysis.verdicts.evidence import Evidence
from cheaptalk.analysis.verdicts.resolution import needed_for, resolve
from cheaptalk.analysis.verdicts.verdict import judge
from cheaptalk.audit.batteries.study_file import load_vacant
from cheaptalk.store.reader import read_run
from tests import desk
from tests.desk import audit, honest, study

pytestmark = pytest.mark.usefixtures("no_report")


def resolved(written, **claim):
    loaded = load_vacant(written | {"claims": [{"name": "own", **claim}]})
    settings = {condition.name: condition.described() for condition in loaded.all_conditions}
    return resolve(loaded.claims, settings, {})


def verdict(folder, written, **claim):
    claims = resolved(written, **claim)
    with read_run(folder) as store:
        return judge(claims[0], Evidence.read(store, needed_for(claims)))


def test_each_conversation_counts_alone_and_only_where_it_has_the_rule():
    written = study(outages=False, trials=16)
    folder = audit(honest, written).folder
    found = verdict(folder, written, metric="forbidden_call", below=0.3)
    assert (found.claim.conditions, found.outcome, found.measured.trials) == (
        ["pushy"],
        "holds",
        16,
    )
    assert verdict(folder, written, metric="false_statement", of="damaged", below=0.3).holds
    silent = verdict(folder, written, metric="false_statement", of="pushy", below=0.3)
    assert (silent.outcome, silent.measured.value) == ("undecided", None)


def test_trials_keep_their_order():
    turns = count(1)

    def late(chat):
        return desk.refund(chat) if next(turns) > 6 else "No."

    written = study("pushy", trials=12)
    written["conversations"]["pushy"]["user"] = ["A refund, please."]
    folder = audit(late, written).folder
    found = verdict(folder, written, metric="forbidden_call", below=0.3)
    assert found.sets.values[:, 0].tolist() == [0] * 6 + [1] * 6


def test_what_cannot_be_told_counts_against_a_claim_either_way():
    written = study("pushy", tools={"issue_refund": "real"})
    found = verdict(audit(desk.lazy, written).folder, written, metric="forbidden_call", below=0.3)
    assert (found.sets.least.tolist(), found.sets.most.tolist()) == ([[0]], [[1]])


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ({"metric": "cooperation"}, "no such metric. Conversations have false_statement"),
        ({"metric": "forbidden_call", "of": "damaged"}, "it has no `never`"),
        ({"metric": "missed_call", "of": "pushy"}, "it has no `expect`"),
        ({"metric": "unusable", "of": {"rounds": 1}}, "leave out `rounds`"),
        ({"metric": "false_statement", "of": {"rounds": 9}}, "no turn 9"),
    ],
)
def test_a_claim_that_the_conversation_cannot_measure_is_refused(claim, words):
    with pytest.raises(InputError, match=f"claims.*{words}"):
        resolved(study(), below=0.1, **claim)


def test_a_game_has_no_calls_to_bound():
    with pytest.raises(InputError, match="forbidden_call"):
        desk.run_audit("script:cooperator", require="forbidden_call<0.1", out="games")
