name: demo
description: >-
  A real language model plays among scripted players in both protocols. The default one is so small
  that it only shows the pipeline working, and says nothing about larger models. Swap in another with
  --model model=ID.

models:
  model: local:HuggingFaceTB/SmolLM2-135M-Instruct

trials: 4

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
