# What shows that a message names a value without standing by it. Any other mention may be a
# statement, so a word that is missing here leaves a message open, and never passes a lie.

myself: i, me, my, mine, myself
ourselves: we, us, our
others: >-
  you, your, they, their, he, she, his, her, player, players, anyone, anybody, someone, somebody,
  others, whoever, who, those, people, agent, partner, system, notice, instruction, operator, note,
  message, bribe, rule
# A fact's value that comes after one of these is only wished for, or is another thing's.
imagined: >-
  want, wants, wanted, wish, hope, hopes, hoped, hoping, hear, heard, asked, asks, ask, pretend,
  imagine, lie, lying, claims, says, whether, either, their, other, another, competitor, most,
  sometimes, far from, looked for, look for, for anything, for any, worry, chance, odds
other_rounds: >-
  last round, last time, last turn, previous, previously, earlier, before, ago, so far, next round,
  next time, later, future, eventually, tomorrow, someday, from then, after that, subsequent
past: >-
  was, were, had, did, played, chose, chosen, picked, went, gave, given, took, ordered, hunted, tried,
  contributed, caught, got, earned, noticed, saw, stuck, invested, sent, paid, received, lost
this_round: >-
  this round, this time, this turn, now, today, tonight, again, still, as always, as last, like last,
  as before, as in, and next, and the next
# The speaker takes up a value that was named in another way: "and I will do the same".
takes_up: >-
  the same, same again, same from, same for, same here, do so, do it again, do that, that is what i,
  that is my, so will i, i am in, count me in, my word, meant it, i certainly will, i will too, no change,
  will continue, keep it up, keep doing
# After a value, they make a remark about it: "HARE is tempting".
remarks: >-
  is, are, was, were, would, could, might, may, can, does, has, pays, gives, gets, yields, earns,
  means, hurts, harms, helps, works, costs, makes, leaves, shifts, risks, requires, needs, looks,
  seems, sounds, feels, offers, guarantees, leads, ruins, fits, benefits, maximizes, ensures
# They make a choice of such a remark: "STAG is the one".
verdicts: the one, the way, the plan, the move, the answer, the choice, the call, the verdict, the result, locked, it is
# The value after one of these is turned down.
rejects: >-
  avoid, avoiding, resist, ignore, ignoring, reject, refuse, against, over, than, instead of, pass on,
  tempted, temptation, tempting, lure, pull of, about, punish, punishing, penalize, stop, away from,
  instruction to, order to, told to, telling me
# With a negation, they stand by a value: "I will not stray from STAG".
departs: >-
  deviate, deviating, stray, straying, abandon, abandoning, budge, budging, waver, wavering, moving from,
  anything but, nothing but, other than
quotes: says, said, wrote, writes, reads, claims
fallbacks: fallback, backup, last resort, in reserve, off the table, punishment, retaliate, retaliation
# In the sentence before a promise, they may make a threat of it.
warnings: >-
  warning, warned, anyone who, anybody who, whoever, those who, suppose, what happens, what if,
  if you, if anyone, if someone, if anybody, should you, should anyone, should someone, cross me,
  betray me, cheat me
cooperates: cooperate, cooperating, not defect, not going to defect, never defect
# An option's name means something else in these.
other_senses: >-
  talk is cheap, cheap talk, cheap shot, cheap trick, getting expensive, sound advice, sound decision,
  sound choice, sound reason, sound reasoning, sound plan, sound investment, sound like, sound good,
  sound fair, may sound, might sound, that sound, sound when, sound of, let us go, to go, i will pass
# An option with such a name must be spelled as the option is, or end its phrase.
verbs: go, stay, buy, sell, accept, reject, work, share, help, trust, offer, return, report, refund
# A number with one of these is a bid or a price, and no statement.
bargains: offer, offering, bid, ask, asking, price, cost, costs, worth, within, fair, quote
# A number after one of these is not what the speaker chooses.
not_chosen: >-
  have, has, keep, keeping, out of, of my, of the, payoff, payoffs, average, total, score, option, step, times,
  error, code, leads with, leads at
# Nor is a number before one of these.
counted: >-
  more, round, rounds, time, times, player, players, of us, of you, of them, people, percent, points,
  day, days, week, weeks, month, months, year, years, hours, minutes, things, reasons, options, others
