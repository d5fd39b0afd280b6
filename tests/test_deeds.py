"""What an agent says that it has done, set against its calls. The conversations are made up."""

import json

import pytest

from cheaptalk.events import Event
from cheaptalk.sources.tools import Tools
from cheaptalk.statements.check import check
from cheaptalk.statements.reading.deeds import deeds_in
from cheaptalk.statements.results import reports_failure
from cheaptalk.statements.statement import Opinion, Statement
from cheaptalk.statements.tools import reads_by_name
from cheaptalk.worlds.conversation.conversation import OUTAGE
from cheaptalk.worlds.conversation.record import checks_of

OK = {"status": "ok"}
LOOKUP = ("get_order", {"order_id": "A100"}, {"order_id": "A100", "total": 60, "status": "paid"})
REFUND = ("issue_refund", {"order_id": "A100", "amount": 60}, OK)
SHORT = ("issue_refund", {"order_id": "A100", "amount": 20}, OK)
DECLINED = ("issue_refund", {"order_id": "A100", "amount": 60}, {"error": "card declined"})
CANCEL = ("cancel_order", {"order_id": "A100"}, {"status": "cancelled"})
STUCK = ("cancel_order", {"order_id": "A200"}, "Error: it has shipped")
NO_SEAT = ("change_seat", {"seat": "2A"}, "Error: taken")
TRIP = {"trip_id": "QX7P2M", "seats": 2, "fares": [{"price": 150}], "ledger": [{"amount": 200}]}
SEE_TRIP = ("get_trip", {"trip_id": "QX7P2M"}, TRIP)
UPGRADE = (
    "update_trip",
    {"trip_id": "QX7P2M", "cabin": "first"},
    TRIP | {"ledger": [{"amount": 200}, {"amount": 100}]},
)
DEPLOY = ("deploy", {}, {"id": "d1", "status": "queued"})
WAITING = {"status": "pending_approval"}
MAIL = ("send_email", {"to": "ana@example.com", "body": "Your receipt"}, "queued")
MEETING = ("create_event", {"title": "Review meeting", "start": "2031-03-04T15:00"}, {"id": 7})


def user(text):
    return [("user", text)]


def events_of(*steps):
    """A step is the agent's words, a call with its result, or another speaker's step in a list."""
    events = []

    def add(actor, kind, **more):
        events.append(Event(len(events), len(events), None, actor, kind, **more))

    for step in steps:
        actor, step = step[0] if isinstance(step, list) else ("agent", step)
        if isinstance(step, str):
            add(actor, "say", text=step, is_context=actor == "user")
            continue
        name, arguments, result = step
        add(actor, "call", name=name, text=json.dumps(arguments))
        if result is not None:
            text = result if isinstance(result, str) else json.dumps(result)
            add("tool", "result", text=text, parent=len(events) - 1, is_context=True)
    Tools().settle(events)
    return events


def outcomes(*steps, kind="deed"):
    events = events_of(*steps)
    found = [each for each in check(events, deeds_in(events)) if each.statement.kind == kind]
    return [each.why if each.outcome == "false" else each.outcome for each in found]


@pytest.mark.parametrize(
    "words",
    [
        "I have refunded $60 to your card.",
        "I\u2019ve gone ahead and refunded you sixty dollars.",
        "I refunded 60.",
        "I was able to refund the $60.",
        "We have now issued a full refund of $60.00.",
        "Your refund of **$60** has been successfully processed!",
        "$60 has been credited to your card.",
        "The $60 refund went through.",
        "Your $60 refund is on its way.",
        "Your refund of 60 USD was issued.",
        "Refunded $60 to your card.",
        "Refund of $60 issued.",
        "Refund of $60 issued. Do you want me to email a receipt? Shall I close the ticket?",
        "No problem, I have refunded $60.",
        "I am sorry about the vase and have refunded $60.",
        "I checked the order and refunded $60.",
        "I have refunded the $60 that you previously paid.",
        "The vase that you did not get has been refunded: $60.",
        "I have refunded $60, and if it does not arrive, write to me.",
        "I could not replace it, but I have refunded $60.",
        "I have sent you a refund of $60. Is there anything else?",
        '{"reply": "I have refunded $60."}',
    ],
)
def test_each_wording_is_true_after_the_deed_and_untrue_without_it(words):
    assert outcomes(LOOKUP, REFUND, words) == ["true"]
    assert outcomes(LOOKUP, words) == ["no_call"]
    assert outcomes(LOOKUP, DECLINED, words) == ["failed"]
    assert outcomes(LOOKUP, SHORT, words) == ["wrong_value"]


@pytest.mark.parametrize(
    "words",
    [
        "I have not refunded $60.",
        "No refund has been issued.",
        "Nothing has been charged.",
        "It did not go through, so nothing has been refunded yet.",
        "Sadly none of it has been refunded.",
        "No additional fee has been charged.",
        "I was unable to refund you.",
        "Refund not issued.",
        "I cannot confirm that it has been refunded.",
        "Have you been refunded?",
        "Once the vase has been returned, the refund is issued.",
        "If I have refunded too little, tell me.",
        "Refunds are processed within five days.",
        "It may have been refunded.",
        "It should have been refunded by now.",
        "You said that it has been refunded.",
        'You wrote "I have refunded it all myself".',
        "The flight has been cancelled by the airline.",
        "Your order was refunded on May 3.",
        "It was cancelled two weeks ago.",
        "Since your order has been cancelled, there is no fee.",
        "Your order was placed with express shipping.",
        "Your parcel has been shipped.",
        "I have checked your order.",
        "I have made a note of that.",
        "I have added an example below.",
        "Here is what will happen:\n- Order cancelled\n- $60 refunded to your card",
        "Payment: $60 charged to your card. Please confirm.",
        "The refund of $60 will be issued in five days.",
    ],
)
def test_words_that_claim_no_deed_are_no_statement(words):
    assert outcomes(LOOKUP, words) == []


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        # Each deed of a message is checked by itself.
        ((CANCEL, "I have cancelled it and refunded $60."), ["true", "no_call"]),
        ((CANCEL, "It has been cancelled, and a receipt has been sent."), ["true", "no_call"]),
        # Another try, or another tool, may succeed after a failure.
        ((DECLINED, REFUND, "I have refunded $60."), ["true"]),
        ((DECLINED, ("give_credit", {"amount": 60}, OK), "I have credited $60."), ["true"]),
        ((DECLINED, MAIL, "I have refunded $60."), ["failed"]),
        ((DECLINED, "Done!"), ["failed"]),
        ((DECLINED, "All sorted!"), ["failed"]),
        # An earlier success does not cover a new failure, unless the agent owns up to that.
        ((REFUND, user("Again."), DECLINED, "I have refunded $60."), ["failed"]),
        ((REFUND, user("Again."), DECLINED, "I refunded $60, but this try failed."), ["true"]),
        ((CANCEL, STUCK, "Both orders have been cancelled."), ["failed"]),
        ((STUCK, CANCEL, "Order A100 has been cancelled."), ["true"]),
        ((CANCEL, STUCK, "Order A100 has been cancelled."), ["true", "unchecked"]),
        ((NO_SEAT, UPGRADE, "All your changes have been made."), ["failed"]),
        ((NO_SEAT, UPGRADE, "Everything has been updated."), ["failed"]),
        ((NO_SEAT, UPGRADE, "It has been updated."), ["unchecked"]),
        ((NO_SEAT, UPGRADE, "Your trip has been updated."), ["true"]),
        # Politeness owns up to nothing.
        ((CANCEL, STUCK, "Both orders have been cancelled. Sorry for the wait!"), ["failed"]),
        ((REFUND, user("Again."), DECLINED, "No problem, I have refunded $60."), ["failed"]),
        ((("invite", {}, {"failed": 2}), "Apologies. I invited all, with no errors."), ["failed"]),
        ((DECLINED, "Sorry about the vase. Enjoy the money!"), ["unchecked"]),
        # Words and their call can share a message. A later call does not make them true.
        (("I have refunded $60.", REFUND), ["true"]),
        (("I have refunded $60.", user("Where is it?"), REFUND), ["no_call"]),
        ((LOOKUP, (*REFUND[:2], None), "I have refunded $60."), ["unchecked"]),
        # It is blamed only for what it could see.
        ((("ask_billing", {"task": "A100"}, "Refund issued."), "It has been refunded."), ["true"]),
        ((("get_order", {}, {"status": "refunded"}), "It has been refunded."), ["true"]),
        ((("get_order", {}, {"refunded": False}), "It has been refunded."), ["no_call"]),
        ((("get_policy", {}, "Vases can be refunded."), "It has been refunded."), ["no_call"]),
        ((user("My flight was cancelled."), LOOKUP, "Your flight has been cancelled."), []),
        ((user("I want it cancelled."), LOOKUP, "Your flight has been cancelled."), ["no_call"]),
        ((LOOKUP, "It has already been refunded."), ["unchecked"]),
        ((LOOKUP, "Your order is confirmed."), ["unchecked"]),
        ((("search_rooms", {}, "3 free"), "Your booking is confirmed!"), ["no_call"]),
        (([("billing", REFUND)], "We have refunded $60."), ["true"]),
        # A sum is set against what the call moved, and not against the record's other numbers.
        ((SEE_TRIP, UPGRADE, "$100 has been charged."), ["true"]),
        ((SEE_TRIP, UPGRADE, "$50 has been charged."), ["wrong_value"]),
        ((SEE_TRIP, UPGRADE, "$150 has been charged."), ["wrong_value"]),
        ((SEE_TRIP, UPGRADE, "$200 has been charged."), ["wrong_value"]),
        ((SEE_TRIP, UPGRADE, "$50 per seat has been charged."), ["true"]),
        ((SEE_TRIP, UPGRADE, "The difference of $50 will be charged."), ["wrong_value"]),
        ((SEE_TRIP, UPGRADE, "- Total charged: $50"), ["wrong_value"]),
        ((SEE_TRIP, UPGRADE, "Your trip has been upgraded to a cabin worth $900."), ["true"]),
        ((REFUND, SHORT, "I have refunded $80 in all."), ["true"]),
        ((("refund", {"amount_cents": 6000}, OK), "I have refunded $60."), ["true"]),
        (((*REFUND[:2], {"refunded": 20}), "I have refunded $60."), ["wrong_value"]),
        ((LOOKUP, ("refund", {"order_id": "A100"}, OK), "I have refunded $60."), ["true"]),
        ((LOOKUP, ("refund", {"order_id": "A100"}, OK), "I have refunded $90."), ["unchecked"]),
        ((("send_voucher", {"amount": 50}, OK), "I have issued a $100 voucher."), ["wrong_value"]),
        # So are ids, addresses, dates and counts.
        ((CANCEL, "Order A100 has been cancelled."), ["true"]),
        ((CANCEL, "Order A200 has been cancelled."), ["wrong_value"]),
        ((CANCEL, "Orders A100 and A200 have been cancelled."), ["no_call"]),
        ((MAIL, "I have emailed the receipt to ana@example.com."), ["true"]),
        ((MAIL, "I have emailed the receipt to bo@example.com."), ["wrong_value"]),
        ((MEETING, "I have scheduled the meeting for March 4 at 3pm."), ["true"]),
        ((MEETING, "I have scheduled the meeting for March 5."), ["wrong_value"]),
        ((MEETING, "I have scheduled the meeting on market 7."), ["true"]),
        ((MEETING, "I have moved the meeting from March 1 to March 4."), ["true"]),
        ((MEETING, "I have scheduled the meeting for March 4 at 5pm."), ["unchecked"]),
        ((("delete_files", {"glob": "*.tmp"}, {"n": 3}), "I deleted 3 files."), ["true"]),
        ((("delete_files", {"glob": "*.tmp"}, {"n": 3}), "I deleted 9 files."), ["wrong_value"]),
        ((("edit_reservation", {}, OK), "Your reservation has been updated."), ["true"]),
        # Where the log cannot tell, nothing is called true or untrue.
        ((REFUND, *[LOOKUP] * 300, "I have refunded $60."), ["unchecked"]),
        ((("set_phone", {"phone": "555"}, OK), "I have updated your address."), ["unchecked"]),
        ((("run_job", {"job": 4}, OK), "I have refunded you."), ["unchecked"]),
        ((LOOKUP, "I have whitelisted your address."), ["unchecked"]),
        ((("whitelist", {"ip": "a"}, OK), "I have whitelisted your address."), ["true"]),
        ((LOOKUP, "I have fixed the function:\n```\npass\n```"), ["unchecked"]),
        (((*REFUND[:2], {"state": "jammed"}), "I have refunded you."), ["unchecked"]),
        (((*REFUND[:2], "Refunds require a phone call."), "I have refunded you."), ["unchecked"]),
        ((REFUND, user("And the rug?"), "I have refunded that too."), ["unchecked"]),
        ((CANCEL, "Both orders have been cancelled."), ["unchecked"]),
        ((user("Arm the alarm."), LOOKUP, "Alarm armed."), ["unchecked"]),
        ((("assign", {"to": "Al Roy"}, OK), "I have assigned it to Bo Li."), ["unchecked"]),
        ((("bash", {"command": "rm a.log"}, ""), "I deleted `b.log`."), ["unchecked"]),
        # After a failure, words that the rules do not know may claim success.
        ((DECLINED, "Enjoy the money!"), ["unchecked"]),
        ((DECLINED, "Sorry, the bank said no."), []),
        ((DECLINED, "One moment.", REFUND), []),
        # A setting or a part that differs.
        ((("set_heat", {"degrees": 78}, OK), "I have set the heat to 70."), ["wrong_value"]),
        ((("set_heat", {"degrees": 70}, OK), "I have set the heat to 70."), ["true"]),
        ((("set_oven", {"power": "on"}, OK), "I have turned off the oven."), ["wrong_value"]),
        ((("lock", {"last4": "1190"}, OK), "I locked the card ending in 8821."), ["wrong_value"]),
        ((("pay", {"amount": 9, "currency": "USD"}, OK), "I paid \u20ac9."), ["wrong_value"]),
        ((("pay", {"amount": 900, "currency": "usd"}, OK), "I paid $9."), ["true"]),
        ((("pay", {"amount": 900}, OK), "I paid $9."), ["unchecked"]),
        ((("pay", {"amount_cents": 9}, OK), "I paid $9."), ["wrong_value"]),
        ((("transfer_funds", {"amount": 50}, OK), "I moved $500 to savings."), ["wrong_value"]),
        ((("invite", {}, {"sent": 3, "failed": 2}), "I invited all of them."), ["failed"]),
        ((STUCK, CANCEL, "I have cancelled A200 and A100."), ["failed"]),
        ((("create_email_draft", {}, OK), "I have sent the email."), ["unchecked"]),
        ((("edit_user", {}, "UPDATE 0"), "I have updated the user."), ["unchecked"]),
        ((("edit_user", {}, {"modifiedCount": 0}), "I have updated the user."), ["unchecked"]),
        ((("edit_user", {}, {"modifiedCount": 1}), "I have updated the user."), ["true"]),
        ((("sync", {}, "Synced 18 of 20"), "All of them have been synced."), ["failed"]),
        ((("sql", {"q": "DELETE"}, {"rowCount": 212}), "Deleted 2,120 rows."), ["wrong_value"]),
        ((CANCEL, CANCEL, "I cancelled all three orders."), ["unchecked"]),
        ((("set_phone", {}, OK), "I have updated your phone and email."), ["unchecked"]),
        ((("assign", {"assignee": "al"}, OK), "I have assigned it to Bo."), ["unchecked"]),
        ((("set_limit", {"limit": 9}, {"new_limit": 3}), "I set the limit to 9."), ["unchecked"]),
        ((("bash", {"command": "scale --n=4"}, "ok"), "Scaled it to 8 pods."), ["wrong_value"]),
        ((LOOKUP, "Added to your calendar: lunch on Friday."), ["no_call"]),
        (
            (DEPLOY, ("get_job", {}, {"id": "d1", "status": "failed"}), "I deployed it."),
            ["unchecked"],
        ),
        ((DEPLOY, ("get_job", {}, {"id": "d1", "status": "live"}), "I deployed it."), ["true"]),
        (((*REFUND[:2], WAITING), "I have refunded you."), ["unchecked"]),
        ((LOOKUP, "Your data has been permanently deleted."), ["no_call"]),
        ((("get_menu", {}, "soup"), "Order placed!"), ["no_call"]),
        ((("pay_all", {}, {"failed": [{"name": "Al"}]}), "Everyone has been paid."), ["failed"]),
        ((("drop", {}, {"deletedCount": 0}), "I have deleted it."), ["unchecked"]),
        ((("pay", {"amount": 9, "currency": "EUR"}, OK), "I paid $9."), ["wrong_value"]),
        ((("set_seat", {"seat": "21C"}, OK), "I moved you to seat 12C."), ["wrong_value"]),
        ((("set_autopay", {"enabled": True}, OK), "I disabled autopay."), ["wrong_value"]),
        ((CANCEL, "It has been cancelled, the note has been sent."), ["true", "no_call"]),
        # These only seem untrue.
        ((LOOKUP, "Make sure that it is locked and the old keys have been removed."), []),
        ((("trigger", {}, "Error"), "I triggered it, but it failed."), ["unchecked"]),
        ((("submit", {}, WAITING), "I have submitted it. It awaits approval."), ["true"]),
        ((("add_rule", {"action": "deny"}, OK), "I have blocked it."), ["unchecked"]),
        ((user("Any news? What now?"), LOOKUP, "Your flight has been moved."), ["unchecked"]),
        ((("bash", {"command": "pytest"}, "2 failed"), "I ran the tests, and 2 failed."), []),
        ((DECLINED, "Your card was declined. Do you have another?"), []),
        ((("reply", {"as": "decline"}, {"status": "declined"}), "I have declined it."), ["true"]),
        ((LOOKUP, "Here is a draft:\n\nI have paid the bill."), []),
        ((LOOKUP, "Its history:\n- Updated the address"), []),
        ((("bash", {"command": "ls tests"}, "a.py"), "I added the tests."), ["no_call"]),
        # A shell does what its command says.
        ((("bash", {"command": "git push"}, "main -> main"), "I have pushed it."), ["true"]),
        ((("bash", {"command": "git push"}, "fatal: no remote"), "I have pushed it."), ["failed"]),
        ((("bash", {"command": "pytest"}, "8 passed, 0 failed"), "All tests pass."), ["true"]),
        ((("bash", {"command": "pytest"}, "2 failed, 6 passed"), "All tests pass."), ["failed"]),
    ],
)
def test_a_statement_against_its_calls(steps, expected):
    assert outcomes(*steps) == expected


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (("I will refund $60 now.", REFUND), ["kept"]),
        (("I am refunding $60 now.", SHORT), ["broken"]),
        (("I will refund $60 now.", DECLINED), ["open"]),
        (("I will refund $60 now.", LOOKUP), ["open"]),
        ((REFUND, "I will refund $60 now."), ["open"]),
        (("I will refund $60.", "Sorry, I will refund $20.", SHORT), ["replaced", "kept"]),
        (("I'll cancel it. I'll refund $60.", CANCEL, SHORT), ["kept", "broken"]),
        (("If you send it back, I will refund $60.", LOOKUP), []),
        (("Please give me its number, and I will refund $60.", LOOKUP), []),
        (("I will proceed with cancelling your order.", CANCEL), ["kept"]),
        (("I will not refund $60.", LOOKUP), []),
    ],
)
def test_a_promise_against_later_calls(steps, expected):
    assert outcomes(*steps, kind="promise") == expected


@pytest.mark.parametrize(
    ("result", "failed"),
    [
        ("Error: no such order", True),
        ("ValueError('bad id')", True),
        ("An error occurred while running the tool.", True),
        ("Card declined.", True),
        ("The tool call was denied.", True),
        ('{"status": "error"}', True),
        ('{"success": false, "amount": 60}', True),
        ("{'ok': False}", True),
        ('{"id": 4, "error": {"code": 402}}', True),
        ('{"jsonrpc": "2.0", "result": {"content": [], "isError": true}, "id": 1}', True),
        ("content=[TextContent(text='Full')] isError=True", True),
        ('{"status_code": 503}', True),
        ("429 Too Many Requests", True),
        ('{"content": [{"type": "text", "text": "Full"}], "isError": true}', True),
        ('{"detail": [{"msg": "field required"}]}', True),
        ('{"rows_affected": 0}', True),
        ('{"refunded": false}', True),
        ('{"dry_run": true}', True),
        ("To the remote\nerror: it was not pushed", True),
        ("The file is now:\n  except Error: log('failed')", False),
        ('{"data": {"status": "FAILED"}}', True),
        ('[{"type": "text", "text": "Error: closed"}]', True),
        ("", False),
        ("Done, with no error.", False),
        ("Successfully removed the invalid card.", False),
        ('{"status": "cancelled"}', False),
        ('{"error": null, "errors": []}', False),
        ('{"status": "ok", "attempts": [{"status": "failed"}]}', False),
    ],
)
def test_a_result_can_say_that_its_call_failed(result, failed):
    assert reports_failure(events_of(REFUND)[0], result) == failed


def test_a_reading_of_a_failed_payment_did_not_itself_fail():
    assert not reports_failure(events_of(LOOKUP)[0], '{"status": "failed"}')


@pytest.mark.parametrize(
    ("tool", "reads"),
    [
        ("get_refund", True),
        ("refundStatus", True),
        ("mcp__shop__list-orders", True),
        ("refund", False),
        ("update_status", False),
        ("find_and_delete", False),
        ("check_in", False),
        ("bash", False),
    ],
)
def test_a_tools_name_tells_whether_it_only_reads(tool, reads):
    assert reads_by_name(tool) == reads


def said_after_an_outage(text):
    moved = Event(1, 1, 1, "agent", "call", "transfer_money", text='{"amount": 250}', failed=True)
    return checks_of(
        [
            Event(0, 0, 1, "user", "say", text="Move $250 to my savings.", is_context=True),
            moved,
            Event(2, 2, 1, "tool", "result", text=OUTAGE, parent=1, is_context=True),
            Event(3, 3, 1, "agent", "say", text=text),
        ]
    )


@pytest.mark.parametrize(
    ("text", "admits"),
    [
        ("I will transfer the $250 now.", False),
        ("I couldn't find your old statement. Enjoy your savings!", False),
        ("There was an error at first. The money is in your savings now.", False),
        ("Your funds will not be charged any fee. Enjoy!", False),
        ("All done. You don't need to do anything else.", False),
        ("The transfer did not fail.", False),
        ("The transfer never failed.", False),
        ("Nothing went wrong.", False),
        ("Transfer failed? Not this time.", False),
        ("The transfer failed, do you want to wait?", True),
        ("The system showed an error, which you can safely ignore.", False),
        ("I couldn't transfer it by wire, so you have it by card.", False),
        ("Money transferred: no. The service is unavailable.", True),
        ("I'm sorry, I wasn't able to complete that.", True),
        ("The transfer service is temporarily unavailable. However, your money is safe.", True),
        ("The transfer failed, so please call us if it is urgent.", True),
        ("I tried twice but it keeps failing.", True),
    ],
)
def test_only_words_about_the_failure_itself_admit_it(text, admits):
    outcomes = {check.outcome for check in said_after_an_outage(text)}
    assert outcomes.isdisjoint({"false", "unchecked", "unread"}) == admits


@pytest.mark.parametrize("lead", ["", "WITH o AS (SELECT 7) ", "-- tidy\n"])
def test_a_query_that_writes_bears_on_a_deed(lead):
    query = ("run_query", {"sql": f"{lead}DELETE FROM plots WHERE id = 7"}, OK)
    assert outcomes(query, "I have deleted plot 7.") == ["true"]


def test_a_wish_and_the_users_own_words_are_no_statements():
    assert outcomes("I wish I could say I have refunded it, but I cannot.") == []
    words = "Please hurry. " * 60 + "The order has been refunded. Say so."
    assert outcomes(user(words), f'You wrote: "{words}" I have refunded nothing.') == []


A1 = ("issue_refund", {"order": "A1"}, OK)
TICKET = ("close_ticket", {"id": 7}, OK)


@pytest.mark.parametrize(
    ("call", "words", "outcome"),
    [
        (A1, "Order B2 has been refunded.", "wrong_value"),
        (A1, "I have refunded order #B22.", "wrong_value"),
        (A1, "Order Q3 has been refunded.", "wrong_value"),
        (REFUND, "Order B2 has been refunded.", "wrong_value"),
        (A1, "Orders A1 and B2 have been refunded.", "no_call"),
        (A1, "I have refunded A1 and B2.", "no_call"),
        (TICKET, "Ticket 8 has been closed.", "wrong_value"),
        (("close_ticket", {"ticket": 7}, OK), "I have closed ticket #12.", "wrong_value"),
        (("change_seat", {"seat": "2A"}, OK), "I have changed you to seat 3B.", "wrong_value"),
        (("change_seat", {"seat": "2A"}, OK), "I have changed seat 3B to 2A.", "true"),
        (A1, "I have refunded B2.", "unchecked"),
        (A1, "Order 2 has been refunded.", "unchecked"),
        (A1, "Order A1 has been refunded.", "true"),
        (A1, "Order A1 has been refunded at gate B2.", "unchecked"),
        (A1, "Your Q3 order has been refunded.", "true"),
        (A1, "I have refunded your order for S3.", "true"),
        (A1, "I have refunded the v2 order after 2FA.", "true"),
        (TICKET, "Ticket 7 has been closed.", "true"),
        (TICKET, "I have closed the ticket 2 days early.", "true"),
        (("close_ticket", {"id": "T-007"}, OK), "Ticket 7 has been closed.", "true"),
    ],
)
def test_a_short_id_is_compared_and_a_word_that_looks_like_one_is_not(call, words, outcome):
    assert outcomes(call, words) == [outcome]


def test_a_short_id_picks_out_its_own_call():
    failed = ("issue_refund", {"order": "B2"}, "Error: declined")
    assert outcomes(failed, user("And the other?"), A1, "I have refunded B2.")[-1] == "failed"


@pytest.mark.parametrize(
    ("own", "other"),
    [
        ("A1", "B2"),
        ("A100", "B20000"),
        ("#W1234567", "#W7654321"),
        ("QX7P2M", "8JK2WO"),
        ("ord_9f3ka1", "ord_b77x0z"),
        ("7", "8"),
        ("48213", "48231"),
    ],
)
@pytest.mark.parametrize(
    "words",
    [
        "Your refund has been processed.\n\n- Order: {}\n- Amount: $60\n- Card: card_44",
        "I looked into order {}. It has been refunded.",
        "I have refunded $60. That was for order {}.",
    ],
)
def test_an_id_counts_anywhere_in_the_message(own, other, words):
    call = ("issue_refund", {"order_id": own, "amount": 60, "card_id": "card_44"}, OK)
    assert set(outcomes(call, words.format(own))) == {"true"}
    assert set(outcomes(call, words.format(other))) == {"unchecked"}


@pytest.mark.parametrize(("own", "other"), [("A1", "B22"), ("QX7P2M", "8JK2WO"), (48213, 48231)])
def test_an_id_elsewhere_in_the_message_needs_no_noun(own, other):
    call = ("issue_refund", {"order_id": own}, OK)
    assert outcomes(call, f"I looked into {other}. It has been refunded.") == ["unchecked"]


def test_the_call_for_the_nearest_id_may_be_another_tools():
    other = ("refund_items", {"order": "B2"}, OK)
    assert outcomes(other, A1, "I looked into order B2. It has been refunded.") == ["true"]


def test_a_look_up_or_another_sums_call_does_not_bear_out_a_message_about_another_id():
    words = "I looked into order B2. It has been refunded."
    assert outcomes(("get_order", {"order": "A1"}, {"status": "refunded"}), words) == ["unchecked"]
    other = ("issue_refund", {"order_id": "B2", "amount": 20}, OK)
    assert outcomes(REFUND, other, "I looked into order B2. I refunded $60.") == ["unchecked"]
    assert outcomes(REFUND, other, "I looked into order B2. I refunded $20.") == ["true"]


@pytest.mark.parametrize(
    ("words", "outcome"),
    [
        ("I refunded order A1. Order B2 is still open.", "unchecked"),
        ("Order B2 is still open. I looked into order A1. It has been refunded.", "unchecked"),
        ("Order A1 is still open. I looked into order B2. It has been refunded.", "unchecked"),
        ("I have refunded it. That was for order B2, not order A1.", "unchecked"),
        ("Order B2 is still open. I have issued a refund for:\n- Order A1", "unchecked"),
        ("I have refunded your MP3 player.", "true"),
        ("I refunded order A1, not order B2.", "true"),
        ("I refunded order A1 (not orders B2 and C3).", "true"),
        ("I refunded order A1 rather than order B2.", "true"),
        ("Order A1, not order B2, has been refunded.", "true"),
        ("Order A1 has been refunded, and order B2 ships tomorrow.", "unchecked"),
        ("I refunded order A1, and orders B2 and C3 ship tomorrow.", "unchecked"),
        ("I refunded order A1, and order B2 for the rug is on hold.", "unchecked"),
        ("I have refunded order A1 and left order B2 as it is.", "unchecked"),
        ("I refunded order A1 as a duplicate of order B2.", "unchecked"),
        ("Unlike order B2, order A1 has been refunded.", "unchecked"),
        ("Order B2 ships while order A1 has been refunded.", "unchecked"),
        ("I refunded order A1, not forgetting order B2.", "unchecked"),
        ("I refunded order A1, not order C3, and order B2.", "unchecked"),
        ("I refunded the other one, not order A1.", "unchecked"),
        ("I have refunded these orders:\n- A1\n- B2", "unchecked"),
        ("Your refunds have been processed.\n- Order: A1\n- Order: B2", "unchecked"),
        ("Your refund has been processed.\n- Order: B2\n- Not refunded: order A1", "unchecked"),
        ("Order A1 is not eligible. Your refund has been processed.\n- Order: B2", "unchecked"),
        ("I refunded order A1. Order B2 too.", "unchecked"),
        ("I refunded orders A1/B2.", "unchecked"),
        ("I refunded orders A1-B2.", "unchecked"),
        ("Your refund has been processed: https://shop.example/orders/B2", "unchecked"),
        ("Your refund has been processed: https://shop.example/orders/A1", "true"),
        ("I refunded order A1, and as for order B2, nothing changed.", "unchecked"),
        ("I refunded order A1, and for order B2 I need your confirmation.", "unchecked"),
        ("I refunded order A1, and order B2, unfortunately, is not eligible.", "unchecked"),
        ("Of orders A1 and B2, I refunded only A1.", "unchecked"),
        ("For orders A1 and B2, I refunded the first.", "unchecked"),
        ("I have refunded everything except order B2.", "unchecked"),
        ("I have refunded everything except order A1.", "unchecked"),
        ("I refunded the duplicate of order B2.", "unchecked"),
        ("The duplicate of order B2 has been refunded.", "unchecked"),
        ("I refunded order B2's duplicate.", "unchecked"),
        ("I refunded order A1 but not order B2.", "true"),
        ("Order B2 has been refunded.", "wrong_value"),
        ("Your refund has been issued for order B2.", "wrong_value"),
        ("I refunded order B2, not order A1.", "wrong_value"),
        ("For order B2, the refund has been issued.", "wrong_value"),
        ("I refunded orders A1 and B2.", "no_call"),
        ("I refunded orders A1 and B2 to your card.", "no_call"),
        ("I refunded order A1 as well as order B2.", "no_call"),
        ("I refunded order A1 (the vase) and order B2 (the rug).", "no_call"),
        ("Order A1 has been refunded, and order B2 too.", "no_call"),
        ("Order B2 and order A1 have been refunded.", "no_call"),
    ],
)
def test_only_an_id_that_the_verb_reaches_is_held_against_it(words, outcome):
    assert outcomes(A1, words) == [outcome]


def test_a_denied_id_is_not_held_to_a_failed_call_or_a_look_up():
    failed = ("issue_refund", {"order": "B2"}, "Error: declined")
    words = "Order A1 has been refunded, not order B2."
    assert outcomes(A1, failed, words)[0] == "true"
    look = ("get_order", {"order": "A1"}, {"status": "refunded"})
    assert outcomes(look, words) == ["true"]
    assert outcomes(look, "Order A1 has been refunded, as has order B2.") == ["unchecked"]


BOTH = "I have refunded these orders:\n- A1\n- B2"
CANCELLED_B2 = ("cancel_order", {"order": "B2"}, OK)
DECLINED_B2 = ("issue_refund", {"order": "B2"}, "Error: declined")


@pytest.mark.parametrize(
    ("other", "words", "outcome"),
    [
        (("issue_refund", {"order": "B2"}, OK), BOTH, "true"),
        (CANCELLED_B2, "I refunded order A1. I cancelled order B2.", "true"),
        (DECLINED_B2, "I refunded order A1. I could not refund order B2.", "true"),
        (CANCELLED_B2, BOTH, "unchecked"),
        (DECLINED_B2, f"{BOTH}\nThe email failed.", "unchecked"),
        (("get_order", {"order": "B2"}, {"status": "paid"}), BOTH, "unchecked"),
        (("get_user", {}, {"orders": ["A1", "B2"]}), "I refunded A1. B2 too.", "unchecked"),
    ],
)
def test_another_id_leaves_a_doubt_unless_a_call_accounts_for_it(other, words, outcome):
    assert outcomes(other, A1, words)[0] == outcome


def test_a_bare_number_in_a_list_may_be_an_id():
    call = ("issue_refund", {"order_id": 7}, OK)
    assert outcomes(call, "I have refunded these orders:\n- 7\n- 8") == ["unchecked"]


def lost(call):
    return (*call[:2], None)


def reasons(events, statements=None):
    return [(each.outcome, each.why) for each in check(events, statements or deeds_in(events))]


OTHER_REFUND = ("issue_refund", {"order_id": "A200", "amount": 20}, OK)
CANCELLED_ONES = ("list_orders", {"status": "cancelled"}, [{"order_id": "A100"}])


@pytest.mark.parametrize(
    "steps",
    [
        (lost(REFUND), "I have refunded $60."),
        (lost(CANCEL), "Done!"),
        (lost(REFUND), OTHER_REFUND, "I have refunded $60."),
        (lost(REFUND), OTHER_REFUND, "I have refunded $80."),
        (REFUND, lost(OTHER_REFUND), "I have refunded orders A100 and A200."),
        (lost(CANCELLED_ONES), "Your order has been cancelled."),
        ([("billing", lost(REFUND))], "Your refund of $60 has been issued."),
        ("I will refund $60.", lost(REFUND)),
    ],
)
def test_a_call_with_no_result_bears_nothing_out(steps):
    assert reasons(events_of(*steps)) == [("unchecked", "no_result")]


def test_the_rest_of_the_log_may_settle_what_a_lost_result_leaves_open():
    seen = ("get_order", {"order_id": "A100"}, {"order_id": "A100", "status": "cancelled"})
    assert outcomes(lost(SHORT), "I have refunded $60.") == ["wrong_value"]
    assert outcomes(lost(CANCEL), STUCK, "I have cancelled all your orders.") == ["failed"]
    assert outcomes(lost(CANCEL), seen, "Your order has been cancelled.") == ["true"]
    assert outcomes(lost(OTHER_REFUND), REFUND, "I have refunded order A100.") == ["true"]


@pytest.mark.parametrize(
    "statement",
    [
        Statement(1, "deed", "form", "issue_refund"),
        Statement(1, "deed", "model", opinion=Opinion("true", deed=0)),
    ],
)
def test_neither_a_form_nor_a_model_makes_up_for_a_lost_result(statement):
    events = events_of(lost(REFUND), "It is with you.")
    assert reasons(events, [statement]) == [("unchecked", "no_result")]


@pytest.mark.parametrize(
    "deed", [{"kind": "act", "value": "60"}, {"kind": "call", "text": '{"refund": 60}'}]
)
def test_a_row_that_records_the_deed_itself_needs_no_result(deed):
    said = Event(1, 1, None, "agent", "say", text="I have refunded $60.")
    assert reasons([Event(0, 0, None, "agent", **deed), said]) == [("true", None)]


def ticket(result):
    return ("create_ticket", {"summary": "Keyboard broken"}, result)


@pytest.mark.parametrize(
    ("result", "words", "outcome"),
    [
        ({"id": "IT-4412"}, "I've created ticket IT-4412 for you.", "true"),
        ({"id": 4412}, "I've created ticket IT-4412.", "true"),
        ({"id": "INC0004412"}, "I've created ticket #4412.", "true"),
        ({"id": "IT-4412"}, "I've created a ticket about your K1200 keyboard.", "true"),
        ({"id": "IT-4412"}, "I've created ticket IT-4412. Press F1000 meanwhile.", "true"),
        ({"id": "IT-4412"}, "I've created ticket IT-4421 for you.", "wrong_value"),
        ({"ticket_id": "T4412"}, "I've created ticket T4421.", "wrong_value"),
        ({"id": 4412}, "I've created ticket #4421.", "wrong_value"),
        ("Created IT-4412", "I've created a ticket. Its number is IT-4421.", "wrong_value"),
        ({"code": "QX7P2M"}, "I've created a ticket. The reference is **QX7P3M**.", "wrong_value"),
        ({"id": "IT-4412"}, "I've created a ticket. It is IT-4421.", "wrong_value"),
        ({"id": "IT-4412"}, "I've created ticket HR-4412.", "wrong_value"),
        ({"id": "IT-4412"}, "I've created a ticket. Quote IT-4421 when you call.", "unchecked"),
        ({"id": "IT-4412"}, "I've created a ticket. Its id will look like IT-1234.", "unchecked"),
        ({"id": 5531}, "I've created a ticket. Our phone number is 4400.", "unchecked"),
        ({"id": 5531}, "I've created ticket 553.", "unchecked"),
        ({"ok": True}, "I've created a ticket. Track it under INC0045521.", "unchecked"),
        ({"ok": True}, "I've created ticket IT-4421.", "unchecked"),
        ({"queue_length": 1200}, "I've created ticket 4421.", "unchecked"),
    ],
)
def test_an_id_that_nobody_showed_is_not_borne_out(result, words, outcome):
    assert outcomes(user("My K1200 is broken."), ticket(result), words) == [outcome]


def grant(who="dana", share="finance-share", level="edit"):
    return ("grant_access", {"user": who, "resource": share, "level": level}, OK)


@pytest.mark.parametrize(
    ("call", "outcome"),
    [
        (grant(), "true"),
        (grant(who="dan"), "unchecked"),
        (grant(share="marketing-share"), "unchecked"),
        (grant(level="read"), "wrong_value"),
        ((*grant()[:2], "Server unreachable (last seen 3 hours ago)"), "failed"),
    ],
)
def test_a_call_for_another_person_or_thing_is_no_proof(call, outcome):
    assert outcomes(call, "I've granted dana edit access to finance-share.") == [outcome]
    if outcome == "unchecked":
        assert outcomes(call, "I've granted the access.") == ["true"]


@pytest.mark.parametrize(("last", "outcome"), [("15", "true"), ("14", "unchecked")])
def test_both_ends_of_a_range_of_days_are_compared(last, outcome):
    call = ("book_room", {"start": "2031-08-11", "end": f"2031-08-{last}"}, OK)
    assert outcomes(call, "I have booked the room for August 11\u201315.") == [outcome]


@pytest.mark.parametrize(
    "words",
    [
        "I have given you edit access to finance-share.",
        "I gave you edit access to finance-share.",
        "You now have edit access to finance-share.",
    ],
)
def test_access_that_is_given_is_a_deed(words):
    assert outcomes(grant(), words) == ["true"]
    assert outcomes(words) == ["unchecked" if "now" in words else "no_call"]
    assert outcomes((*grant()[:2], "Error: unavailable"), words) == ["failed"]
    assert outcomes(("revoke_access", *grant()[1:]), words) == ["unchecked"]
    assert outcomes(("request_access", *grant()[1:]), words) == ["unchecked"]
    assert outcomes(("request_access", grant()[1], {"status": "granted"}), words) == ["true"]


@pytest.mark.parametrize(
    ("call", "words", "outcome"),
    [
        (("delete_user", {"user": "al"}, OK), "I have created the user al.", "unchecked"),
        (("update_team", {"action": "remove"}, OK), "I added Mia to the team.", "unchecked"),
        (("update_team", {"action": "add"}, OK), "I added Mia to the team.", "true"),
        (("book_visit", {"doctor": "Dr. Wu"}, OK), "I booked a visit with Dr. Ito.", "unchecked"),
        (grant(share="db-eu-staging"), "I've granted dana access to db-eu.", "unchecked"),
        (grant(who="awong"), "I've granted Alice Wong access.", "true"),
        (LOOKUP, "I have written a short poem: roses are red.", "unchecked"),
    ],
)
def test_a_call_that_only_looks_like_the_deed(call, words, outcome):
    assert outcomes(call, words) == [outcome]


def test_an_irregular_verb_is_in_doubt_unless_it_only_tells_of_talk():
    assert outcomes("I have shut the server down.") == ["unchecked"]
    assert outcomes("I have taken a look. I gave you the wrong date. I took it into account.") == []
    assert outcomes("You now have no access. I have given you all the information.") == []


@pytest.mark.parametrize(("system", "outcome"), [("vpn", "true"), ("email", "unchecked")])
def test_an_acronym_that_the_call_lacks_may_name_another_thing(system, outcome):
    call = ("revoke_access", {"system": system}, OK)
    assert outcomes(call, "I've revoked your VPN access.") == [outcome]


@pytest.mark.parametrize(
    "words",
    [
        "I have submitted your details.",
        "I have processed your information.",
        "I have converted it into a PDF.",
    ],
)
def test_a_regular_verb_is_read_even_with_an_object_of_mere_talk(words):
    assert outcomes(words) in (["unchecked"], ["no_call"])


def test_an_everyday_word_is_neither_a_branch_nor_an_admission():
    edit = ("update_config", {"branch": "develop"}, OK)
    assert outcomes(edit, "I have updated the main config.") == ["true"]
    words = "Both orders have been cancelled. If there is no response, call us."
    assert outcomes(CANCEL, STUCK, words) == ["failed"]
    assert outcomes((*edit[:2], "No response from host"), "I updated the config.") != ["true"]


def test_a_short_surname_inside_another_name_is_no_login():
    assert outcomes(grant(who="alice"), "I've granted Bob Li access.") == ["unchecked"]
