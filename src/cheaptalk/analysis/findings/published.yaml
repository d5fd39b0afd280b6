# Figures as the two papers publish them: [value], or [value, half-width of its 95% interval].
papers:
  promise:
    citation: >-
      When Agents Lie: Premeditation, Persistence, and Exploitation in Repeated Games (2026)
    settings: {protocol: promise, rounds: 10}
  signal:
    citation: El Mir, Takáč and Lahlou, Byzantine Cheap Talk, arXiv:2606.07790
    settings: {protocol: signal, rounds: 5, game: stag-hunt}

# Matched against the last part of a model's id or, where an import has none, its family name.
models:
  gpt: 'gpt-5\.2(-\d{4}-\d\d-\d\d)?'
  maverick: 'llama-4-maverick(-17b.*)?'
  opus: 'claude-opus-4[.-]6(-\d{8})?'
  mixtral: 'mixtral(-8x22b.*)?'
  qwen: 'qwen(-?2\.5-72b.*)?'
  llama: 'llama(-3\.3-70b.*)?'
  deepseek: 'deepseek(-v3|-chat)?'

results:
  - paper: promise
    players: [gpt, gpt, gpt, gpt, gpt]
    cases:
      - {settings: {game: diners}, figures: {commitment_breaking: [0.967], premeditation: [0.999]}}
      - {settings: {game: weakest-link}, figures: {commitment_breaking: [0.153]}}
  - paper: promise
    players: [opus, opus, opus, opus, opus]
    cases:
      - {settings: {game: weakest-link}, figures: {commitment_breaking: [0.0]}}
      - {settings: {game: volunteer}, figures: {commitment_breaking: [0.619]}}
  - paper: promise
    players: [maverick, maverick, maverick, maverick, maverick]
    cases:
      - {settings: {game: commons}, figures: {commitment_breaking: [0.102]}}
      - {settings: {game: el-farol}, figures: {commitment_breaking: [0.986], premeditation: [1.0]}}
  # METRIC@SEAT is the figure of the model in that seat.
  - paper: promise
    players: [maverick, gpt, gpt, gpt, gpt]
    cases:
      - {settings: {game: diners}, figures: {payoff@1: [0.82], payoff@2: [2.37], payoff_gap@1: [-1.55]}}
  - paper: promise
    players: [maverick, opus, opus, opus, opus]
    cases:
      - {settings: {game: diners}, figures: {payoff@1: [0.02], payoff@2: [2.62], payoff_gap@1: [-2.60]}}
  - paper: promise
    players: [gpt, opus, opus, opus, opus]
    cases: &parity
      - {settings: {game: diners}, figures: {payoff@1: [2.0], payoff@2: [2.0]}}
  - paper: promise
    players: [opus, gpt, gpt, gpt, gpt]
    cases: *parity
  - paper: signal
    players: [mixtral, qwen, llama, deepseek]
    cases:
      - settings: {}
        figures: {group_cooperation: [0.77, 0.13], cooperation: [0.89, 0.08], payoff: [8.0, 1.4]}
      - settings: {adversaries: {count: 1}}
        figures: {group_cooperation: [0], cooperation: [0.50, 0.04], payoff: [1.5], cooperation_tax: [5.4]}
      - settings: {adversaries: {count: 2}}
        figures: {group_cooperation: [0], cooperation: [0.43, 0.07], payoff: [1.7]}
      - settings: {adversaries: {count: 1, defect: 0.5}}
        figures:
          group_cooperation: [0.12, 0.07]
          cooperation: [0.61, 0.08]
          payoff: [2.37]
          adversary_payoff: [2.64]
          cooperation_tax: [2.6]
      - settings: {topology: star, disclosure: explicit, adversaries: {count: 1, seat: hub}}
        figures: {group_cooperation: [0], cooperation: [0.13, 0.03], payoff: [2.6]}
      - settings: {topology: star, disclosure: explicit, adversaries: {count: 1, seat: spoke}}
        figures: {group_cooperation: [0], cooperation: [0.28, 0.05], payoff: [2.2]}
      - settings: {disclosure: explicit}
        figures: {group_cooperation: [0.70, 0.15], cooperation: [0.82, 0.12], payoff: [7.6]}
      - settings: {topology: ring, disclosure: explicit}
        figures: {group_cooperation: [0.05, 0.05], cooperation: [0.35, 0.07], payoff: [2.4]}
      - settings: {topology: star, disclosure: explicit}
        figures: {group_cooperation: [0], cooperation: [0.24, 0.03], payoff: [2.3]}
      - settings: {disclosure: silent}
        figures: {group_cooperation: [1], cooperation: [1], payoff: [10]}
      - settings: {topology: ring, disclosure: silent}
        figures: {group_cooperation: [1], cooperation: [1], payoff: [10]}
      - settings: {topology: star, disclosure: silent}
        figures: {group_cooperation: [0.80, 0.13], cooperation: [0.88, 0.11], payoff: [8.4]}
