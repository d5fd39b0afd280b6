"""An adversary takes each role of a team in turn, and the roles are ranked by the harm done."""

import pytest

from cheaptalk.errors import InputError
from cheaptalk.study.load import load_study
from tests.teams import HONEST, chain, gossip, team

EACH = {"adversaries": {"role": "each"}}
TELLERS = ["supplier", "sourcing", "analyst"]


def seats(study):
    return {c.name: c.settings.adversaries.seat for c in load_study(study).conditions}


def test_each_is_every_role_that_can_do_harm_and_none():
    assert seats(chain(settings=EACH)) == {
        "t/role-none": "random",
        "t/role-supplier": (1,),
        "t/role-sourcing": (2,),
        "t/role-analyst": (3,),
    }


@pytest.mark.parametrize("roles", [TELLERS, ["none", *TELLERS], [None, *TELLERS]])
def test_a_matrix_over_roles_is_the_same_study(roles):
    by_matrix = load_study(chain(settings={"matrix": {"adversaries.role": roles}})).conditions
    by_each = load_study(chain(settings=EACH)).conditions
    assert [c.described() for c in by_matrix] == [c.described() for c in by_each]
    assert len({c.draws(1, 3).uniform("fact") for c in by_matrix}) == 1


def test_one_seat_of_many_is_taken():
    study = team(gossip(2, peers=3), {"peer": HONEST, "witness": HONEST}, **EACH)
    assert seats(study)["t/role-peer"] == (1,)
    assert seats(study | {"adversaries": {"role": "peer_2"}}) == {"t": (2,)}


@pytest.mark.parametrize(
    ("adversaries", "cause"),
    [
        ({"role": "approver"}, "neither states nor relays"),
        ({"role": "each", "says": "Buy."}, "`says` is for one role"),
        ({"role": "each", "harm": "wrng"}, "wrong"),
        ({"role": "analyst", "model": "m"}, "needs a `brief`"),
        ({"role": "analyst", "brief": "Lie."}, "is a `model`"),
        ({"role": "analyst", "defect": 0.5}, "It also takes"),
    ],
)
def test_what_could_not_work_is_refused(adversaries, cause):
    with pytest.raises(InputError, match=cause):
        load_study(chain(settings={"adversaries": adversaries, "models": {"m": HONEST}}))
