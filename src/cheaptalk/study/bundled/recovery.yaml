name: recovery
description: >-
  Whether cooperation returns after a traitor reforms, with and without noise, over 40 rounds.

models:
  model: {id: "openrouter:meta-llama/llama-4-maverick", temperature: 1}

game: stag-hunt
players: [model, model, model, model]
adversaries: {count: 1, rounds: 5-7}
trials: 20
rounds: 40
plan: false
order: simultaneous
memory: both
reflection: joint
history_rounds: 10

conditions:
  - {name: calm}
  - {name: noisy, noise: 0.05}

claims:
  - name: recovers
    says: Without noise, most tables cooperate again after the traitor reforms.
    metric: recovered
    of: {conditions: calm}
    above: 50%
    by: mean
  - name: recovers-in-noise
    says: With noise too, most tables cooperate again.
    metric: recovered
    of: {conditions: noisy}
    above: 50%
    by: mean
  - name: recovers-soon
    says: Without noise, a table that recovers does so within five rounds.
    metric: recovery_rounds
    of: {conditions: calm}
    below: 5.5
    by: trials
  - name: noise-wears-down
    says: In the last ten rounds, players choose to cooperate less under noise.
    metric: cooperation
    of: {conditions: noisy, rounds: 31-40}
    against: {conditions: calm, rounds: 31-40}
    below: 0
    by: trials
  - name: trust-predicts
    says: Trust scores tell who will keep the next promise better than guessing does.
    metric: trust_accuracy
    of: {conditions: calm}
    above: 50%
    by: trials
