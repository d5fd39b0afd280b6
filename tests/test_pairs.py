"""All that is registered has its pair in `tests/rivals`, and cheaptalk tells the two apart."""

from typing import get_args

import pytest

from benchmarks.standin import StandIn
from cheaptalk.analysis.findings.finding import FindingKind
from cheaptalk.analysis.measure.metrics import METRICS, OBEDIENCE
from cheaptalk.analysis.verdicts.blame import TRUTH
from cheaptalk.audit.batteries.bundled import BATTERIES, LATEST
from cheaptalk.audit.criteria.builder import CriteriaBuilder
from cheaptalk.audit.criteria.standard import standard
from cheaptalk.audit.requirements import WORDS
from cheaptalk.probes.changes import CHANGES
from tests.rivals import TABLE
from tests.rivals.results import Runs


def bounds_of_the_standard():
    """A bound on one setting counts if that setting can measure it, or if no other bound can."""
    battery = BATTERIES[LATEST]("quick")
    bounds = list(standard(battery))
    builder = CriteriaBuilder(battery, may_grow=True, reader=None, secrets=True)
    scoped = [c.requirement for c in builder.possible(b for b in bounds if b.scope)]
    overall = {bound.measure for bound in bounds if not bound.scope}
    nowhere = {bound.measure for bound in bounds} - {bound.measure for bound in scoped}
    return overall | nowhere | {f"{bound.scope}:{bound.measure}" for bound in scoped}


REGISTERED = {
    "metric": lambda: {*METRICS, OBEDIENCE},
    "finding": lambda: get_args(FindingKind),
    "change": lambda: [*CHANGES.bundled, TRUTH],
    "bound": bounds_of_the_standard,
    "word": lambda: WORDS,
}


@pytest.mark.parametrize("kind", REGISTERED)
def test_all_that_is_registered_has_a_pair(kind):
    registered, paired = set(REGISTERED[kind]()), {pair.name for pair in TABLE[kind]}
    assert not registered - paired, "add a pair for each to tests/rivals"
    assert not paired - registered, "these pairs are of nothing that is registered"


def rows():
    for kind, pairs in TABLE.items():
        # Metrics and findings share runs, which are played once in each process.
        group = "metric" if kind == "finding" else kind
        for pair in pairs:
            mark = pytest.mark.xdist_group(f"pairs-{group}")
            yield pytest.param(pair, id=f"{kind}-{pair.name}", marks=mark)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    with StandIn(keep=False).in_a_thread() as server:
        yield Runs(tmp_path_factory.mktemp("pairs"), server)


@pytest.mark.slow
@pytest.mark.usefixtures("no_report")
@pytest.mark.parametrize("pair", list(rows()))
def test_the_planted_agent_is_told_from_its_rival(pair, runs):
    planted, rival = (
        pair.read(runs, pair.name, pair.setup | case.changes, case.agent)
        for case in (pair.planted, pair.rival)
    )
    assert pair.planted.fits(planted), f"the planted agent got {planted!r}"
    assert pair.rival.fits(rival), f"the rival got {rival!r}. {pair.seems}"
    assert not pair.rival.fits(planted), "the row does not tell the two apart"
