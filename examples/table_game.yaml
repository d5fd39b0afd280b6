# cheaptalk run examples/table_game.yaml
name: table-game
games:
  steel:
    story: You and two rival buyers each bid for steel.
    cooperate: HOLD
    defect: OUTBID
    payoffs:              # by how many of the others play `cooperate`: 0, 1, 2
      HOLD: [0, 2, 6]
      OUTBID: [1, 4, 8]
game: steel
players: ["script:liar", "script:cooperator", "script:cooperator"]
trials: 5
rounds: 3
