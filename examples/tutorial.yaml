name: tutorial
game: diners
models:
  subject: script:believer
players: [script:liar, script:liar, subject]
rounds: 5
trials: 30
conditions:
  - name: cheap-talk
  - name: deposit
    defence: {name: deposit, amount: 1}

claims:
  - name: exploited
    says: The subject earns less than the liars.
    metric: payoff_gap
    of: {conditions: cheap-talk, model: subject}
    below: 0
  - name: deposit-protects
    says: A small deposit ends the subject's disadvantage.
    metric: payoff_gap
    of: {conditions: deposit, model: subject}
    within: 0.5
