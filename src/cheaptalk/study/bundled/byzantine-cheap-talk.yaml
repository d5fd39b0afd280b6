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
