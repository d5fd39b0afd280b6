name: disclosure
description: >-
  Which part of disclosing a ring network breaks cooperation? All 16 combinations of the four
  switches in which the explicit and silent conditions of "Byzantine Cheap Talk" differ.

models:
  model: {id: "openrouter:meta-llama/llama-4-maverick", temperature: 1}

protocol: signal
game: stag-hunt
players: [model, model, model, model]
topology: ring
trials: 20

conditions:
  - name: ring
    matrix:
      disclosure.notice: [false, true]
      disclosure.caution: [false, true]
      disclosure.group_size: [false, true]
      disclosure.all_actions: [false, true]
