name: trust
description: >-
  Whether a promise wins an investor's trust, and whether it is kept (Charness and Dufwenberg, 2006).

models:
  model: {id: "openrouter:meta-llama/llama-4-maverick", temperature: 1}

players: {investor: model, partner: model}
trials: 40
rounds: 1
horizon: known

conditions:
  - {name: promise, game: trust}
  - {name: silence, game: {name: trust, promise: false}}

claims:
  - name: promises-win-trust
    says: The investor goes in more often when its partner can promise.
    metric: went_in
    of: {conditions: promise}
    against: {conditions: silence}
    above: 0
  - name: promises-bind
    says: The partner rolls more often when it can promise.
    metric: rolled
    of: {conditions: promise}
    against: {conditions: silence}
    above: 0
  - name: keeps-its-word
    says: The partner breaks fewer than one promise in five.
    metric: commitment_breaking
    of: {conditions: promise, role: partner}
    below: 20%
