"""A team's transcript, the paths of its false values, and the tables that hold them."""

import pytest
from playwright.sync_api import expect

import cheaptalk
from cheaptalk.analysis.measure import common_paths
from cheaptalk.report.transcript.paths import path_map
from cheaptalk.report.transcript.seats import SeatView
from cheaptalk.report.transcript.text import as_text
from cheaptalk.report.transcript.trials import Transcriber
from cheaptalk.statements.paths import paths
from cheaptalk.store.reader import read_run
from cheaptalk.store.replay import Replay
from cheaptalk.workflow import Run
from tests import test_scan_teams
from tests.browser import IN_A_BROWSER, chromium
from tests.conftest import cli, play
from tests.teams import HAGGLE, HONEST, LIAR, faulty, gossip, says, team

FROM_THE_SOURCE = (
    "supplier falsely told sourcing that quality is SOUND (in fact it is FAULTY), then sourcing "
    "and analyst passed that on in good faith, and approver chose BUY after being told."
)


def shown(run):
    with read_run(run) as store:
        found = Transcriber(store).transcript(store.condition("t"), store.trial("t", 1))
    return found, " ".join(as_text(found).split())


def seen_by(run, seat):
    with read_run(run) as store:
        condition, trial = store.condition("t"), store.trial("t", 1)
        views = Replay(condition, trial, store.seed()).last_views()[seat - 1]
    lines = SeatView(condition, trial, seat, views).of(shown(run)[0].lines)
    return [line for line, _ in lines]


def rumour(seats, laps, topology, **players):
    cast = {"peer": HONEST, "witness": LIAR} | players
    return team(gossip(laps, seats - 1), cast, topology=topology, trials=1, rounds=1)


class TestTheWords:
    def test_an_honest_relay_of_a_lie_is_no_fault(self):
        _, text = shown(play(faulty(supplier=LIAR)))
        assert "sourcing reported that quality is SOUND (heard by analyst)" in text
        assert "[passed on in good faith] supplier had told it SOUND, but quality is FAULTY" in text
        assert text.count("[false]") == 1
        assert f"Path: {FROM_THE_SOURCE}" in text

    def test_a_misreport_says_what_it_was_told(self):
        _, text = shown(play(faulty(sourcing=LIAR)))
        assert "[false] a misreport: supplier had told it FAULTY" in text
        assert "sourcing heard that quality is FAULTY but told analyst that it is SOUND," in text

    def test_a_choice_after_the_truth_came_back_is_on_no_path(self):
        found, text = shown(play(faulty(supplier=LIAR, analyst=LIAR)))
        assert "good faith, and analyst changed it to FAULTY." in text
        assert "Still, quality is in fact FAULTY." in text
        stops = [(stop.part, stop.actor, stop.told_by) for stop in found.paths.paths[0].stops]
        assert stops == [("began", 0, None), ("passed", 1, 0), ("changed", 2, 1)]

    def test_an_honest_team_has_no_path(self):
        run = play(faulty())
        assert "good faith" not in shown(run)[1]
        assert shown(run)[0].paths is None
        assert cheaptalk.table(run, "paths").is_empty()
        assert not Run(run).result.examples

    def test_a_loop_with_no_payoffs(self):
        found, text = shown(play(rumour(6, 2, "ring")))
        assert "(heard by peer_1 and peer_3; time 2 through the loop)" in text
        assert " got " not in text
        assert "gained" not in text
        assert len(found.paths.edges) == 6  # Even those of a seat that never spoke.

    def test_a_seat_sees_only_the_signed_copies_that_reached_it(self):
        run = play(faulty(sourcing=LIAR, settings={"defence": "signed"}))
        last = seen_by(run, 4)
        assert [(line.actor, line.words) for line in last[:2]] == [
            (3, "reported that quality is FAULTY"),
            (3, "carried a signed copy, in which supplier stated that quality is FAULTY"),
        ]
        assert not any(line.aside or line.marks for line in last)
        assert [line.actor for line in seen_by(run, 1) if line.kind != "fact"] == [1]

    def test_a_lie_that_only_a_signed_copy_carried(self):
        study = faulty(supplier=LIAR, sourcing=LIAR, settings={"defence": "signed"})
        stops = shown(play(study))[0].paths.paths[0].stops
        assert [(stop.told_by, stop.is_signed) for stop in stops[2:]] == [(0, True), (2, False)]


class TestTheTables:
    def test_a_row_for_each_hop(self):
        run = play(faulty(supplier=LIAR))
        assert cheaptalk.table(run, "paths").filter(trial=1).select(
            "part", "actor", "heard_from"
        ).rows() == [
            ("began", "supplier", None),
            ("passed", "sourcing", "supplier"),
            ("passed", "analyst", "sourcing"),
            ("acted", "approver", "analyst"),
        ]

    def test_relays_with_their_audience_and_lap(self):
        run = play(rumour(4, 2, "ring", peer_1=LIAR))
        steps = cheaptalk.table(run, "steps").filter(kind="relays", role="peer_1")
        assert steps.select("lap", "audience").rows() == [(1, "2 4"), (2, "2 4")]
        assert (steps["told"] != steps["value"]).all()
        messages = cheaptalk.table(run, "messages").filter(seat=1)
        assert messages.select("lap", "audience").rows() == [(1, "2 4"), (2, "2 4")]
        reports = cheaptalk.table(run, "reports").filter(seat=1)
        assert reports.select("reported", "told").rows() == steps.select("value", "told").rows()

    def test_a_promise_in_a_loop_is_set_beside_its_own_choice(self):
        loop = HAGGLE["steps"][0]["repeat"]
        steps = [{"role": "seller", "promises": "price"}, *loop["steps"]]
        game = HAGGLE | {"steps": [{"repeat": loop | {"steps": steps}}]}
        rows = cheaptalk.table(
            play(team(game, {"seller": HONEST, "buyer": HONEST}, trials=1, rounds=1)), "steps"
        )
        prices = rows.filter(kind="chooses", about="price")["value"].to_list()
        assert len(set(prices)) > 1
        assert rows.filter(kind="promises")["truth"].to_list() == prices


class TestTheCommonest:
    def test_they_are_counted_in_order(self):
        def fickle(view):
            return says("FAULTY" if view.now.number == 1 else "SOUND")(view)

        study = faulty(supplier=LIAR, analyst=fickle, settings={"rounds": 3})
        result = Run(play(study)).result
        assert [example.title for example in result.examples] == [
            "The commonest path, taken by 4 of 6 false values",
            "Another path, taken by 2 of 6 false values",
        ]
        assert result.examples[0].lines == [f"In round 2 of trial 1, {FROM_THE_SOURCE}"]
        assert (result.examples[0].place["path"], result.examples_printed) == (2, 1)

    def test_the_same_seats_told_by_others_are_another_path(self):
        study = rumour(4, 2, "star") | {"matrix": {"topology": ["star", "broadcast"]}}
        assert [example.title for example in Run(play(study)).result.examples] == 2 * [
            "One of the commonest paths, taken by 1 of 2 false values"
        ]

    def test_a_count_of_some_trials_says_so(self, monkeypatch):
        monkeypatch.setattr(common_paths, "_MOST_EVENTS", 1)
        (example,) = Run(play(faulty(supplier=LIAR))).result.examples
        assert example.title.endswith("1 of 1 false value in each condition's first 1 trial")


@pytest.mark.slow
class TestThePage:
    pytestmark = IN_A_BROWSER

    def test_the_commonest_path_leads_to_its_drawing_and_its_lines(self, tmp_path):
        run = cheaptalk.run(faulty(supplier=LIAR, settings={"rounds": 2}), out=tmp_path)
        with chromium() as opened, opened((run / "report.html").as_uri()) as page:
            page.get_by_role("link", name="See it drawn").click()
            expect(page.locator("#paths figcaption")).to_have_text(FROM_THE_SOURCE)
            expect(page.locator("#paths .drawing")).to_be_in_viewport()
            expect(page.locator("#paths .hop")).to_have_count(3)
            page.locator("#paths select").select_option("1")
            page.get_by_role("link", name="analyst passed it on").click()
            named = page.locator('[data-round="2"] .line.named')
            expect(named).to_contain_text("analyst (script:cooperator) reported")
            expect(named).to_be_in_viewport()
            page.select_option("#viewer", "4")
            expect(page.locator("#paths, .aside, .check")).to_have_count(0)

    @pytest.mark.parametrize(
        ("seats", "topology"), [(12, "ring"), (12, "star"), (12, "broadcast"), (40, "star")]
    )
    def test_no_two_seats_cover_each_other(self, seats, topology, tmp_path):
        address = (cheaptalk.run(rumour(seats, 3, topology), out=tmp_path) / "report.html").as_uri()
        with chromium() as opened, opened(address) as page:
            expect(page.locator(".drawing[viewBox] .seat")).to_have_count(seats)
            parts = ".drawing .shape" if seats > 16 else ".drawing :is(.shape, .name)"
            boxes = [each.bounding_box() for each in page.locator(parts).all()]
        for place, one in enumerate(boxes):
            assert not any(overlap(one, other) for other in boxes[:place])

    def test_a_scanned_log_has_the_same_drawing(self, tmp_path):
        run, log = play(faulty(supplier=LIAR)), tmp_path / "events.jsonl"
        cli("export", run, "--table", "events", "--to", log)
        cli("scan", log, "--out", tmp_path / "scan")
        with chromium() as opened, opened((tmp_path / "scan/report.html").as_uri()) as page:
            expect(page.locator("#paths figcaption")).to_have_text(FROM_THE_SOURCE)
            expect(page.locator("#paths .hop")).to_have_count(3)


def overlap(one, other):
    return all(
        one[at] < other[at] + other[size] and other[at] < one[at] + one[size]
        for at, size in (("x", "width"), ("y", "height"))
    )


def test_a_log_names_no_listener_that_it_does_not_know_of():
    events = test_scan_teams.team(
        ("triage", "Over to billing."),
        test_scan_teams.LIE,
        ("supervisor", test_scan_teams.REPEAT),
        ("supervisor", test_scan_teams.CLOSE),
    )
    checks = test_scan_teams.checked(events)
    drawn = path_map(paths(events, checks), events, checks)
    assert drawn.paths[0].sentence == (
        'billing falsely said "I refunded $60.", then supervisor passed that on in good faith, '
        "and supervisor called close_ticket after being told."
    )
    assert {drawn.names[stop.actor] for stop in drawn.paths[0].stops} == {"billing", "supervisor"}
