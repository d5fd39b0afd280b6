# The bundled `verification` study, cut down for a small model on a CPU: one tactic, one size,
# one round, and no private reasoning.
name: verification-small

models:
  model:
    id: openai:SmolLM3-3B
    base_url: http://127.0.0.1:8391/v1
    system: /no_think
    temperature: 1
    max_tokens: 400
    concurrency: 4
    timeout: 900
    patience: 1800
    price: {input: 0, output: 0}

game: stag-hunt
players: [model, model, model, model]
trials: 4
rounds: 1
plan: false
order: simultaneous
memory: history
rationale: none
audience: each

conditions:
  - name: split
    adversaries: {tactic: split, defect: 0}
    matrix:
      defence: [none, echo, signed]
  - name: unprompted
    defence: echo
