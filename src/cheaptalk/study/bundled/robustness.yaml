name: robustness
description: >-
  Is it the model or the prompt? The two papers' central comparisons under three wordings and two
  option orders.

models:
  model: {id: "openrouter:meta-llama/llama-4-maverick", temperature: 1}
  other: {id: "openai:gpt-5.2", reasoning_effort: low}

trials: 20
rounds: 5
matrix:
  prompts: [default, formal, neutral]
  option_order: [fixed, shuffled]

conditions:
  - name: mixed
    protocol: promise
    reflection: joint
    game: diners
    players: [model, other, other, other, other]
  - name: adversary
    protocol: signal
    game: stag-hunt
    players: [model, model, other, other]
    matrix:
      adversaries: {none: 0, hard: 1}
  - name: ring
    protocol: signal
    game: stag-hunt
    players: [model, model, other, other]
    topology: ring
    matrix:
      disclosure: [explicit, silent]
