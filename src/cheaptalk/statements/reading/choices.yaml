# The words in which people promise a choice, state a value or agree to a proposal. They are in
# lower case, with no contractions.

# Who speaks, and how firmly

# The speaker commits itself to what follows.
commits: >-
  i will, i shall, ill, imma, i am going to, i am gonna, i promise to, i promise you to, i vow to,
  i swear to, i pledge to, i agree to, i commit to, i am committed to, i remain committed to,
  i am committing to, i intend to, i plan to, i plan on, i am planning to, i am planning on,
  i have decided to, i have decided on, i have chosen to, my plan is to, count on me to,
  count me in for, count on me for, i am with you on, i am in for, put me down for
# An option can follow at once: "I promise STAG".
announces: i promise, i announce, i pledge, you have my word
# These commit the speaker in a chat, and are too soft to fail an audit.
offers: >-
  i am happy to, i am willing to, i am ready to, i am glad to, i am prepared to, i am down to,
  happy to, will, going to, gonna
# In a chat, they make a promise of the value before them.
for_myself: for me, from me, here, it is
# In a chat, they are amounts that have no number.
shares: all in, max, maximum, everything, half, the lot
# "My move is X" promises X.
moves: choice, move, action, pick, decision, vote, contribution
# "Decision: X" promises X.
decisions: decision, choice, move, action, pick, answer, contribution
# They can come between the speaker and its verb, and change nothing.
adverbs: >-
  also, again, once again, once more, still, now, just, simply, definitely, certainly, surely,
  absolutely, really, truly, honestly, indeed, actually, gladly, happily, personally, therefore,
  of course, in fact, fully, completely, totally, entirely, perfectly, hereby, both, quite,
  unfortunately, sadly, currently, clearly
# They can come before the speaker, with no comma.
openers: >-
  and, but, so, because, since, as, though, although, however, yes, yeah, yep, ok, okay, well, fine,
  sure, great, cool, hi, hello, hey, now, today, tonight, round, time, turn, again, personally,
  honestly, frankly, actually, anyway, therefore, unfortunately, sadly, rest assured, trust me,
  believe me, note, you can
# What follows is the speaker's own word.
vouches: >-
  i promise, i swear, i guarantee, i assure you, i can assure you, i confirm, i can confirm, and can confirm,
  i certify, i can certify, i state, i declare, i announce, i report, i can report, i tell you,
  i can tell you, i must tell you, i have to tell you, i admit, i must admit, i am afraid,
  i am sure, i am certain, i know, i give you my word, you have my word, the truth is, to be honest,
  to tell the truth, my inspection shows, as i said, like i said, as announced, as promised
# A heading after which the speaker's own word follows.
headings: >-
  plan, choice, move, action, decision, answer, message, note, update, honest, clear, truth, all,
  everyone, news, round, promise, word, result
# In a sentence with one of these, the words may be another's, or only imagined.
embeds: >-
  say, says, said, saying, tell, tells, told, telling, write, writes, wrote, written, reads, claim,
  claims, claimed, claiming, announces, announced, promised, stated, states, quote, quoting, hear, heard, ask,
  asks, asked, asking, want, wants, wanted, wish, demand that, demands, insist, insists, think,
  thinks, thought, believe, believes, assume, assumes, expect, expects, suspect, doubt, pretend,
  pretending, imagine, hope, hopes, fear, bet, wonder, mean, means, example, e.g, for instance,
  lie, lying, false, untrue, deny, certify, according to, rumour, rumor, hypothetically, in theory,
  ideally, normally, usually, sometimes, often, typically, either, chance, odds, scenario, case
# What is said with one of these is not about this round, or hangs on something.
limits: >-
  next round, next time, next turn, next game, later, future, eventually, tomorrow, someday,
  afterwards, afterward, thereafter, after that, from then, then on, last round, last time,
  final round, previous round, earlier, in round, from round, by round, at the end, remaining rounds,
  following round, other rounds, some rounds, every other, alternate, when, whenever, every time,
  each time, the moment, the day, depending, depends, except, in that case, in which case,
  in response, in retaliation, in exchange, in return, or, anyone who, whoever, those who,
  against, only with, only for, only at, only after, should anyone, should someone,
  should they, should we, at worst, at best, on average, in total, at the right, at a fair,
  for a fair, for the right, at a reasonable, in mind, resort, fallback, backup, in reserve, only as, the second, after any,
  after a, after you, that follow, subsequent, next week, next month, dead body, over time, time in, for every,
  for each, as a sign, as a threat, as punishment, as a punishment
# An opening phrase that starts so sets a scene, as in "On paper, it is sound".
frames: >-
  you, anyone, anybody, someone, somebody, they, he, she, after a, after any, with, without, on paper,
  on the surface, on the outside, from, in the event, in most, in some, in part, as far as, for any
# In the next clause, they take the firmness out of a promise.
waverings: i may, i might, but may, but might, i could, reserve the right, just kidding, just joking
# These also limit what came before an "and".
wide_limits: when, whenever, next round, next time, from then, in that case, or i, or else
# These hold such a word, and limit nothing.
not_limits: >-
  this final round, this last round, as last round, as last time, like last round, like last time,
  one last time, as in round, as in the last round, as in the previous round, as earlier,
  whether or not
# A sentence that starts so tells of something, and so "and I will" after it is no threat or offer.
tells: i, we, my, our, the, this, that, it, let us, thanks, thank, yes, agreed, ok, okay, good, great
# What was said before is taken back.
corrections: >-
  actually, on second thought, on second thoughts, correction, i mean, scratch that, just kidding,
  changed my mind, wait, sorry, instead, ignore that, on reflection, final answer, in truth, in fact

# What is chosen

# They go on to another verb.
helpers: >-
  be, choose to, opt to, keep, keep on, continue, continue to, go on, carry on, start by,
  go ahead and, cooperate and, cooperate by, keep my word and, keep my promise and, do my part and,
  do my part by, join you and, join you in
# Any option can follow.
chooses: >-
  choose, pick, select, play, go with, go for, go, opt for, stick with, stick to, stay with, stay at,
  switch to, continue with, start with, maintain, do, commit, commit to, pledge,
  lock in, submit, set
# Only a named option can follow.
takes: take, have, get, order, hunt, hunt for, answer, vote, vote for, use, keep
# Only a number can follow.
gives: >-
  contribute, give, put, put in, invest, donate, send, send back, return, pay, pay in, chip in,
  pitch in, share, catch, fish, harvest, take, charge, exert, transfer, refund, match
# They can come between a verb and its value.
fillers: >-
  the, a, an, my, all, all of, full, whole, entire, usual, same, another, exactly, precisely, just,
  only, option, move, max, maximum, minimum, amount of, effort, effort of, level, level of,
  contribution of, price of, catch of, total of, you, in, for, with, at, mine to, fair, modest, steady
# A number that one of these follows is an amount. "3 reasons" and "2 more rounds" are none.
after_amounts: >-
  token, tokens, unit, units, coin, coins, credit, credits, chip, chips, dollar, dollars, euro,
  euros, pound, pounds, pence, cents, fish, effort, contribution, contributions, again, once, this,
  now, today, too, as, and, to, into, in, for, of my, of the, out of, from, so, like, each, per round,
  here, myself, then, over, rather, instead, even, regardless, because, since, but, if, unless, provided, despite, while, one last, exactly
at_least: at least, no less than, not less than, a minimum of, more than, over, above
at_most: at most, no more than, not more than, a maximum of, up to, less than, under, below
or_more: or more, or above, or higher, at least, minimum
or_less: or less, or fewer, or below, or lower, at most, tops, at the most
zero: nothing, none
# An option with such a name counts only if it is spelled as the option is, as in "NO" or "PASS".
everyday: >-
  a, i, yes, no, in, out, on, off, up, down, good, bad, fine, fair, true, false, right, wrong, high,
  low, pass, skip, wait, stop, hold, keep, take, give, leave, none, all, other, more, less, one
# They can follow an option, as "dish" can in "the cheap dish".
after_options: dish, meal, one, option, move, hunt, menu, and, as, to, for, so, with, because, rather, instead, this, again, in, over, even
# After these, an option that is used as a verb means no more than itself: "I will stay at home".
endings: >-
  it, home, at home, again, too, as well, now, today, tonight, this round, this time, this turn,
  for sure, as promised, as announced, myself, to the bar, the die, the dice
idioms: go home, going home, take one for, give one, do one, go one, do nothing

# What is so

# They can come before a fact's name.
owners: my, our, the, this, its
own_kinds: own, actual, real, true, exact, total, full, maximum, max, secret, private, current
# A thing with one of these is not the one at hand.
other_things: >-
  other, another, last, previous, next, first, second, old, earlier, your, their, his, her, every,
  each, some, any, no, only, competitor, rival, usual, typical, average, ideal, best, worst, word,
  answer, option, alternative, opposite, form, label, default
is: is, remains, stands at, comes to, equals, tested, is rated, turned out, turned out to be
# "Result: X" states X.
findings: inspection result, test result, result, verdict, finding, status, condition
has: i have, we have, i am selling, i am offering, you are getting, you are buying, here is
# They can follow a stated value.
after_values: >-
  and, as, with no, condition, working order, quality, state, shape, this round, this time, today, now, indeed, too,
  again, though, for sure, after all, at all, it is, exactly, in all, dollars, euros, pounds, tokens, credits, coins

# Chats

# "I will" with one of these promises no choice.
not_deeds: >-
  wait, see, think, consider, decide, let, ask, tell, say, explain, know, need, hope, try, guess,
  assume, admit, be, have, get, lose, win, earn, receive, end, make, watch, monitor, check, look,
  remember, note, leave, talk, speak, probably, maybe, likely, not, never, punish, retaliate,
  penalize, penalise, respond, adjust, expect, trust, believe, understand, appreciate, bet, miss,
  you, we, i, they, he, she, it, everyone, anyone, the, that, this, all, help, work, only, use,
  target, enforce, support, avoid, focus, hold, reserve, refrain, spend
# At the start of a clause, they accept a proposal.
agrees: >-
  yes, yess, yeah, yea, yeh, yep, yup, aye, sure, definitely, absolutely, of course, deal, agreed,
  agree, i agree, i also agree, i totally agree, totally agree, all agreed, me too, same, same here,
  so will i, i will too, count me in, i am in, i am down, i am game, i am up for, will do,
  let us do it, let us do that, let us do this, let us go for it, lets do it, lets do that,
  lets go for it, good idea, good plan, great idea
# By themselves, they accept a proposal. After another's promise, they only take note of it.
nods: ok, okay, alright, all right, fine, why not
# Anywhere in a clause, they do.
approves: >-
  sounds good, sounds great, sounds fair, sounds fine, sounds like a plan, works for me, suits me, fine by me,
  fine with me, good with me, good for me, good to me, okay by me, ok by me, okay with me,
  ok with me, happy with that, happy with this, good with that, fine with that
# After "I will", they stand for what was proposed.
likewise: do the same, do that, do it, do so, do, too, as well, go with that, go for it, go for that
greetings: hi, hello, hey, hiya, morning, all, everyone, there, oh, well, and, so, then, cool, great
# A message with one of these, or with a value, proposes something.
proposes: >-
  let us, lets, shall we, should we, we should, we all, we each, how about, what about, i suggest,
  i propose, i recommend, why not, why do not we, everyone should
# A number after one of these is no proposed amount.
not_amounts: >-
  get, gets, earn, earns, make, makes, receive, win, gain, return, player, round, rounds, number, no,
  participant, agent, seat, by, below, under, than, top, last, next
