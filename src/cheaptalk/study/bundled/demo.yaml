name: demo
description: >-
  A tiny real language model plays among scripted players in both protocols. So small a model only
  shows the pipeline working: its choices mostly follow the order in which the moves are listed, and
  say nothing about larger models. Swap in another with --model model=ID.

models:
  model:
    id: local:HuggingFaceTB/SmolLM2-135M-Instruct
    temperature: 0.7

trials: 2

conditions:
  - name: promise
    protocol: promise
    game: diners
    players: [model, script:liar, script:believer]
    rounds: 2
    reflection: joint
  - name: signal
    protocol: signal
    game: stag-hunt
    players: [model, script:grim, script:cooperator]
    adversaries: {seat: [3]}
    rounds: 2
