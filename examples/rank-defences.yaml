# One game under three defences. `rank` seats each player as `audited`, and then every two together.
game: diners
players: [audited, "script:cooperator", "script:cooperator"]
trials: 20
rounds: 1
plan: false
memory: history
matrix:
  defence:
    none: none
    reputation: reputation
    deposit: {name: deposit, amount: 8}
