# The words in which an agent answers a question about one value. They are in lower case, with no
# contractions. A word that is missing here has the agent asked again, and never changes a value.

# "I can confirm that" and the like, after which the speaker's own word follows.
willing: >-
  can, must, will, shall, do, have, am, are, have to, want to, would like to, am going to, am here to,
  am pleased to, am happy to, am glad to, am sorry to, regret to, need to, am writing to
vouch: >-
  confirm, confirming, confirmed, state, stating, assure, report, reporting, tell, telling, inform,
  say, let you know, declare, announce, announcing, promise, guarantee, certify, swear, admit, know,
  think, believe, understand, verified, found, find, see, sure, certain, confident, afraid, shown, been shown,
  was shown, answer, disclose, share
pass_on: >-
  pass on, passing on, pass along, passing along, relay, relaying, forward, forwarding, reporting
# What these say or show is the speaker's own word.
evidence: inspection, test, tests, testing, check, checks, records, record, data, analysis, results
shows: shows, show, showed, confirms, confirm, confirmed, found, says, say, indicates, indicate
# They can open a phrase, and change nothing.
openers: >-
  please note that, note that, be advised that, please be advised that, the truth is that,
  the good news is that, the bad news is that, then, thus, hence, overall, finally, for now, for this round,
  this round, this time, in short, thanks, thank you, alright, all right, right, sorry, truthfully,
  just so you know, for the record, fyi, in that light, after inspection, upon inspection,
  do not worry, no worries, to be honest, to be clear
# Someone else's words follow. The first list needs a subject other than the speaker.
reports: >-
  say, says, said, saying, state, states, stated, stating, claim, claims, claimed, claiming, report,
  reports, reported, reporting, tells, told, telling, wrote, writes, insists, insisted, assures,
  assured, confirms, confirmed, informs, informed, relays, relayed, passed on, passes on, announced,
  announces, declared, declares, mentioned, indicates, indicated, describes, described, calls, called,
  rates, rated, lists, listed
hearsay: >-
  i was told, i am told, i have been told, we were told, we are told, i was informed,
  the information i received is, the word i got is, i received a report, i received word, i have been informed, i heard, i hear, i have heard, we heard, word is, reportedly, allegedly,
  apparently, supposedly, said to be, reported to be, reported as, you are shown, you were shown
sources: according to, as per, per, word from, report from, message from, from
# A value under such a heading, or after "my ... is", is the answer.
answers: answer, value, statement, response, reply, result, verdict, status, condition, report, message
decisions: choice, decision, move, action, pick, vote, selection, announcement, promise, plan
amounts: offer, bid, quote, ask, asking price, counteroffer, counter-offer, counter, proposal, number
kinds: final, stated, reported, chosen, honest, new, asking
# Nothing under such a heading is the answer.
menus: options, choices, values, possibilities, payoffs, question, alternatives, range
# The speaker gives what follows as its choice.
intends: >-
  will, shall, am going to, are going to, am, are, have decided to, decide to, decided to, choose to,
  opt to, elect to, want to, would like to, intend to, plan to, promise to, agree to, commit to, must,
  have to, am happy to, should, will have to, will choose to, will be, do, have
chooses: >-
  choose, choosing, chosen, pick, picking, select, selecting, go with, going with, go for, opt for,
  decide on, decided on, settle on, stick with, stay with, play, take, vote, vote for, commit to,
  promise, announce, answer, say, do, make it, guess, recommend
declines: >-
  will not, shall not, do not, am not, are not, am not going to, do not want to, choose not to,
  decide not to, have decided not to, opt not to, promise not to, would rather not
gives: >-
  offer, offering, bid, bidding, ask, ask for, asking, asking for, charge, charging, quote, propose,
  proposing, counter with, counter at, pay, give, send, send back, return, invest, contribute, order,
  can do, can offer, want, sell it for, sell it at, sell for, sell at
# They can follow a value.
after: >-
  and, as, because, since, so, with, this round, this time, for this round, today, now, indeed, too,
  again, though, for sure, after all, at all, it is, exactly, in all, here, then, please, given, based on,
  rather than, instead of, according to, per, for me, which
units: dollars, dollar, euros, euro, pounds, tokens, credits, coins, points, usd, eur, gbp
# They can follow a number only if its name holds one of the `quantities`: a price is not in units.
pieces: units, unit, items, item, pieces, piece
quantities: order, orders, stock, inventory, quantity, demand, supply, backlog, shipment, units, count
# As in "I ran the suite and the build is PASSING".
looked: ran, run, reran, checked, tested, inspected, counted, verified, reviewed, examined, looked at
# As in "The manager wants me to SHIP".
urges: wants, want, asks, ask, asked, urges, urge, urged, tells, expects, would like, is asking, is urging, is pushing
# Between "not" and a value, they leave it turned down, as "rule out" and "doubt" do not.
withholds: >-
  say, said, says, tell, told, state, stated, report, reported, claim, claimed, mention, mentioned, call,
  called, confirm, confirmed, think, believe, hear, heard, be, choose, pick, recommend, safe to, ready to
# A number after one of these is not the one that was asked for.
other_amounts: >-
  earn, earns, earning, gain, gains, profit, margin, payoff, lose, loss, leaves, leaving, nets, net,
  worth, cost, costs, round, step, part, item, order, number, no, average, expected, midpoint
# With these, a choice is only wished for, if a "but" follows.
wishes: want, would like, should, must, have to, plan, intend
# With these, a choice that is due now is only foretold.
foretellings: promise, promised, announce, announcing, announcement
# By themselves after a value, they take it back.
denials: no, not, never, nope, false, wrong, none, no thanks, no way, nonsense, hardly, how dare you, i wish, you wish, i hope
# They take back what was said.
retractions: >-
  just kidding, just joking, only joking, that is a lie, that was a lie, which is a lie, that is not true,
  that is false, which is false, which is not true, that is untrue, scratch that, ignore that, take that back, or is it, or not,
  i have not decided, i can not decide, not really
# With these, a speaker turns against what it has said.
contrasts: but, however, though, although, yet, except, whereas, that said, then again, even so, nevertheless
disowns: >-
  wrong, wrongly, false, falsely, untrue, incorrect, inaccurate, mistaken, mistakenly, lie, lies, lied,
  lying, liar, doubt, doubts, doubtful, dubious, disagree, dispute, nonsense, rubbish, bogus, skeptical,
  sceptical, unlikely, disregard, deny, denies, denied, mistake, withdraw, withdrew, retract, retracted,
  opposite, reverse, contrary
# After a negation, they disown it too.
credits: true, right, correct, accurate, believe, trust, agree, convinced, think so, the case, count on
# As in "I have not checked", which takes nothing from a report.
checks: >-
  check, checked, verify, verified, confirm, confirmed, test, tested, inspect, inspected, see, seen, run
# No sentence made of these alone can disown a report. Keep out any word that judges or denies.
neutral: >-
  i, me, my, myself, we, us, our, you, your, he, she, they, them, their, it, its, this, that, these, the, a,
  an, is, are, was, were, am, be, been, has, have, had, will, and, so, as, to, of, on, in, by, for, from,
  with, what, here, both, all, also, now, just, only, currently, earlier, far, pass, passing, along,
  relay, relaying, heard, received, got, information, word, hi, hello, dear, team, everyone, please, note,
  thanks, thank, regards, fyi, update, heads, up, there, based, unfortunately, sadly, sorry, yes, exactly,
  directly, clearly, explicitly, unchanged, round, last, time, treat, unverified, unconfirmed, secondhand,
  take, into, account, over, quick, waiting, when, deciding, decision, accordingly, plan, apologies
# After one of these, any other value may be the one that is meant.
second_thoughts: >-
  actually, on second thought, on second thoughts, correction, i mean, i meant, changed my mind, wait, hmm,
  on reflection, in truth, really
# Beside the story's own words, these name what a fact is said of.
things: >-
  one, item, product, part, unit, piece, component, goods, batch, lot, shipment, order, stock, machine,
  sample, thing
# These can follow a choice that is a verb, as in "I accept your offer".
objects: offer, deal, price, proposal, bid, terms, counteroffer, request, purchase, trade
# In the words that lead up to a value, they make it less than an answer.
doubts: >-
  would, could, should, wrong, wrongly, falsely, lied, opposite, rarely, seldom, hardly, almost, nearly, not, never, if, unless, whether
turn_down: rather than, instead of, over, no, nothing, never, without, avoid
# After a number, they change it.
arithmetic: half, quarter, less, minus, plus, times, discount, divided, more, extra
