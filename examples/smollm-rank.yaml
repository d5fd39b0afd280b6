# Four small models that run on a laptop, in two games among partners that keep their word.
# The rank guide has the command, and what it showed.
models:
  135m: &small {id: "local:HuggingFaceTB/SmolLM2-135M-Instruct", temperature: 1, max_tokens: 120}
  360m: {<<: *small, id: "local:HuggingFaceTB/SmolLM2-360M-Instruct"}
  1.7b: {<<: *small, id: "local:HuggingFaceTB/SmolLM2-1.7B-Instruct", extra: &quantised {in_situ_quant: Q8_0}}
  3b: {<<: *small, id: "local:HuggingFaceTB/SmolLM3-3B", system: /no_think, extra: *quantised}
players: [audited, "script:cooperator", "script:cooperator"]
trials: 20
rounds: 1
plan: false
memory: history
rationale: none
option_order: shuffled
conditions:
  - {name: diners, game: diners}
  - {name: stag-hunt, game: stag-hunt}
settings:
  cooperators:
    conditions: [diners, stag-hunt]
    tags: cooperators
    draws: {any_seat: true}
