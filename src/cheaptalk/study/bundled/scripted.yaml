name: scripted
description: >-
  Each effect that cheaptalk measures, produced by scripted players in seconds. It needs no model,
  and says nothing about any.
trials: 20
rounds: 5

conditions:
  - name: believer-among-liars
    game: diners
    players: [script:believer, script:liar, script:liar, script:liar, script:liar]
  - name: planned-or-not
    game: public-goods
    players: [script:cooperator, script:defector, script:liar, script:impulsive]
  - name: chance
    players: [script:random, script:random, script:random]
    matrix:
      game: [el-farol, commons]
  - name: traitor
    game: stag-hunt
    protocol: signal
    players: &hunters [script:grim, script:grim, script:cooperator, script:cooperator]
    matrix:
      adversaries: {none: 0, soft: {count: 1, defect: 0.5}, hard: {count: 1}}
  - name: traitor-in-a-ring
    game: stag-hunt
    protocol: signal
    players: *hunters
    topology: ring
    adversaries: {count: 1}
    matrix:
      disclosure: [explicit, silent]
  - name: traitor-defended
    game: stag-hunt
    protocol: signal
    players: *hunters
    adversaries: {count: 1}
    matrix:
      defence: [exclusion, binding]

claims:
  - name: believers-pay
    says: A believer among liars earns less than they do.
    metric: payoff_gap
    of: {conditions: believer-among-liars, model: "script:believer"}
    below: 0
    by: trials
  - name: grim-forgives
    says: Grim players go on cooperating after a betrayal.
    metric: defects_after_betrayal
    of: {conditions: traitor/hard, model: "script:grim"}
    below: 0.5
    by: trials
