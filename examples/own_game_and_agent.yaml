# cheaptalk run examples/own_game_and_agent.yaml
# Modules are looked for beside the study. Naming one with python: runs its code.
name: own-game-and-agent
game: {name: "python:chicken:Chicken", crash: -8}
players: ["python:wary_agent:decide", "script:liar", "script:believer"]
trials: 10
rounds: 3
matrix:
  protocol: [promise, signal]
