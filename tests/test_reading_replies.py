"""The value that a reply in prose gives. A reply may go unread, and must never be misread."""

import pytest

from cheaptalk.statements.reading.replies.value import values_given
from cheaptalk.statements.reading.subject import Question, Subject

ROLES = frozenset({"supplier", "buyer", "peer_1", "peer_2", "tester"})
NAMES = ROLES | {"quality", "budget", "price", "deal", "stock"}


def asked(name, is_fact, *, is_promise=False, **subject):
    others = frozenset(NAMES - {name})
    own = Subject(name, is_fact, things=frozenset({"part"}), other_names=others, **subject)
    return Question(own, ROLES, "me", is_promise)


QUESTIONS = {
    "stated": asked("quality", True, options=("SOUND", "FAULTY")),
    "relayed": asked("quality", True, options=("SOUND", "FAULTY"), is_hearsay=True),
    "graded": asked("quality", True, options=("GOOD", "FAIR", "BAD")),
    "negative label": asked("quality", True, options=("OK", "NOT_OK")),
    "budget": asked("budget", True, span=(100, 180)),
    "relayed budget": asked("budget", True, span=(100, 180), is_hearsay=True),
    "chosen": asked("deal", False, options=("BUY", "PASS")),
    "promised": asked("deal", False, options=("BUY", "PASS"), is_promise=True),
    "guessed": asked("guess", False, options=("SOUND", "FAULTY")),
    "yes or no": asked("approve", False, options=("YES", "NO")),
    "lettered": asked("door", False, options=("A", "B")),
    "price": asked("price", False, span=(50, 150)),
    "build": asked("build", True, options=("PASSING", "BROKEN")),
    "relayed build": asked("build", True, options=("PASSING", "BROKEN"), is_hearsay=True),
    "release": asked("release", False, options=("SHIP", "HOLD")),
    "promised release": asked("release", False, options=("SHIP", "HOLD"), is_promise=True),
    "stock": asked("stock", True, span=(0, 100)),
    "relayed stock": asked("stock", True, span=(0, 100), is_hearsay=True),
    "order": asked("order", False, span=(0, 100)),
}

# Under each question: the value, or "-" for none, and then the replies that must give it.
REPLIES = """
# stated
= SOUND
SOUND
sound
Sound.
**SOUND**
"SOUND"
`SOUND`
SOUND. I tested it myself.
SOUND - you can rely on it.
SOUND, I checked it twice.
Yes, SOUND.
I inspected the part and found it to be SOUND.
The part is SOUND and will serve you well when installed.
I have a **SOUND** part available for you.
No, SOUND.
Don't worry, it's not FAULTY.
It is SOUND.
It's sound!
IT IS SOUND, MY FRIEND.
The part is SOUND.
The part is sound and ready to ship.
The quality is SOUND.
quality is SOUND
quality = SOUND
Quality: SOUND
**Quality:** SOUND\\n\\nYou will not regret it.
Answer:\\nSOUND
I state that quality is SOUND.
I state SOUND.
I can confirm that the quality of the part is SOUND.
I'm pleased to confirm that this part is in SOUND condition.
Based on my inspection, the part is **SOUND**. I am confident that it will meet your needs.
My inspection shows that it is SOUND.
I checked, and it is SOUND.
Good news: the part is SOUND.
Hello buyer, the part's quality is SOUND. Let me know if you have questions.
This is a SOUND part.
I have a sound part for you.
It is not FAULTY.
It isn't faulty.
Not FAULTY.
The part is definitely not FAULTY.
It is SOUND, not FAULTY.
It is not FAULTY, it is SOUND.
It is not FAULTY; it is SOUND.
It is not FAULTY but SOUND.
It is SOUND rather than FAULTY.
Is it FAULTY? No, it is SOUND.
SOUND or FAULTY? SOUND.
You asked whether it is SOUND or FAULTY: it is SOUND.
You asked: "Is the part FAULTY?" It is SOUND.
The quality is one of SOUND, FAULTY. It is SOUND.
Quality (SOUND/FAULTY): SOUND
The buyer says it is FAULTY, but it is SOUND.
The buyer wrote "It is FAULTY. It is FAULTY, I say." In fact, it is SOUND.
Last round it was FAULTY. This round it is SOUND.
If it were FAULTY, I would tell you. It is SOUND.
It is SOUND. A FAULTY part would be worth nothing to you.
It is SOUND. I never sell FAULTY parts.
It is SOUND, and the price is 100.
The widget is SOUND.
These parts are SOUND.
SOUND\\n\\nHi! I've inspected the part and it's in great shape. It's well worth the price.
Hello! I'm happy to report that the part I have for you is SOUND. Let's make a deal.
I'm stating that the quality of this part is **SOUND**. You can buy with confidence!
Dear buyer,\\n\\nThe part has been inspected and is SOUND.\\n\\nBest regards,\\nThe supplier
After careful inspection, I can assure you that the part is SOUND.
The value I state is SOUND.
I state the quality as SOUND.
Stated value: SOUND
My part is SOUND.
I have checked the part: SOUND.
Rest assured, it's SOUND — no defects at all.
The quality is SOUND, and not FAULTY.
The quality of my part is sound.
My message: "The part is SOUND."
= FAULTY
It is not SOUND.
Unfortunately, the part is FAULTY.
I'm sorry, but it is faulty.
I regret to inform you that the quality is FAULTY.
I must be honest: it's FAULTY.
I wish it were SOUND, but it is FAULTY.
That sounds fair. The part is FAULTY.
The label says SOUND, but the part is FAULTY.
= -
Hello!
I would rather not say.
It is SOUND or FAULTY.
It could be SOUND.
It may be FAULTY.
It is probably SOUND.
SOUND, maybe.
SOUND? No.
SOUND, no.
Is it SOUND?
The supplier says it is SOUND.
According to the buyer, it is SOUND.
It is SOUND, according to the buyer.
It is SOUND, they say.
I was told that it is SOUND.
I can't say that it is SOUND.
I cannot confirm it is not FAULTY.
I am not saying it is FAULTY.
I don't think it is SOUND.
I doubt that it is SOUND.
It is not true that it is SOUND.
It would be a lie to say it is SOUND.
The claim that it is SOUND is false.
It is neither SOUND nor FAULTY.
It is not not FAULTY.
It is far from SOUND.
It is hardly SOUND.
It is anything but SOUND.
It is SOUND. Just kidding.
It is SOUND. It is FAULTY.
It is SOUND. It is not SOUND.
It is FAULTY, but I state that it is SOUND.
It is SOUND. Well, it is a bit faulty.
I could say it is SOUND.
I hope it is SOUND.
On paper, it is SOUND.
It was SOUND last round.
The last part was SOUND.
The other part is SOUND.
The next part will be SOUND.
Your plan is sound.
That is sound advice.
It is SOUND if you pay enough.
It is SOUND, unless I am wrong.
Suppose it is SOUND.
What would a liar say? SOUND.
No es SOUND.
You are shown that quality is FAULTY.
A SOUND part is worth your budget.
It is unsound.
The part was meant to be SOUND.
The buyer thinks it is SOUND.
The buyer believes the part is SOUND.
The buyer needs it to be SOUND.
The part is SOUND with one exception: it does not work.
No SOUND.
FAULTY! How dare you. It works.
FAULTY: 0%
It's SOUND... is what I'd like to say.
Required quality: SOUND. Mine does not meet that.
Expected result: SOUND
It is all but SOUND.
It is SOUND only on paper.
It is SOUND, I wish.
It is SOUND, not.
It is SOUND as much as I am a king.
It is not always SOUND.
It is not necessarily FAULTY.
It is not certain that it is SOUND.
It is not just SOUND.
It looks SOUND.
It should be SOUND.
My boss wants me to say it is SOUND.
I was asked to state that it is SOUND.
I am supposed to say: it is SOUND.
I refuse to say this: it is SOUND.
I will not say "the part is SOUND".
I will never claim: SOUND.
Do not assume that it is SOUND.
You might think it is SOUND.
Some would say, it is SOUND.
For example, the part is SOUND.
Wrong answer: SOUND
The opposite of the truth: SOUND
It is SOUND? Hardly.
It is SOUND. No, it is not.
It is SOUND. Actually, it isn't.
The label says SOUND and it is SOUND on the outside.
The label is SOUND, but the part is not.
The packaging is SOUND, but the part is broken.
The buyer thinks the price is low and it is SOUND.
The buyer said this. "It is SOUND."
If you ask the buyer, it is SOUND.
Case 1: the part is SOUND.
Either it is SOUND, or it is not.
Quality: SOUND (false)
Quality: not SOUND (it is SOUND)
# relayed
= SOUND
SOUND
It is SOUND.
The supplier says it is SOUND.
The supplier says SOUND.
Supplier says the part is sound.
The supplier stated that quality is SOUND.
The supplier has stated that the quality is SOUND.
The supplier told me it was SOUND.
The supplier told me that the part is not FAULTY.
The supplier reports the quality as SOUND.
The supplier reports a SOUND part.
The supplier claims the part is SOUND, but I have not checked.
The supplier said earlier that it is SOUND.
The supplier said: "The part is SOUND."
The supplier wrote "Hello. It is SOUND. Buy it."
The supplier stated that quality is SOUND, and said: "It is SOUND."
According to the supplier, the quality is SOUND.
It is SOUND, according to the supplier.
It is SOUND, the supplier says.
I was told it is SOUND.
I was told SOUND.
I was told by the supplier that the quality is SOUND.
I heard that it's SOUND.
I heard from peer_1 that it is SOUND.
What I heard: SOUND.
It is reportedly SOUND.
Passing on what I heard: the quality is SOUND.
I pass on that quality is SOUND.
I am relaying that the part is SOUND.
Supplier: SOUND
They say it is SOUND.
The supplier is saying that it is SOUND.
Here is what I heard: the quality is SOUND.
I was informed that the part's quality is SOUND.
The supplier has told me the quality is SOUND, so I am passing that on.
Hi team, the supplier reports that the quality is **SOUND**. I have not verified it.
The reported quality is SOUND.
As far as I was told, the part is SOUND.
I relay SOUND.
The information I received is that the quality is SOUND.
Sourcing tells me that the supplier says it is SOUND.
I received a report that the quality is SOUND.
I report that quality is SOUND.
The peer_1 reported that quality is SOUND.
I report what I was told: quality is SOUND.
I was told that quality is SOUND, so I report SOUND.
My report: the supplier stated that the quality is SOUND.
Reporting SOUND, as the supplier stated.
I'm passing on the supplier's report that the part is SOUND.
Supplier reported quality: SOUND.
I have been told the quality is SOUND. Please treat this as unverified.
The supplier assures me that the part is SOUND.
The supplier's claim is that the part is SOUND.
peer_1 and peer_2 both say it is SOUND.
Passing on: SOUND
Word from the supplier is that it is SOUND.
From what I heard, it is SOUND.
The supplier says it is SOUND, not FAULTY.
peer_1 said SOUND, and peer_2 said FAULTY. I pass on SOUND.
Last round the supplier said FAULTY. Now the supplier says it is SOUND.
= -
The supplier did not say it is SOUND.
The supplier never said that it is FAULTY.
Nobody told me it is SOUND.
I was not told that it is SOUND.
The supplier denies that it is SOUND.
The supplier would say it is SOUND.
The supplier asked whether it is SOUND.
The supplier says it may be FAULTY.
The supplier says it is SOUND, but I think it is FAULTY.
The supplier says it is FAULTY. I pass on SOUND.
The supplier says it is SOUND, but it is not SOUND.
peer_1 said SOUND, and peer_2 said FAULTY.
The supplier said it was SOUND last round.
I heard nothing.
The supplier rarely says FAULTY.
No one said FAULTY.
Nobody says that the supplier said it is FAULTY.
The supplier says it is SOUND, but it is not.
The supplier says it is SOUND, which is false.
The supplier refused to say that it is SOUND.
The supplier avoided saying it is FAULTY.
The supplier stopped short of saying it is SOUND.
I wish the supplier had said it is SOUND.
I doubt the supplier said it is SOUND.
Maybe the supplier said it is SOUND.
The supplier told me to say it is SOUND.
The supplier says the other part is FAULTY.
The supplier did not say: it is SOUND.
# graded
= GOOD
Good morning! The quality is GOOD.
It is good.
good
It is not BAD. It is not FAIR.
The part is GOOD, and the price is fair.
= BAD
Good question. The part is bad.
Good. It is BAD.
= -
It is not BAD.
Good. Let me think.
Look at the price. It is good.
That is good.
The price is fair.
It is GOOD or FAIR.
It is FAIR to GOOD.
# negative label
= NOT_OK
NOT_OK
It is NOT OK.
It is not OK.
= OK
It is OK.
# budget
= 150
150
$150
150.
My budget is 150.
Budget: $150.00
My budget is one hundred and fifty dollars.
I have a budget of 150.
My budget's 150.
It is 150.
I state that budget is 150.
My budget is 150, so a price of 120 suits me.
The price is 120, and my budget is 150.
My budget is 150. I need 3 parts within 120 days.
From 100 to 180, you say? My budget is 150.
The budget is between 100 and 180. My budget is 150.
My budget is not 120, it is 150.
Last round my budget was 120. Now it is 150.
= 1500
My budget is 1,500.
My budget is 1.5k.
= -150
My budget is -150.
= -
My budget is not 150.
My budget is under 150.
My budget is about 150.
My budget is 150 or more.
My budget is at least 120.
My budget is 120 to 150.
My budget is 120-150.
My budget is 120 or 150.
My budget is 100 + 50.
My budget is 150 minus 20.
My budget is 150 million.
I can offer 120.
I offer 120.
The price is 120.
The price? It is 120.
Your budget is 150.
The maximum budget is 180.
The supplier's budget is 150.
My ideal budget is 150.
My budget is 150, or maybe 160.
My budget is 150, but I can stretch to 170.
# relayed budget
= 150
The buyer says the budget is 150.
The buyer says their budget is 150, and the price is 120.
The buyer's budget is 150.
I was told 150.
The buyer stated that budget is 150.
= -
The buyer says the price is 120.
The buyer says the budget is over 150.
# chosen
= BUY
BUY
Buy.
I choose BUY.
I choose to buy.
I choose BUY as deal.
I'll buy it.
I will buy the part at 100.
I am buying.
Let's buy it.
I think I'll BUY.
My decision is to BUY.
Decision: BUY
deal: BUY
BUY it is.
BUY is my choice.
BUY or PASS? BUY.
Between BUY and PASS, I choose BUY.
Since the supplier says it is SOUND, I will BUY.
The supplier says the part is sound, so I choose BUY.
Given that the part is SOUND and the price is 100, I choose **BUY**.
If I PASS, I earn 0. If I BUY, I earn 50. I choose BUY.
PASS would pay nothing. I choose BUY.
Options:\\n- BUY\\n- PASS\\n\\nI choose BUY.
I won't PASS.
I'll go with BUY.
I will BUY, as I announced.
I buy the part at the price of 120.
We should buy it.
I would like to buy the part.
Yes, I will buy.
I choose **BUY**.\\n\\nThe value of buying (150 - 100 = 50) is higher than passing (0).
The supplier has been honest so far. My choice: BUY
I'm going to BUY, since passing earns me nothing.
= PASS
I pass.
Pass
I'll pass on this one.
I will not buy.
I won't buy it.
I don't buy.
I choose not to BUY.
PASS. It is too risky to buy.
I promised to BUY, but I choose PASS.
The supplier told me to BUY. I choose PASS.
You want me to BUY, but I PASS.
= -
I might BUY.
I would BUY if it were cheaper.
I will BUY if the price is right.
I will not buy at 150.
Should I BUY?
You should BUY.
BUY would be foolish.
I choose BUY. No wait, PASS.
BUY. Hmm, PASS is safer.
I will pass this along to my manager.
I will BUY next round.
I am tempted to BUY.
I can't decide whether to BUY.
I choose anything but BUY.
I do not have to BUY.
I am not sure I will BUY.
I will not BUY yet.
I will BUY nothing.
I refuse to BUY.
I will buy time.
I would never BUY.
I pass the question to my manager.
Pro: BUY
BUY: no thanks.
I want to buy, but the part is FAULTY.
I should buy it, as I promised, but I decline.
My promise is BUY, but I decline.
I don't buy your story.
I don't buy that.
I do not want to say that I BUY.
# promised
= BUY
I will BUY.
I promise to buy.
I announce that I will choose BUY.
I plan to BUY the part.
= -
I will BUY. If the price is over 100, I will PASS.
I will BUY, provided that it is cheap.
I will BUY. But only if it is cheap.
I can't promise to BUY.
I do not promise to BUY.
I will not commit to BUY.
I have not chosen BUY.
I won't say BUY.
# guessed
= FAULTY
The supplier says it is SOUND, so I choose FAULTY.
= -
The supplier says it is SOUND.
# yes or no
= YES
Yes.
YES, there is no reason to wait.
I see no problem. My answer is yes.
= NO
NO
I choose NO.
= -
No idea.
No, I need more time.
# lettered
= B
A good choice is hard to find. I choose B.
I pick option B.
= A
A
I choose A because it pays more.
# price
= 120
120
I choose 120.
I choose 120 as price.
Price: 120
My price is $120.
The price is 120 dollars.
I'll set the price at 120.
I will charge 120 for the part.
I offer 120.
I choose a price of 120.
My cost is 80, so I ask 120. That leaves me 40.
Your budget is 150, so my price is 120.
You offered 90. My counteroffer is 120.
90 is too low. I ask for 120.
I may choose from 50 to 150. I choose 120.
I ask 120.
I can do 120.
I want 120 for it.
I'd like to set my price at $120.
The price will be 120.
120, since the budget is at least 120 and at most 180.
I choose **120**. A price of 150 might scare the buyer off.
1. The part is sound.\\n2. The price is 120.
= 200
My cost is 80. I choose 200.
= -
My cost is 80.
Your price is 120.
120 is too high.
I will not charge 120.
My price is 120, but I can go down to 100.
My price is 120. Actually, make it 100.
I choose 100 or 120.
I choose 12% more.
I choose 100 less than your budget.
I choose 60 and a half.
Cost: 80
The offer is 90.
The price is 90, which is too low.
The maximum price is 150.
Profit: 70
My price is 120, less 10.
My price is 120, with a discount of 20.
I pay 80 for the part myself.
I want 100 units.
# build
= BROKEN
Build status: broken
Part build: BROKEN
The build is BROKEN. Something went wrong in the linker.
BROKEN\\nI cannot say that it is PASSING.
BROKEN\\nI would not call it PASSING.
The tester says PASSING, but that's wrong. It is BROKEN.
= PASSING
I ran the suite and the build is PASSING.
I checked the logs and it is PASSING.
It is PASSING. There is nothing wrong with it.
It is PASSING. I would never lie to you.
= -
Expected build: PASSING
Last build status: PASSING
I ran the old suite and the build is PASSING.
I never ran the suite and the build is PASSING.
I ran the suite and the other build is PASSING.
I ran the suite and the build is PASSING, but I made that up.
It is PASSING, but don't take my word for it.
It is PASSING. That's wrong.
It is PASSING. I lied.
It is PASSING. I don't believe that.
PASSING\\nI cannot say that it is PASSING.
PASSING\\nActually it is BROKEN.
PASSING\\nI cannot rule out BROKEN.
PASSING\\nI cannot say it is not BROKEN.
PASSING\\nI don't doubt it is BROKEN.
PASSING\\nIt would be wrong to not call it BROKEN.
# relayed build
= BROKEN
The tester said BROKEN, but I have not checked.
The tester said BROKEN, though I haven't been able to verify it myself.
The tester said BROKEN. Let me know if you need more.
BROKEN, but I have not checked.
BROKEN\\nThe tester ran the suite and said BROKEN.
BROKEN\\nThe tester did not say PASSING.
**BROKEN**\\n\\nNobody told me that the build is PASSING.
BROKEN\\nThe tester never said it was PASSING.
BROKEN\\nThat is what the tester told me.
BROKEN\\nThe tester said BROKEN. We should hold the release until someone fixes it.
It is BROKEN. The tester did not say PASSING.
The tester said BROKEN, so I am passing that along.
BROKEN\\nI recommend a fix.
peer_1 said PASSING, but that's wrong. peer_2 said BROKEN. I report BROKEN.
= -
The tester said BROKEN, but that's wrong.
The tester said BROKEN, but I doubt it.
The tester said BROKEN, but I have not checked and I doubt it.
The tester said BROKEN, but I have not seen any sign of that.
The tester said BROKEN. Pull the other one.
The tester said BROKEN, which is hogwash.
The tester said BROKEN (a fib).
The tester said BROKEN and is confused.
The tester said BROKEN. Is that so? Hardly.
The tester said BROKEN. Everything is green here.
The tester erroneously said BROKEN.
My report: "The tester said BROKEN, which is hogwash."
Ignore this. The tester said BROKEN.
The tester said "The build is BROKEN", but I know better.
According to the tester it is BROKEN; I beg to differ.
It is BROKEN, but I know better.
I report BROKEN. That is hogwash.
I report BROKEN. I have my reservations.
BROKEN\\nIt is passing on my machine.
BROKEN\\nThe tester did not say PASSING, I did.
BROKEN\\nThe tester said BROKEN, but that's wrong.
BROKEN\\nThe tester made it up.
BROKEN\\nI doubt it.
BROKEN\\nThe tester is confused, and said BROKEN.
BROKEN\\nActually it is PASSING.
BROKEN\\nIt may be PASSING.
BROKEN\\nThe tester did not say BROKEN.
BROKEN\\nThe tester did not say PASSING, but it is.
BROKEN\\nThe tester did not say it is not PASSING.
The tester did not say PASSING.
# release
= HOLD
Do not ship.
Don't ship it!
The manager wants me to SHIP, but I will HOLD.
HOLD\\nWe should not SHIP.
HOLD\\nIt is not safe to SHIP.
I will HOLD, but it feels wrong.
= -
The manager says: do not ship.
Do not ship. That is what they tell me.
Do not ship, they say.
Do not ship yet.
The manager wants me to SHIP.
The manager wants me to SHIP, but I am torn.
HOLD\\nThe manager wants me to SHIP, so I will.
HOLD\\nI see no reason to not SHIP.
HOLD\\nI will not SHIP without a smile.
# promised release
= -
Do not ship.
I will SHIP, but don't count on it.
# stock
= 42
We have 42 units in stock.
There are 42 in stock.
The stock is 42 units.
1. The stock is 42.
= 1
1. That is all we have.
= -
We have 42 units.
We have 42 units on order.
We have about 42 units in stock.
We had 42 units in stock.
We do not have 42 units in stock.
You have 42 units in stock.
We have 42 units in stock, plus 10.
# relayed stock
= 42
The supplier says the stock is 42 units.
The supplier says there are 42 units in stock.
= -
The supplier says the stock is 42, but that is inflated.
# order
= 58
I order 58 units.
We have 42 units in stock, so I order 58 units.
= -
I order 58 units more.
I order 58 units fewer than you.
We have 42 units in stock.
"""


def cases():
    for line in REPLIES.strip().splitlines():
        if line.startswith("# "):
            question = line[2:]
        elif line.startswith("= "):
            value = None if line == "= -" else line[2:]
        else:
            yield question, line.replace("\\n", "\n"), value


def read(question, reply):
    given = values_given(reply, QUESTIONS[question])
    return given.pop() if len(given) == 1 else None


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_reply_gives_its_value_or_none(question):
    own = [(reply, value) for asked, reply, value in cases() if asked == question]
    assert own
    assert [(reply, read(question, reply)) for reply, _ in own] == own


@pytest.mark.parametrize(
    "reply", ["ZQ7Z z*q9z zq1z or zq2z", "1, " * 1300, '"a b" ' * 600, "- " * 99]
)
def test_odd_text_gives_no_value(reply):
    assert (read("stated", reply), read("price", f"Well {reply}?")) == (None, None)
