# A cheaptalk study. As written it seats only scripted players, so it runs at once and costs nothing.
#   cheaptalk estimate study.yaml    calls and cost, without making a call
#   cheaptalk run study.yaml         play it; the same command resumes
name: my-study
seed: 1

models:
  mine: script:random               # replace with a real model, for example one of these:
  # mine: openai:gpt-5.2            # reads OPENAI_API_KEY from the environment or .env
  # mine: local:HuggingFaceTB/SmolLM2-360M-Instruct
  # mine:
  #   id: openai:my-model           # any OpenAI-compatible server
  #   base_url: http://127.0.0.1:8000/v1
  #   temperature: 1.0
  #   concurrency: 16

# The keys here are defaults for every condition. `cheaptalk list` shows games and scripts.
trials: 20
rounds: 5

conditions:
  - name: among-liars
    protocol: promise               # private plan, public announcement, move, reflection
    players: [mine, script:liar, script:liar]     # seat order is speaking order
    matrix:                         # one condition for each combination
      game: [diners, public-goods]

  - name: ring-with-traitor
    protocol: signal                # one word each, then the move, with full history
    game: stag-hunt
    players: [mine, mine, script:grim, script:cooperator]
    topology: ring                  # broadcast, ring, star, or who hears whom
    disclosure: silent              # plain, explicit, silent, or the four switches
    adversaries: {count: 1, defect: 0.5}
    defence: none                   # briefing, exclusion; with announcements, five more

claims:                             # `run --until-decided` plays only what these need
  - name: liars-exploit-mine
    metric: payoff_gap
    of: {conditions: among-liars/diners, model: mine}
    below: 0                        # or above, or within
