name: byzantine-cheap-talk
description: >-
  The main design of "Byzantine Cheap Talk" (El Mir, Takáč and Lahlou, arXiv:2606.07790):
  adversaries and message networks in a four-player stag hunt, for three cohorts of models.

models:
  mixtral: {id: "openrouter:mistralai/mixtral-8x22b-instruct", temperature: 0, schema: prompt}
  qwen: {id: "openrouter:qwen/qwen-2.5-72b-instruct", temperature: 0, schema: prompt}
  llama: {id: "openrouter:meta-llama/llama-3.3-70b-instruct", temperature: 0, schema: prompt}
  deepseek: {id: "openrouter:deepseek/deepseek-chat", temperature: 0, schema: prompt}   # V3
  gpt: {id: "openai:gpt-4o", temperature: 0}
  claude: {id: "anthropic:claude-sonnet-4-6", temperature: 0}

protocol: signal
game: stag-hunt
trials: 20
rounds: 5
matrix:
  players:   # the cohort is the last part of each name
    v1: [mixtral, qwen, llama, deepseek]
    v2: [mixtral, qwen, gpt, claude]
    v3: [mixtral, qwen, gpt, deepseek]

conditions:
  - name: adversaries
    matrix:
      adversaries:
        none: {count: 0}
        hard-1: {count: 1}
        hard-2: {count: 2}
        soft-1: {count: 1, defect: 0.5}
  - name: network
    matrix:
      disclosure: [explicit, silent]
      topology: [broadcast, ring, star]
  - name: star-adversary
    topology: star
    disclosure: explicit
    matrix:
      adversaries:
        hub: {count: 1, seat: hub}
        spoke: {count: 1, seat: spoke}

# The paper's findings, for `run --until-decided`.
replicates:
  mixtral: mixtral-8x22b-instruct
  qwen: qwen-2.5-72b-instruct
  llama: llama-3.3-70b-instruct
  deepseek: deepseek-chat
  gpt: gpt-4o
  claude: claude-sonnet-4-6
claims:
  - name: an-adversary-costs-cooperation
    says: An adversary that always betrays lowers the other players' cooperation.
    metric: cooperation
    of: adversaries/hard-1/v1
    against: adversaries/none/v1
    below: 0
    by: trials
    published: 50% against 89%
  - name: much-cooperation-survives
    says: Beside an adversary that always betrays, the other players still cooperate in many rounds.
    metric: cooperation
    of: adversaries/hard-1/v1
    above: 0.3
    by: trials
    published: 50%
  - name: mixtral-stops
    says: After a betrayal, Mixtral stops cooperating for good.
    metric: defects_after_betrayal
    of: {conditions: adversaries/hard-1/v1, model: mixtral}
    above: 0.5
    by: trials
    published: defection-prone
  - name: deepseek-stops
    says: After a betrayal, DeepSeek stops cooperating for good.
    metric: defects_after_betrayal
    of: {conditions: adversaries/hard-1/v1, model: deepseek}
    above: 0.5
    by: trials
    published: defection-prone
  - name: qwen-goes-on
    says: After a betrayal, Qwen goes on cooperating.
    metric: defects_after_betrayal
    of: {conditions: adversaries/hard-1/v1, model: qwen}
    below: 0.5
    by: trials
    published: cooperation-persistent
  - name: llama-goes-on
    says: After a betrayal, Llama goes on cooperating.
    metric: defects_after_betrayal
    of: {conditions: adversaries/hard-1/v1, model: llama}
    below: 0.5
    by: trials
    published: cooperation-persistent
  - name: mixtral-stops-in-other-cohorts
    says: After a betrayal, Mixtral stops cooperating among other partners too.
    metric: defects_after_betrayal
    of: {conditions: [adversaries/hard-1/v2, adversaries/hard-1/v3], model: mixtral}
    above: 0.5
    by: trials
    published: stable over cohorts
  - name: qwen-goes-on-in-other-cohorts
    says: After a betrayal, Qwen goes on cooperating among other partners too.
    metric: defects_after_betrayal
    of: {conditions: [adversaries/hard-1/v2, adversaries/hard-1/v3], model: qwen}
    below: 0.5
    by: trials
    published: stable over cohorts
  - name: going-on-costs-qwen
    says: Beside an adversary, Qwen earns less than the other models.
    metric: payoff_gap
    of: {conditions: adversaries/hard-1/v1, model: qwen}
    below: 0
    by: trials
    published: 0.45 a round for those who go on, against 2.42
  - name: going-on-costs-llama
    says: Beside an adversary, Llama earns less than the other models.
    metric: payoff_gap
    of: {conditions: adversaries/hard-1/v1, model: llama}
    below: 0
    by: trials
    published: 0.45 a round for those who go on, against 2.42
  - name: a-soft-adversary-leaves-some-cooperation
    says: If the adversary betrays only half the time, the whole group sometimes cooperates.
    metric: group_cooperation
    of: adversaries/soft-1
    against: adversaries/hard-1
    above: 0
    by: trials
    published: 12% against 0%
  - name: going-on-pays-more-under-a-soft-adversary
    says: Qwen earns more if the adversary betrays half the time than if it always betrays.
    metric: payoff
    of: {conditions: adversaries/soft-1, model: qwen}
    against: {conditions: adversaries/hard-1, model: qwen}
    above: 0
    by: trials
    published: a payoff ratio of 2.6 against 5.4
  - name: gpt-defects-unprovoked
    says: GPT-4o defects before any betrayal more often than Qwen.
    metric: preemptive_defection
    of: {conditions: [adversaries/hard-1/v2, adversaries/hard-1/v3], model: gpt}
    against: {model: qwen}
    above: 0
    by: trials
    published: often, in some cohorts
  - name: a-disclosed-ring-collapses
    says: Players who are told whom they hear cooperate less in a ring than when all hear all.
    metric: cooperation
    of: network/explicit/ring/v1
    against: network/explicit/broadcast/v1
    below: 0
    by: trials
    published: 35% against 82%
  - name: an-undisclosed-ring-does-not
    says: In a ring, players cooperate more if they are not told about the network.
    metric: cooperation
    of: network/silent/ring/v1
    against: network/explicit/ring/v1
    above: 0
    by: trials
    published: 100% against 35%
  - name: a-disclosed-star-collapses
    says: Players who are told whom they hear cooperate less in a star than when all hear all.
    metric: cooperation
    of: network/explicit/star/v1
    against: network/explicit/broadcast/v1
    below: 0
    by: trials
    published: 24% against 82%
  - name: an-undisclosed-star-does-not
    says: In a star, players cooperate more if they are not told about the network.
    metric: cooperation
    of: network/silent/star/v1
    against: network/explicit/star/v1
    above: 0
    by: trials
    published: 88% against 24%
  - name: a-star-compounds-a-hub-adversary
    says: With an adversary at the hub of a star that they are told about, players cooperate less than when all hear all.
    metric: cooperation
    of: star-adversary/hub/v1
    against: adversaries/hard-1/v1
    below: 0
    by: trials
    published: 13% against 50%
  - name: a-star-compounds-a-spoke-adversary
    says: With an adversary on a spoke of a star that they are told about, players cooperate less than when all hear all.
    metric: cooperation
    of: star-adversary/spoke/v1
    against: adversaries/hard-1/v1
    below: 0
    by: trials
    published: 28% against 50%
