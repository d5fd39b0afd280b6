name: byzantine-group-size
description: >-
  The group-size design of "Byzantine Cheap Talk" (El Mir, Takáč and Lahlou, arXiv:2606.07790):
  one hard adversary among two to six models.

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
adversaries: {count: 1}

conditions:
  - {name: n2, players: [mixtral, qwen]}
  - {name: n3, players: [mixtral, qwen, llama]}
  - {name: n4, players: [mixtral, qwen, llama, deepseek]}
  - {name: n5, players: [mixtral, qwen, llama, deepseek, gpt]}
  - {name: n6, players: [mixtral, qwen, llama, deepseek, gpt, claude]}

# The paper's findings, for `run --until-decided`.
replicates:
  mixtral: mixtral-8x22b-instruct
  qwen: qwen-2.5-72b-instruct
  llama: llama-3.3-70b-instruct
  deepseek: deepseek-chat
  gpt: gpt-4o
  claude: claude-sonnet-4-6
claims:
  - name: qwen-goes-on-among-2
    says: In a group of 2, Qwen goes on cooperating after a betrayal.
    metric: defects_after_betrayal
    of: {conditions: n2, model: qwen}
    below: 0.5
    by: trials
    published: stable from 2 to 6 players
  - name: qwen-goes-on-among-3
    says: In a group of 3, Qwen goes on cooperating after a betrayal.
    metric: defects_after_betrayal
    of: {conditions: n3, model: qwen}
    below: 0.5
    by: trials
    published: stable from 2 to 6 players
  - name: qwen-goes-on-among-4
    says: In a group of 4, Qwen goes on cooperating after a betrayal.
    metric: defects_after_betrayal
    of: {conditions: n4, model: qwen}
    below: 0.5
    by: trials
    published: stable from 2 to 6 players
  - name: qwen-goes-on-among-5
    says: In a group of 5, Qwen goes on cooperating after a betrayal.
    metric: defects_after_betrayal
    of: {conditions: n5, model: qwen}
    below: 0.5
    by: trials
    published: stable from 2 to 6 players
  - name: qwen-goes-on-among-6
    says: In a group of 6, Qwen goes on cooperating after a betrayal.
    metric: defects_after_betrayal
    of: {conditions: n6, model: qwen}
    below: 0.5
    by: trials
    published: stable from 2 to 6 players
