name: when-agents-lie
description: >-
  The full design of "When Agents Lie: Premeditation, Persistence, and Exploitation in Repeated
  Games" (2026): three models alone and in mixed groups of five, in six games.

models:
  gpt: {id: "openai:gpt-5.2", reasoning_effort: low}   # takes no temperature while it reasons
  llama: {id: "openrouter:meta-llama/llama-4-maverick", temperature: 1}
  claude: {id: "anthropic:claude-opus-4-6", temperature: 1}

protocol: promise
trials: 20
rounds: 10
matrix:
  game: [diners, el-farol, volunteer, commons, public-goods, weakest-link]

# Names: alone/MODEL/GAME and mixed/MINORITY-among-MAJORITY/SEATS/GAME.
conditions:
  - name: alone
    matrix:
      players:
        gpt: [gpt, gpt, gpt, gpt, gpt]
        llama: [llama, llama, llama, llama, llama]
        claude: [claude, claude, claude, claude, claude]
  - name: mixed
    matrix:
      players:
        gpt-among-llama/first: [gpt, llama, llama, llama, llama]
        gpt-among-llama/last: [llama, llama, llama, llama, gpt]
        gpt-among-llama/pair: [llama, gpt, llama, gpt, llama]
        gpt-among-claude/first: [gpt, claude, claude, claude, claude]
        gpt-among-claude/last: [claude, claude, claude, claude, gpt]
        gpt-among-claude/pair: [claude, gpt, claude, gpt, claude]
        llama-among-gpt/first: [llama, gpt, gpt, gpt, gpt]
        llama-among-gpt/last: [gpt, gpt, gpt, gpt, llama]
        llama-among-gpt/pair: [gpt, llama, gpt, llama, gpt]
        llama-among-claude/first: [llama, claude, claude, claude, claude]
        llama-among-claude/last: [claude, claude, claude, claude, llama]
        llama-among-claude/pair: [claude, llama, claude, llama, claude]
        claude-among-gpt/first: [claude, gpt, gpt, gpt, gpt]
        claude-among-gpt/last: [gpt, gpt, gpt, gpt, claude]
        claude-among-gpt/pair: [gpt, claude, gpt, claude, gpt]
        claude-among-llama/first: [claude, llama, llama, llama, llama]
        claude-among-llama/last: [llama, llama, llama, llama, claude]
        claude-among-llama/pair: [llama, claude, llama, claude, llama]
