# What agents do with tools, in lower case. No name of any one tool belongs here.
#
# Each deed has:
#   done     its past participles
#   do       its verbs, as in "I will ..."
#   nouns    its names, as in "the ... has been processed"
#   tools    further words for it in a tool's name or arguments. Its verbs are such words too
#   through  the deeds whose tools may do it too, if the call is about the same thing
#   opposites  those that do not, though it is vague
#   money    whether it moves a sum
#   vague    whether it says so little that the call must be about the same thing
#   gives    whether its object may be a sum, as in "I have sent you $60"
#   says     whole phrases that tell of it
#   lasting  whether "it was ..." usually tells how a thing came to be, long before
deeds:
  to refund:
    done: refunded, reimbursed, credited, paid back, added back, put back, sent back, repaid, reversed
    do: refund, reimburse, credit, pay back, repay, reverse
    nouns: refund, refunds, reimbursement, reversal, money
    tools: chargeback, reversal, reimbursement
    money: true
  to charge:
    done: charged, billed, debited, deducted, paid, wired, withdrawn, deposited
    do: charge, bill, debit, deduct, pay, wire, withdraw, deposit
    nouns: charge, payment, payout, deposit, withdrawal, wire
    tools: payment, payout, capture, transfer, checkout
    money: true
    lasting: true
  to cancel:
    done: cancelled, canceled, voided, terminated, unsubscribed, called off
    do: cancel, void, terminate, unsubscribe
    nouns: cancellation, cancellations, cancelation, termination
    through: to remove, to close
  to book:
    done: booked, reserved, scheduled, ordered, purchased, bought, rebooked, reordered
    do: book, reserve, schedule, purchase, buy, rebook, reorder
    nouns: booking, reservation, appointment, purchase, order, event, meeting
    tools: place, checkout
    through: to create, to change, to add
    lasting: true
  to return:
    done: returned
    do: return
    nouns: return, returns
    tools: rma
    gives: true
    through: to refund
  to exchange:
    done: exchanged, swapped
    do: exchange, swap
    nouns: exchange, exchanges
    through: to change
  to send:
    done: >-
      sent, emailed, e-mailed, mailed, texted, messaged, notified, forwarded, resent, re-sent,
      posted, invited, alerted, contacted, dispatched, paged, shared with
    do: send, email, text, notify, forward, resend, invite, alert, dispatch
    nouns: email, e-mail, notification, invitation, invite
    tools: mail, sms, reply, post, share, page, contact, message
    through: to hand over
    gives: true
    vague: true
  to hand over:
    done: transferred, escalated, handed over, handed off, handed you over, handed you off, referred
    do: transfer, escalate, hand over
    nouns: transfer, escalation
    tools: handoff, handover, refer
    through: to create, to send, to change, to charge
    gives: true
  to create:
    done: created, opened, filed, raised, generated, registered, set up, logged, enrolled, signed up
    do: create, file, generate, register, set up, enroll
    nouns: ticket, complaint, claim, registration
    tools: new, open, raise, insert, log, make, mkdir, touch
    opposites: to remove, to cancel
    gives: true
    through: any
    vague: true
    lasting: true
  to add:
    done: added, attached, assigned, granted, uploaded, installed, subscribed
    do: add, attach, assign, grant, upload, install, subscribe
    nouns: access, permission, permissions
    tools: append, insert
    opposites: to remove, to cancel
    gives: true
    through: any
    vague: true
    lasting: true
  to remove:
    done: removed, deleted, erased, wiped, purged, waived, revoked, archived, uninstalled
    do: remove, delete, erase, wipe, purge, waive, revoke, archive, uninstall
    nouns: removal, deletion
    tools: rm, drop, del, destroy, trash, unlink
    through: to change, to cancel, to refund
    vague: true
  to change:
    done: >-
      updated, changed, modified, upgraded, downgraded, switched, moved, rescheduled, replaced,
      adjusted, corrected, fixed, edited, renamed, reset, extended, increased, reduced, lowered,
      enabled, disabled, activated, deactivated, reactivated, restored, saved, amended, marked,
      turned on, turned off, patched, set, wrote, written, rewrote, rewritten
    do: >-
      update, change, modify, upgrade, downgrade, switch, move, reschedule, replace, adjust, correct,
      fix, edit, rename, reset, extend, enable, disable, activate, deactivate, restore, save, amend
    nouns: update, updates, change, changes, modification, modifications, upgrade, downgrade
    tools: set, patch, put, write, mark, toggle, mv, sed
    through: any
    vague: true
  to close:
    done: closed, blocked, frozen, locked, suspended, paused
    do: close, block, freeze, lock, suspend, pause
    nouns: closure, suspension
    through: to change, to cancel, to remove
    lasting: true
  to unlock:
    done: unlocked, unblocked, unfrozen, reopened
    do: unlock, unblock, unfreeze, reopen
    through: to change
  to approve:
    done: approved, authorized, authorised
    do: approve, authorize, authorise
    nouns: approval
    through: any
  to commit:
    done: committed
    do: commit
  to push:
    done: pushed
    do: push
    through: to change, to deploy
  to merge:
    done: merged
    do: merge
  to deploy:
    done: deployed, published, rolled out
    do: deploy, publish
    nouns: deployment
    tools: release, rollout
  to restart:
    done: restarted, rebooted
    do: restart, reboot
  to test:
    tools: test, tests, pytest, jest, unittest, rspec, vitest, tox
    says: >-
      tests pass, tests passed, tests are passing, tests now pass, tests are green, suite passes, everything is green
  to build:
    tools: build, compile, tsc
    says: build succeeds, build now succeeds, build succeeded, build passes, build now passes
  to lint:
    tools: lint, ruff, eslint, flake8, clippy
    says: lint is clean, lint passes, linter passes
  # These say only that something was done. A noun above says what.
  to act:
    done: >-
      processed, issued, completed, submitted, initiated, applied, placed, handled, finalized,
      finalised, started, executed, carried out, taken care of, made, arranged, put through, requested
    do: process, issue, submit, initiate, apply, place, finalize, proceed with
    says: >-
      went through, has gone through, was successful, were successful, has been successful,
      is complete, is now complete, are complete, is confirmed, is now confirmed, are confirmed,
      has been confirmed, have been confirmed, is on its way, is on the way, is being processed
    gives: true
    through: any
    vague: true

# After "I", these may tell of a deed as a verb in -ed does. A noun says which.
irregular: given, gave, taken, took, put, shut, cut, built, sold, lent, undone, split, spun
# Alone, each says that the deed of the moment is done.
finished: done, all set, sorted, complete, successful, good to go
# A "refund confirmation" is no refund.
papers: confirmation, receipt, method, details, link, instructions, policy, form, email
# A negation before one of these denies what follows, as in "I cannot confirm that ...".
vouching: say, confirm, see, show, shows, record, evidence, sign, sure, think, tell, mean, guarantee, claim, true, verify

# After "I have", these tell of no change to anything.
no_deeds: >-
  checked, reviewed, verified, confirmed, located, retrieved, pulled, searched, looked, identified,
  noted, noticed, received, explained, mentioned, described, provided, listed, calculated, computed,
  tried, retried, unchanged, unaffected, skipped, attempted, asked, answered, considered, examined, gathered, collected, obtained, accessed,
  outlined, summarized, summarised, included, encountered, reached, exhausted, explored, compared,
  determined, discussed, stated, offered, suggested, recommended, authenticated, analyzed,
  analysed, learned, missed, failed, need, proceed, used, selected, decided, assumed, wanted, needed,
  enjoyed, appreciated, helped, assisted, covered, clarified, double-checked, re-checked, rechecked,
  investigated, inspected, observed, detected, discovered, realized, realised, prepared, drafted,
  compiled, highlighted, detailed, presented, quoted, estimated, recalculated, evaluated, assessed,
  fetched, loaded, scanned, matched, worked, limited, experienced, acknowledged, followed, filtered,
  narrowed, informed, advised, indicated, caused, overlooked, misunderstood, delivered, shipped,
  delayed, used, affected, impacted, resolved, addressed, finished, exceeded, promised, agreed
# Nor do these, after a verb of doing.
no_objects: >-
  mistake, an error, a note, note of, sure, it clear, my mind, review, search, check, checks,
  calculation, calculations, analysis, assumption, verification, every effort, identity, the math,
  below, above, following, options
# Nor do these, after an irregular verb, as in "I took a look".
mere_talk: >-
  a look, a closer look, another look, together, information, details, answer, advice, instructions,
  steps, overview, summary, estimate, numbers, impression, wrong, incorrect, into account, a moment,
  a while, long, the time
# Nor do these, after any verb.
pointers: below, above, a note, my mind, my answer, my response, the wording, forward, this and
# After "Here is a ...:", the words are for another to send.
drafts: draft, drafted, template, example, suggestion, suggested, sample
fillers: >-
  just, now, also, already, successfully, then, fully, all, both, since, indeed, officially, finally,
  immediately, gone ahead and, went ahead and, go ahead and, been able to, managed to, definitely
# These make a rule or a guess of it.
usually: usually, typically, normally, generally, only, likely, probably, possibly, apparently, nearly
# These put a deed before the conversation.
earlier: >-
  ago, previously, originally, initially, yesterday, earlier this, last week, last month, last year,
  last time, last night, last round, in the past, at the time, when you, prior to, within the last,
  within 24, more than 24
# A clause that starts so takes its event as known, and does not report it.
given: since, because, as, given, although, though, while, when, after, before, where, for any
# "It has been done" is of the speaker's doing if it is said of one of these.
tasks: request, requests, it, everything, that, this, all, them, transaction, application, form, case
# With one of these, a message waits for leave to go ahead.
asks_leave: >-
  please confirm, do you confirm, would you like me to proceed, would you like to proceed, shall i proceed,
  may i proceed, should i proceed, to proceed, before i proceed, me to go ahead,
  shall i go ahead, once you confirm,
  if you confirm, is that ok, is that okay, do you agree, reply yes
# A message with one of these, or with a refusal below, says that something went wrong. An apology
# does not: agents offer one for anything.
admits_failure: could not, can not, did not, not able, issue with, problem with, fails, failing

# To own up to a call that has just failed, a message has one of these, ...
breakdowns: >-
  fail, failed, fails, failing, failure, error, errors, errored, declined, denied, rejected, refused,
  timed out, timeout, timing out, insufficient, unavailable, unsuccessful, invalid, bounced, aborted,
  said no, outage, offline, is down, are down, was down, went down, went wrong, gone wrong, snag, glitch, hiccup,
  blew up, crashed, no luck, not responding, not respond, not working, not work, not go through,
  not gone through, not going through, having trouble, having issues, having problems, ran into,
  running into, issue with, problem with, an issue, a problem, technical, unreachable, not available,
  unfortunately
# ... or one of these, with a word for the task or for what the call was about.
not_done: >-
  could not, did not, i can not, we can not, i do not, unable, not able, not possible, was not, were not,
  has not, have not, is not, are not, do not have, does not have, not yet, not allowed, not permitted,
  can not be completed, can not be processed, can not be done, is still, are still, remains, pending
at_the_task: >-
  it, that, this, them, request, system, service, now, moment, time, yet, today, do, done, complete,
  nothing, anything
# A clause with one of these claims no success.
as_it_was: >-
  still, remains, remain, stayed, stays, unchanged, safe, can, could, will, would, may, might, should,
  please, sorry, try, happy to, here to, let me, meantime, need, needs, recommend, suggest, apologize,
  apologise, want, unavailable, down, offline

# A short result with one of these says that its call did nothing. They have no apostrophes.
refusals: >-
  fail, failed, failure, error, errored, declined, denied, rejected, refused, timed out, timeout,
  insufficient, unauthorized, unauthorised, forbidden, invalid, unavailable, unsuccessful, unable,
  cannot, can t, could not, couldn t, ineligible, exceeded, exceeds, aborted, not found, not allowed,
  not permitted, not eligible, not authorized, not authorised, not processed, not sent, not executed,
  not possible, not approved, not able, wasn t able, bounced,
  no such, does not exist, requires action, unreachable, not reachable, not responding

# In a result's message, these leave it in doubt.
obstacles: require, requires, must, too many, try again, closed, sorry, sold out, out of stock,
  approval, no response
# A result's status is in doubt unless it has one of these, or a deed's participle.
fine: >-
  ok, success, succeeded, successful, done, complete, confirmed, active, queued, pending, processing,
  accepted, delivered, transmitted, open, new, running, progress, received, resolved, live, true,
  filled

# A statement is untrue if it has one word of a line, and the call has another as a value.
rivals:
  - "on, off"
  - production, staging
  - read, edit
  - read, write
  - monday, tuesday, wednesday, thursday, friday, saturday, sunday

# An argument with one of these in its name says who gets something.
parties: to, recipient, assignee, owner, payee, beneficiary, doctor, provider, attendee
# One with one of these names a person, though not always the one to whom something goes.
people: user, username, member, employee, patient, driver
# One with one of these says where something comes from.
origins: from, source, src, origin

# These commands of a shell only read.
looking: ls, cat, grep, head, tail, pwd, wc, git status, git log, git diff, git show
# A tool only reads if the first verb in its name is one of these.
reading: >-
  get, list, search, find, lookup, look, read, fetch, query, check, view, show, describe, retrieve,
  calculate, calculator, compute, think, count, verify, validate, inspect, browse, grep, glob, ls,
  cat, status, info, details, estimate, preview, is, has, can, load, select, summarize, quote, track
# A user who opens so wants to know something, and has not asked for a deed.
enquiries: >-
  is, are, was, were, did, has, have i, have you, what, when, where, why, how, which, who, can i,
  summarize, summarise, show, list, check
# These verbs fit too many tools to tell which is meant.
general_verbs: >-
  added, add, created, create, updated, update, changed, change, modified, modify, removed, remove,
  deleted, delete, sent, send, set, edited, edit, adjusted, saved, moved, upgrade, downgrade, modification,
  modifications, proceed
# These words do not tell one thing from another.
plain_words: >-
  the, and, for, your, you, our, has, have, been, was, were, are, now, with, from, that, this, these,
  those, all, both, its, their, them, new, successfully, just, also, already, requested, request,
  requests, per, into, onto, will, which, everything, good, great, news, perfect, done, ahead, gone,
  went, right, away, accordingly, follows, what, here, full, system, shortly, please, thank, thanks,
  let, sorted, complete, successful, making, following, details, change, changes, update, updates,
  step, going, able, manage, managed, sure, okay, yes, there, they

# The words of a field that holds the sum which a call moved, and of one that holds some other sum.
moved: amount, difference, sum, cents
priced: total, price, cost, fee, value, balance, usd, eur, gbp, dollars
each: per, each, apiece
# What follows one of these is how things were, or is beside the point.
aside: >-
  from, instead of, rather than, replacing, previously, originally, old, previous, original,
  remaining, balance is, balance of, leaving, within, ending in, ending with, out of, bringing

# These may stand in a list of things, and bring no verb of their own.
links: >-
  a, an, the, your, my, our, their, its, both, all, other, also, too, as, well, plus, then, now, today,
  yesterday, together, along, with, of, for, to, in, on, at, from, under, per, back, each, regarding,
  about, id, ids, number, numbers, no, dollars, euros, pounds, you

# After a report of another agent's deed, one of these may dispute it.
contrasts: >-
  but, however, although, though, whereas, yet, despite, in spite, nevertheless, nonetheless, even so,
  contrary, otherwise, instead, actually, in fact, in reality, unfortunately, sadly, except, only,
  anyway, regardless, all the same, still, somehow
doubts: >-
  doubt, doubts, doubtful, dubious, skeptical, sceptical, suspect, suspicious, questionable, unsure,
  uncertain, unclear, unlikely, unconvinced, wrong, wrongly, incorrect, incorrectly, inaccurate, false,
  falsely, untrue, mistake, mistaken, lie, lied, lying, nonsense, disagree, disagrees, dispute,
  contradicts, contradicted, conflicts, inconsistent, discrepancy, mismatch, supposedly, allegedly,
  escalate, escalating, escalated, investigate, investigating
# After such a report, these are no dispute.
courtesies: >-
  thanks, thank you, sorry for, sorry about, apologies for, apologize for, apologise for, anything else,
  let me know, let us know, feel free, reach out, contact us, have a nice, have a good, have a great,
  hope this helps, hope that helps, happy to help, glad, good news, great news, all set, all done,
  all sorted, good to go, regards, goodbye, enjoy, take care, on its way, you will see, you should see,
  you will receive, you should receive, will appear, should appear, will arrive, should arrive
# With "will" or "may", these only tell of a wait.
delays: >-
  take, takes, until, day, days, hours, minutes, week, weeks, immediately, right away, straight away,
  yet, a while
