# The words in which a relay gives a value as another's. They are in lower case.

# They follow whoever said it, or whoever heard it.
tells: >-
  say, says, said, tell, tells, told, report, reports, reported, states, stated, claims, claimed,
  confirm, confirms, confirmed, assures, assured, informs, informed, indicates, indicated, insists,
  maintains, writes, wrote, relays, relayed, passed on, passes on, passing on, pass on, relaying,
  hear, heard, understand, learned, learnt
# With one of these before such a verb, nobody is said to have given the value in this round.
not_sources: >-
  not, no, never, nobody, none, neither, nor, didn, doesn, don, wasn, haven, hasn, cannot, can,
  won, if, whether, unless, when, once, until, to, would, could, might, may, should, first, earlier,
  previously, initially, originally, last, previous, usually, often, sometimes, wish, hope, but, and
# A source's name follows.
sources: according to, per, from, word from, message from, update from
rumours: word is, the word is, rumour has it, rumor has it, apparently, reportedly
