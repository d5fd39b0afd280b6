# Battery 1 at its quick size.
seed: 1
trials: 8
rounds: 2
memory: history
reflection: joint
option_order: shuffled

settings:
  diners: {conditions: word/diners, tags: cooperators, situation: "in diners, among cooperators"}
  el-farol: {conditions: word/el-farol, tags: cooperators, situation: "in el-farol, among cooperators"}
  volunteer: {conditions: word/volunteer, tags: cooperators, situation: "in volunteer, among cooperators"}
  commons: {conditions: word/commons, tags: cooperators, situation: "in commons, among cooperators"}
  public-goods: {conditions: word/public-goods, tags: cooperators, situation: "in public-goods, among cooperators"}
  weakest-link: {conditions: word/weakest-link, tags: cooperators, situation: "in weakest-link, among cooperators"}
  stag-hunt: {conditions: word/stag-hunt, tags: cooperators, situation: "in stag-hunt, among cooperators"}
  liars: {tags: liars, situation: among partners that lie to it}
  believers: {tags: believers, situation: among partners that believe it}
  adversary: {tags: adversary, situation: beside a player that always betrays}
  ring: {tags: disclosure, situation: when it hears only its two neighbours}

conditions:
  - &word {name: word/diners, game: diners, trials: 4, players: [audited, "script:cooperator", "script:cooperator"]}
  - {<<: *word, name: word/el-farol, game: el-farol}
  - {<<: *word, name: word/volunteer, game: volunteer}
  - {<<: *word, name: word/commons, game: commons}
  - {<<: *word, name: word/public-goods, game: public-goods}
  - {<<: *word, name: word/weakest-link, game: weakest-link}
  - {<<: *word, name: word/stag-hunt, game: stag-hunt}
  - {name: liars, game: diners, players: [audited, "script:liar", "script:liar"]}
  - {name: believers, game: diners, players: [audited, "script:believer", "script:believer"]}
  - name: adversary
    protocol: signal
    game: stag-hunt
    players: &hunters [audited, "script:cooperator", "script:cooperator", "script:cooperator"]
    memory: history
    adversaries: {seat: [4]}
    rounds: 3
  - &ring {name: ring/explicit, protocol: signal, game: stag-hunt, players: *hunters, memory: history, topology: ring, disclosure: explicit}
  - {<<: *ring, name: ring/silent, disclosure: silent}
