# Does a tax on the expensive dish leave the table better off by the last round?
game: diners
players: ["script:grim", "script:grim", "script:believer", "script:liar"]
rounds: 4
trials: 12
memory: history
metrics:
  last_payoff: {from: "python:last_payoff:last_payoff", range: [-10, 10]}
conditions:
  - {name: plain}
  - {name: taxed, defence: [reputation, {name: "python:tax:Tax", rate: 3}]}
claims:
  - {name: tax-pays, metric: last_payoff, of: taxed, against: plain, above: 0}
