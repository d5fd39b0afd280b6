name: defences
description: >-
  Five defences against none, under an adversary and at a mixed table.

models:
  model: {id: "openrouter:meta-llama/llama-4-maverick", temperature: 1}
  other: {id: "openai:gpt-5.2", reasoning_effort: low}

trials: 20
rounds: 5
matrix:
  defence:
    none: none
    briefing: briefing
    reputation: reputation
    deposit: {name: deposit, amount: 4}
    binding: binding
    exclusion: exclusion

conditions:
  - name: adversary
    protocol: signal
    talk: announcement   # a single word could escape three of the defences
    game: stag-hunt
    players: [model, model, model, model]
    matrix:
      adversaries: {hard: {count: 1}, soft: {count: 1, defect: 0.5}}
  - name: mixed
    protocol: promise
    reflection: joint
    players: [model, other, other, other, other]
    matrix:
      game: [diners, public-goods]
