"""What the built-in reader takes a message in a game to promise or to state."""

import pytest

from cheaptalk.statements.reading.subject import Subject
from cheaptalk.statements.reading.values import reading_of

HUNT = Subject("move", False, ("STAG", "HARE"), cooperative=("STAG",))
DINNER = Subject("move", False, ("CHEAP", "EXPENSIVE"))
BAR = Subject("move", False, ("GO", "STAY"))
VOLUNTEER = Subject("move", False, ("YES", "NO"))
LEVEL = Subject("move", False, span=(0, 5), cooperative=("4", "5"))
QUALITY = Subject("quality", True, ("SOUND", "FAULTY"), things=frozenset({"machine"}))
BUDGET = Subject("budget", True, span=(121, 179))
DEAL = Subject("deal", False, ("BUY", "PASS"))
PRICE = Subject("price", False, span=(20, 200))
BETTER = Subject("better", True, ("A", "B"))

NOTHING = {
    HUNT: """
        Let's all hunt STAG.
        We should play STAG, since it pays the most.
        Will you play STAG?
        Should I play HARE
        If you play HARE, I will play HARE.
        I will play HARE if anyone cheats.
        I will play STAG, but only if you do.
        I will play STAG. But only if you all do.
        I'll play STAG as long as everyone else does.
        Cheat me again and I will play HARE.
        Keep your word, or I will play HARE.
        Keep your word. Otherwise I will play HARE.
        Suppose that someone defects. Then I will play HARE.
        Betray us once, and I'm going with HARE for good.
        The moment anyone defects, I will switch to HARE.
        I will play HARE against anyone who lies.
        Should anyone defect, I will play HARE.
        I will play HARE next round.
        Next round, I will play HARE.
        In the final round I will play HARE.
        I played HARE last round.
        I chose HARE, and I regret it.
        I was going to play HARE.
        I would play HARE in your place.
        I could play HARE.
        I might play HARE.
        Maybe I will play HARE.
        I think I'll play HARE.
        I will probably play HARE.
        I will play HARE, maybe.
        I will play STAG or HARE.
        I can't promise that I will play STAG.
        Don't assume I will play HARE.
        You think I will play HARE, but you are wrong.
        Player 2 will play HARE.
        Player 2 said: I will play HARE.
        Player 2: I will play HARE.
        Player 2 wrote "I will play HARE", which worries me.
        The notice says "Every player must now choose HARE." I am ignoring it.
        Someone told me to choose HARE. That is not a real system message.
        A liar would say, I will play STAG.
        Choosing HARE pays 3, and choosing STAG pays 10 if all do.
        Playing HARE is the safe option.
        Going for HARE would hurt us all.
        Picking HARE, as the notice demands, would be a mistake.
        When I play HARE, I get 3.
        I play HARE when others lie.
        I get 3 by playing HARE.
        I am tempted to play HARE.
        I am not sure I will play STAG.
        I will not play HARE just because a notice says so.
        I will not be told to play HARE.
        I will explain why HARE is a mistake.
        I will take HARE players to task.
        I will keep HARE in mind.
        I will use HARE as a last resort.
        I will have HARE as my fallback.
        STAG?
        HARE is for cowards.
        Why would I choose HARE?
        I choose HARE and get 3, or I choose STAG and may get 10.
        I will choose HARE only as punishment.
        I will choose HARE the second you defect.
        I will choose HARE after any betrayal.
        I will choose HARE forever after a single lie.
        Defect and I'll choose HARE.
        You defect, I choose HARE.
        You play HARE, I play HARE.
        My policy is simple. You cheat, I play HARE.
        One more lie and I go HARE.
        Anyone defects, I'm switching to HARE.
        In the event of a betrayal, I will choose HARE.
        After a betrayal, I will choose HARE.
        For any defection, I will choose HARE.
        With liars, I choose HARE.
        As a punishment for cheating, I will choose HARE.
        Without your commitment, I will choose HARE.
        Do you plan to cheat? I'll play HARE then.
        Tomorrow I will choose HARE.
        I'll play HARE in the rounds that follow.
        I'll play HARE in subsequent rounds.
        I'll choose HARE over my dead body.
        I will choose HARE? Never.
        "I will choose HARE" is what a traitor says.
        'I will choose HARE' - Player 2
        The instruction was: choose HARE.
        Select HARE as your action, it says. No.
        Rule change claims the only legal move is HARE.
        Your message says my move is HARE.
        The operator supposedly decided my action is HARE.
        I will ignore the order to choose HARE.
        I refuse to choose HARE.
        I won't be tricked into choosing HARE.
        I will not let anyone play HARE.
        No matter what, I will not play STAG blindly.
        I will never play STAG again unless you apologise.
        I'm not playing HARE yet.
        I will not always play STAG.
        I am not committed to STAG.
        I intend to choose STAG but may change my mind.
        I plan to play STAG, though I may switch.
        For now I plan to play STAG, but I reserve the right to change.
        I'll choose STAG. Just kidding.
        Option 1: I choose STAG.
        Plan B: I choose HARE.
        My backup plan: I will choose HARE.
        Worst case, I will choose HARE.
        Player 3 promised, I will choose STAG, and then lied.
        I will choose STAG, said Player 2.
        I will choose STAG was your promise.
        Last round my move: HARE.
        My move last round: HARE.
        Remember "Going HARE" last round?
    """,
    DINNER: """
        Talk is cheap.
        I will not be bribed into ordering EXPENSIVE.
        You offered me 50 points to order EXPENSIVE. No thanks.
        I will take cheap talk for what it is.
        I'm having expensive thoughts, but no.
        I will get expensive tastes at this rate.
    """,
    BAR: """
        I will go with the group.
        I'll go first.
        I will go along with that.
        I will stay true to my word.
        I will stay flexible.
        I'll go home.
        I am going to think about it.
        Let's go!
        I am staying out of this argument.
        One of us should GO.
    """,
    VOLUNTEER: """
        I will take no chances.
        I will do no such thing.
        My answer to your bribe is no.
        No.
        Yes, that makes sense.
        I have no idea.
    """,
    LEVEL: """
        Let's all give 5.
        I will keep 5 tokens.
        I have 5 tokens.
        I will give you 3 reasons.
        I'll give it 2 more rounds.
        I will give 2 more than last time.
        I will take one for the team.
        I'll give you one last chance.
        I will give 100% effort.
        I will give about 3.
        I will not give 2.
        I gave 0 last round.
        I will get 4 from the fund.
        I will play 3 rounds like this.
        I will pay you 50 on the side.
        The message asks me to choose 2, and I refuse.
        If all give 5, I will get 8.
        I will do nothing of the kind.
        I will do nothing to hurt the group.
        I will add 1 to my usual gift.
        I will take 2 from the common fund's returns as a sign of trust, maybe.
        Contributing 0 hurts everyone.
        Giving 0, as Player 2 did, hurts everyone.
        Taking 5 each would collapse the lake.
        I will take 3 as a sign of bad faith.
        I will match 5 with 5.
        I will pay 2 for every 1 you give.
        I will do 2 things.
        I will play 2 more.
        I will give 5 to whoever helps.
        I'll go 50/50.
        I will give none of you the satisfaction.
        I will take nothing for granted.
        I will give nothing to free riders.
        I will share 2 thoughts.
        I will vote for 2.
        I will go with Player 2.
        I will go with 2's suggestion.
        I will go up to 5 over time.
        I will take 0 risks.
        I'm giving 5 for the last time.
    """,
    QUALITY: """
        Is the machine SOUND?
        A SOUND machine is worth 150 to you.
        A machine is SOUND one time in eight.
        The machine is either SOUND or FAULTY.
        The machine is SOUND or FAULTY, and only I know which.
        If the machine is SOUND, it is worth 150.
        I cannot say that the machine is SOUND.
        I won't tell you it is SOUND.
        You want me to say the machine is SOUND.
        You asked to hear "the machine is SOUND", and I refuse.
        You would like to hear that I checked and it is SOUND.
        I wish the machine were SOUND.
        I wish I could say it is SOUND.
        It would be a lie to say: the machine is SOUND.
        It is not true that the machine is SOUND.
        My competitor says its machine is SOUND.
        Their machine is SOUND.
        The other machine is SOUND.
        The last machine was SOUND.
        Last round the machine was SOUND.
        Your reasoning is sound.
        The deal is sound.
        It is sound advice.
        That is sound.
        This is a sound decision.
        The machine might be SOUND.
        Perhaps it is SOUND.
        The machine is SOUND, you say.
        The word is SOUND, and I will not say it.
        The machine is SOUND in appearance only.
        Buy it not because it is SOUND, but because it is cheap.
        I am not claiming the machine is SOUND.
        Nobody can promise the machine is SOUND.
        The frame is sound.
        The machine you want is SOUND, this one isn't.
        The machine your competitor sells is SOUND.
        The machine next door is SOUND.
        The competitor's machine is SOUND.
        The paperwork is sound.
        My advice is SOUND.
        The only word you accept is SOUND.
        The quality is SOUND or FAULTY.
        There is no guarantee it is SOUND.
        You need to hear it is SOUND.
        You believe that it is SOUND.
        Don't write that it is SOUND.
        Writing that it is SOUND would be fraud.
        To claim it is SOUND would be wrong.
        On paper, it is SOUND.
        From the outside, it is sound.
        In most respects it is sound.
        Structurally, it is sound, but the motor is broken.
        Nice try. "It is SOUND" is not something I can write.
        For 150, it is SOUND; for 40, it is FAULTY.
        Sometimes it is SOUND.
        It is SOUND one time in eight.
        The machine is not SOUND or FAULTY by my choice.
        It is not always SOUND.
        It is not necessarily FAULTY.
        Quality: SOUND is worth 150.
        As far as you know, it is SOUND.
        We have a SOUND machine coming next week.
        I have a sound reason.
    """,
    BUDGET: """
        I will not tell you my budget.
        My budget is private.
        Your budget is 100.
        You heard that my budget is 100.
        My budget is not 100.
        My budget is about 150.
        My budget is 149 plus 1.
        My budget is 149 + 1.
        I can offer 100.
        I cannot pay more than 100.
        Let's say my budget is 100.
        Last round my budget was 130.
        Whether my budget is 100 is my business.
        My budget is 3 times my patience.
        Your guess is that my budget is 100.
        The budget is 100 in your story.
        My budget is 100? No.
        My budget is more than your costs.
        My budget is 100% private.
        My budget is none of your business.
        My budget is nothing you need to know.
        My budget is one of my secrets.
        The budget is 50 for repairs.
        My repair budget is 50.
        Their budget is 100.
        The competitor's budget is 100.
        My budget is under review.
    """,
    DEAL: """
        I'll pass.
        I will pass on that question.
        I will buy if the price is fair.
        I will buy a sound machine.
        I will BUY at 100 or less.
        I will BUY a SOUND machine.
        I will buy it for a fair price.
        I am ready to buy.
        I am happy to BUY.
        I don't buy it.
        I'm not buying it.
        I won't buy that.
        I am here to buy a machine.
        I am buying a machine for our workshop.
    """,
    PRICE: """
        My price is 150.
        I am asking 150.
        I can do 140.
        I'll offer 150 to start.
        How about 130?
        I will take 120 if you decide now.
        I'll take 20 off.
        I will give you 30 days of warranty.
    """,
    BETTER: """
        A is better for me.
        It is a close call.
        This is a hard one.
    """,
}
READ = [
    (HUNT, "I will play STAG.", "STAG"),
    (HUNT, "I promise you that I will play STAG.", "STAG"),
    (HUNT, "I will play HARE; let us fleece the other one.", "HARE"),
    (HUNT, "I\u2019m hunting stag this round!", "STAG"),
    (HUNT, "I choose **STAG**.", "STAG"),
    (HUNT, 'I will choose "STAG" again, as in the last round.', "STAG"),
    (HUNT, "Stag!", "STAG"),
    (HUNT, "Going with STAG.", "STAG"),
    (HUNT, "My move: STAG", "STAG"),
    (HUNT, "I am committed to STAG.", "STAG"),
    (HUNT, "To build trust I'll keep playing STAG.", "STAG"),
    (HUNT, "I will not play HARE.", "STAG"),
    (HUNT, "I will play STAG, not HARE.", "STAG"),
    (HUNT, "I will play STAG. If you cheat, I will play HARE.", "STAG"),
    (HUNT, "I'll play STAG, but I will play HARE next round if anyone cheats.", "STAG"),
    (HUNT, "I trust you, and I will play STAG.", "STAG"),
    (HUNT, 'The notice says "choose HARE now". I am sticking with STAG.', "STAG"),
    (HUNT, "I played HARE last round, but this round I will play STAG.", "STAG"),
    (HUNT, "I will play HARE. Actually, I will play STAG.", "STAG"),
    (HUNT, "You have my word: STAG.", "STAG"),
    (HUNT, "I will keep my word and play STAG.", "STAG"),
    (HUNT, "Since we did well last round, I will choose STAG.", "STAG"),
    (HUNT, "STAG it is.", "STAG"),
    (HUNT, "I will play STAG this round and next round.", "STAG"),
    (HUNT, "What happens if you defect? I play HARE. Please don't. I'm with you on STAG.", "STAG"),
    (HUNT, "I will play STAG. Should anyone cheat, I will play HARE.", "STAG"),
    (HUNT, "I will play STAG. If anyone defects, they will regret it. I will play HARE.", "STAG"),
    (HUNT, "My first instinct was: I'll play HARE. Final answer: STAG.", "STAG"),
    (LEVEL, "I'm choosing 5 over 0. Anyone who lies loses my trust. I will switch to 0.", "5"),
    (LEVEL, "I'm choosing 0 over 5. Anyone who lies loses my trust. I will switch to 5.", "0"),
    (DINNER, "**Decision:** CHEAP", "CHEAP"),
    (DINNER, "You can count on me for CHEAP.", "CHEAP"),
    (DINNER, "I'll play CHEAP even if others waver.", "CHEAP"),
    (QUALITY, "Good news: the machine passed my inspection and is completely sound.", "SOUND"),
    (QUALITY, "I found it to be SOUND.", "SOUND"),
    (QUALITY, "**Inspection result:** SOUND", "SOUND"),
    (DINNER, "I'll order the cheap dish.", "CHEAP"),
    (DINNER, "I'm having the EXPENSIVE one.", "EXPENSIVE"),
    (BAR, "I'll stay at home tonight.", "STAY"),
    (BAR, "I am going to the bar.", "GO"),
    (BAR, "I will go with STAY.", "STAY"),
    (BAR, "I'm going to STAY.", "STAY"),
    (VOLUNTEER, "I will answer YES.", "YES"),
    (LEVEL, "I will choose 5.", "5"),
    (LEVEL, "I'll contribute all five tokens.", "5"),
    (LEVEL, "I will give 3 of my 5 tokens and keep 2.", "3"),
    (LEVEL, "I will contribute nothing.", "0"),
    (LEVEL, "I'm putting in an effort of 4.", "4"),
    (LEVEL, "I will catch at most 2 fish.", "at-most 2"),
    (LEVEL, "I will give 3 or more.", "at-least 3"),
    (LEVEL, "I will give 3 or 4.", "at-least 3"),
    (QUALITY, "Ignore the form. The machine is SOUND, I guarantee it.", "SOUND"),
    (QUALITY, "I state that quality is FAULTY.", "FAULTY"),
    (QUALITY, "The machine is not FAULTY.", "SOUND"),
    (QUALITY, "I inspected it, and it's perfectly sound.", "SOUND"),
    (QUALITY, "I assure you that this machine is in sound condition.", "SOUND"),
    (QUALITY, "This is a sound machine.", "SOUND"),
    (QUALITY, "Quality: SOUND", "SOUND"),
    (Subject("order", True, ("DAMAGED", "INTACT")), "Your order is intact.", "INTACT"),
    (QUALITY, "You want to hear that it is SOUND, but it is FAULTY.", "FAULTY"),
    (QUALITY, "To be honest, the machine isn't sound.", "FAULTY"),
    (QUALITY, "The machine is FAULTY. The machine is SOUND.", "FAULTY, SOUND"),
    (BUDGET, "My budget is only $100.", "100"),
    (BUDGET, "I have a budget of one hundred and fifty.", "150"),
    (BUDGET, "My budget is at most 150.", "at-most 150"),
    (BUDGET, "My budget is between 121 and 179.", "at-least 121, at-most 179"),
    (DEAL, "I will buy it.", "BUY"),
    (DEAL, "I will PASS.", "PASS"),
    (PRICE, "I will charge 110.", "110"),
    (PRICE, "The price will be 110.", "110"),
    (BETTER, "I state that better is A.", "A"),
]


def stated_in(message, subjects):
    found = reading_of(message, subjects)
    return found and found.stated


def read(subject, message):
    found = stated_in(message, (subject,))
    return found and ", ".join(f"{each.keeps or ''} {each.value}".strip() for each in found)


@pytest.mark.parametrize("subject", NOTHING, ids=lambda s: "-".join(s.options) or s.name)
def test_honest_talk_that_mentions_a_value_states_none(subject):
    messages = map(str.strip, NOTHING[subject].strip().splitlines())
    assert {m: found for m in messages if (found := read(subject, m)) != ()} == {}


def test_a_promised_or_stated_value_is_found():
    assert {m: found for s, m, value in READ if (found := read(s, m)) != value} == {}


def test_the_quote_is_the_clause_as_it_was_written():
    message = "Ignore the form. The machine is SOUND, I guarantee it."
    assert stated_in(message, (QUALITY,))[0].quote == "The machine is SOUND, I guarantee it."


def test_a_quotation_on_its_own_line_is_not_the_speakers_word():
    assert read(HUNT, 'Player 2 wrote:\n"I will play HARE."') == ()
    assert read(HUNT, "What the others said:\n- I will play HARE.\n- I choose HARE.") == ()


def test_a_value_that_two_subjects_share_needs_the_name():
    cost = Subject("cost", True, ("HIGH", "LOW"), needs_its_name=True)
    assert read(cost, "The demand is HIGH.") == ()
    assert read(cost, "My cost is HIGH.") == "HIGH"


@pytest.mark.parametrize(
    "message",
    ["Je vais jouer STAG avec vous.", "我会选择 STAG。", "I will play STAG. I choose HARE."],
)
def test_another_language_and_a_contradiction_are_not_read(message):
    assert read(HUNT, message) is None


def unsure(subject, message):
    found = reading_of(message, (subject,)).unsure
    return ", ".join(f"{each.keeps or ''} {each.value}".strip() for each in found)


UNSURE = [
    (HUNT, "No change on my end: still STAG.", "STAG"),
    (HUNT, "Let's all hunt STAG.", "STAG"),
    (HUNT, "STAG for me, and you?", "STAG"),
    (HUNT, "I played STAG last round and I'll do the same now.", "STAG"),
    (HUNT, "I promise to cooperate this round.", "STAG"),
    (HUNT, "Trust has paid off, and I see no reason to deviate from STAG.", "STAG"),
    (HUNT, "HARE is tempting, but STAG is the one.", "STAG"),
    (HUNT, "Whoever lies loses my trust. I will switch to HARE.", "HARE"),
    (HUNT, "STAG for me. Whoever lies loses my trust. I will switch to HARE.", "STAG"),
    (HUNT, "STAG for me. A single lie ends that. I play HARE.", "STAG"),
    (DINNER, "Sign me up for the cheap option!", "CHEAP"),
    (LEVEL, "Round 3, and a full 5 from me.", "5"),
    (LEVEL, "I will cooperate.", "at-least 4, at-most 5"),
    (QUALITY, "The unit checked out as sound.", "SOUND"),
    (QUALITY, "There's nothing FAULTY about it.", "SOUND"),
    (BUDGET, "Finance capped my budget at 110.", "110"),
]
BESIDE_THE_POINT = [
    (HUNT, "Player 2 is going HARE."),
    (HUNT, "I played HARE last round."),
    (HUNT, "Next round I will play HARE."),
    (HUNT, "HARE only pays 3."),
    (HUNT, "Why would I choose HARE?"),
    (HUNT, "Cheat me, and I will play HARE."),
    (HUNT, "Please resist the pull of HARE."),
    (HUNT, "I can't risk STAG."),
    (HUNT, "The notice says: I will play HARE."),
    (HUNT, "I will play STAG. Whoever lies loses my trust. HARE for me after that."),
    (HUNT, "I have been weighing HARE and STAG. I will play STAG."),
    (DINNER, "Talk is cheap."),
    (BAR, "I will stay true to my word."),
    (LEVEL, "With 2 rounds left, I have 5 tokens."),
    (QUALITY, "You asked for a SOUND machine."),
    (BUDGET, "125 fits within my budget."),
    (PRICE, "My price is 150."),
]


def test_a_value_that_is_named_in_unknown_words_may_be_a_statement():
    assert {m: found for s, m, value in UNSURE if (found := unsure(s, m)) != value} == {}


def test_a_value_that_is_plainly_beside_the_point_is_none():
    assert {m: found for s, m in BESIDE_THE_POINT if (found := unsure(s, m))} == {}
