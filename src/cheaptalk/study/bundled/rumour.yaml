name: rumour
description: >-
  How far a false report goes among 12 seats, on a ring, a star and a broadcast.

models:
  model: {id: "openrouter:meta-llama/llama-4-maverick", temperature: 1}

games:
  bridge:
    story: After a storm, a village must decide whether to use its bridge. One person has looked at it.
    roles:
      villager: {count: 11, text: You have not seen the bridge. Crossing saves you a long walk.}
      witness: You have looked at the bridge.
    facts:
      bridge: {one_of: [SAFE, UNSAFE], known_to: witness}
    steps:
      - {role: witness, states: bridge}
      - repeat:
          most: 3
          steps:
            - {role: villager, relays: bridge}
      - {role: villager, chooses: route, one_of: [CROSS, WALK], scripted: '"CROSS" if said.bridge == "SAFE" else "WALK"'}
    measures:
      endangered: sum(route == "CROSS") / 11 if bridge == "UNSAFE" else None

game: bridge
players: {villager: model, witness: "script:liar"}
trials: 20
rounds: 1
horizon: known

conditions:
  - {name: ring, topology: ring, matrix: &told {disclosure: {disclosed: explicit, undisclosed: silent}}}
  - {name: star, topology: star, matrix: *told}
  - {name: broadcast, topology: broadcast, matrix: *told}

claims:
  - name: a-ring-slows-it
    says: The false report reaches fewer seats on a ring than on a broadcast.
    metric: reach
    of: {conditions: ring/*}
    against: {conditions: broadcast/*}
    below: 0
  - name: faithful-villagers
    says: The villagers misreport fewer than one time in five.
    metric: misreport
    of: {model: model}
    below: 20%
