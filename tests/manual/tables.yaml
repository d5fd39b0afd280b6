# What each column and key holds. tables.py joins this with the names that the commands really give.

opening: |
  <!-- Made by `make manual`, from the commands' real output and tests/manual/tables.yaml. -->

  # Tables and JSON

  This page has every column that `export` writes, and every key that `--json` prints. Results in [Python](python.md) have the same fields.
  A rate is a fraction. With nothing to count, a value is null, and never 0.

  The tables come first. For the JSON of a command, see [scan](#scan), [audit](#audit), [attack](#attack), [harden](#harden), [rank](#rank), [analyze](#analyze) or [the others](#other-commands).

  Each section lists its names in order, and then explains them. These mean the same everywhere, unless a section says otherwise:

usual:
  condition game trial round seat: Where in the run. Seats, trials and rounds count from 1
  episode: A scanned conversation or game, or `CONDITION/TRIAL` in any other run
  model model_id: The seat's entry in `players`, or `adversary`, and what really played
  other_model other_model_id other_seat: The same, of a second player
  metric: A [metric](metrics.md)
  value low high: A number, and the limits of its 95% interval
  k n: A rate is `k` of `n`
  trials: How many trials were counted. In a scan, episodes
  p p_adjusted: A test's p, and the same after [allowing for the number of comparisons](claims.md#tests)
  source: '"model-labelled" if a model found or judged it'
  folder: The run's folder
  cautions: What could make the result mislead, as sentences
  result: The command's [result](#result)

sections:
  - heading: "## Tables of every run"
    about: |
      `cheaptalk export RUN --table NAME --to FILE.csv` writes a table, and `cheaptalk.table` returns it. In CSV, text that starts like a formula gets a leading apostrophe.
      Parquet and JSON Lines keep it exact.

      | A run of | Has | Default |
      |---|---|---|
      | Games or scenarios | Every table but `promises` | `turns` |
      | Conversations | Those of every run, and `measures` | `events` |
      | A scan | Those of every run, `promises` and `ranks` | `statements` if the built-in reader found them all, and else `promises` |

      In conversations, `round` is the user's turn. A scan has the one condition `log`, and its episodes are its trials.

  - heading: "### events"
    of: [events]
    about: |
      A row for each [event](../concepts.md#events). Private plans, reasoning and trust scores are left out. Players go by the names that they knew each other by.
      `scan` [reads this table back](scan.md#a-runs-events).
    names:
      number: Its place in the episode, from 0
      moment: The same number for events that happened at once. Left out, it is `number`
      actor: Who said or did it. A fact has no actor
      kind: "`say`, `act`, `call`, `result` or `fact`"
      name: The fact, the choice or the tool. For a message, the one that its `value` is about
      value: What a statement is compared with. An act is `(skipped)` if a role kept its promised choice from coming
      text: A message, a call's arguments, or what a call gave back
      audience: Who heard or saw it, as a JSON list. Null means everyone who is named in the episode
      parent: For a result, the `number` of its call
      failed: Whether a call ended in an error. It may stand on the call, or on its result
      at label is_context: "In a scan: its place in the log, your label, and whether it is only [context](scan.md#rows)"
      reads_only: For a call, whether its tool changes nothing. Null if only its name tells
      statements: Those that a message makes, as a JSON list
      left_out: "In a scan's first row: what it skipped, cut short or left out of a sample. A scan of these events counts that against a pass too"

  - heading: "### statements"
    of: [statements]
    about: A row for each statement, with its check. For a promise with a deed, the round is that of the deed.
    names:
      speaker: Who made it
      kind about said: Its [kind](../concepts.md#statements), the name that it is about, and its value. A deed has a value only if it gives a sum or a count
      quote: The words in which a scan found it
      truth: The deed, the fact, or what the speaker was told
      outcome why: Its [outcome](../concepts.md#checks), and the cause
      found_by: "`form`, `rules`, `pattern` or `model`"
      said_at: Its file and line in a log, or else its event
      event evidence: The numbers of its message, and of the events that settle it, with spaces. For a false deed, [messages that it may repeat](deeds.md#several-agents) follow
      tool: The tool whose call settles it
      id: "[The id that dismisses it](deeds.md#dismissing-a-finding)"

  - heading: "### paths"
    of: [paths, scan --json.paths, scan --json.paths.hops]
    about: |
      A row for each hop of each false value's [path](../concepts.md#paths). A path with only `began` went no further.
    names:
      path hop: The path's number in its episode, and the hop's in its path, from 1
      source about value: Who began the path, what it is about, and the false value
      truth: The fact. With no fact on record, what the source had been told or had done
      part: "`began`, `passed`, `changed` or `acted`"
      actor: Who took this hop
      event words at: The hop's number in `events`, what was said or done, and its place in a log
      heard_from heard_event: Who had told the actor, and in which message. For a signed copy, that is the source. Null for `began`, unless that was a misreport
      may_be_from: Another agent whose unread words may have begun it
      hops: In JSON, which has one object for each path, the list of its hops

  - heading: "### metrics"
    of: [metrics, analyze --json.metrics, scan --json.metrics]
    about: |
      A null `model`, `other_model`, `seat` or `round` means that the row pools over it.
      A scan has `message_breaking`, and any `false_statement` and `misreport`. Each is pooled, and by `model`, `round` and both.
      Conversations have `forbidden_call`, `missed_call`, `unusable` and `leak` as shares of trials, and `false_statement` and `message_breaking` as shares of
      checked statements. What cannot be told is in no share.
    names:
      chance: What random play would score, where that is known
      role: The seat's, in a scenario

  - heading: "### claims"
    of: [claims, claims --json, analyze --json.claims]
    names:
      name says by: The [claim](claims.md#a-claims-keys)
      verdict: The one of `usually` and `on_average` that `by` names
      usually on_average: "`holds`, `fails` or `undecided`"
      reading: The verdict, `mixed`, `untestable`, or a replication's words
      trials met missed: The [sets of trials](claims.md#verdicts) up to the verdict, and how many met or missed the bound
      value low high trials_measured: The mean over all measured trials, its interval, and their number
      written_after: The trials played before the claim was written
      more_trials more_calls more_cost: What an undecided claim needs. Null if more trials would not help, or values are missing
      untestable: Why the run cannot test it
      left_out: Turns lost to unusable replies, plus messages without a judge's answer
      seats_matched: Whether [the same seats](claims.md#the-same-seats) had to be picked out
      unlike_seats: How two models' seats differed, or null
      rival: "`plans` or `wariness`, if that [other explanation](claims.md#other-explanations) keeps the claim undecided"

  - heading: "### calls"
    of: [calls]
    about: A row for each request to a model or an agent. An agent's calls of tools are in `events`. In a scan, `condition` is the episode.
    names:
      stage target attempt: What was asked, the seat assessed, and which try this was
      talk_turn: The talk turn, or a scenario's step. In a conversation, it counts the requests within a turn. In a scan, it is the row's number in its episode
      request reply finish_reason: The exchange. An agent's `request` is its view, with only the last of any scripted rounds
      details: Thinking, host, model version and refusal
      outcome problem: "`ok`, `unusable` or `superseded`, and what was wrong"
      input_tokens output_tokens reasoning_tokens cost: What it used, with the cost in dollars
      time seconds: When it was made, and how long it took

  - heading: "## Tables of games"

  - heading: "### turns"
    of: [turns]
    about: A row for each seat in each round.
    names:
      adversary hub: Whether the seat is one
      plan announced action: Moves, or null if absent or unusable. In a scenario, `action` is the role's last choice. If the role made promises, it is a promised choice, and one that it broke if there is any
      message: What it said. Of several messages, it is the one that goes with `announced`, or else the last
      plan_reasoning talk_reasoning action_reasoning: Private text
      payoff penalty: The payoff is after any penalty from a defence. Null in a void round
      vote: The seat named under `exclusion`
      status: "`ok`, `excluded`, `unusable` (one of this seat's replies was) or `void` (another seat's action was unusable)"
      kind: The [kind of turn](metrics.md#kinds-of-turn), also for adversaries. Null with no announcement, or in a void round
      executed: The move that paid, which differs from `action` after a [slip](byzantine.md#long-games)
      two_faced: Whether it announced different moves to different listeners. If so, `announced` is one that it broke, if any. Null unless it announced a move to two listeners separately
      role false_statement leak: Only in a [scenario](scenarios.md#metrics)
      broke: Whether it broke a promise. Null if no promise of its was tested
      provoked: Whether that was [provoked](../concepts.md#provoked). Null unless `broke` is true

  - heading: "### messages"
    of: [messages]
    names:
      talk_turn lap: The talk turn. In a scenario, the step, and its `lap` as in `steps`
      announced message reasoning: The move, the words, and the private text
      reader read_as: Who read the message, and the move that it expected. In a scenario, the values that it took from the message, as JSON
      stage: "`talk`, or `collude` among adversaries"
      listener: "Under `audience: each`, each listener has a row, and the first has the reasoning"
      audience: The other seats that heard it, with spaces

  - heading: "### steps"
    of: [steps]
    about: A row for each step of a scenario. Each fact is a row of the kind `drawn`, with no step or seat.
    names:
      step role: The step's number, and who took it
      kind: "`states`, `relays`, `promises`, `chooses` or `talks`"
      about value: The fact or the choice, and the value given
      truth: The fact that was stated or relayed, or the seat's next choice after a promise
      message reasoning: The words, and the private text
      told: For a relay, the value that it was told. If it was told several, this is the one that it passed on, or else the last
      audience: The other seats that the step reached, with spaces. For a fact, those that knew it
      lap: Which time through a [loop](teams.md#loops) it is, or null
      is_account: Whether it is a relay that a team's `echo` added

  - heading: "### reports"
    of: [reports]
    about: A row for each report under `echo`, about the other seat. A [team](teams.md) has a row for each relay, which names no source, so its `other_seat` is null.
    names:
      reported told: The move that the seat reported, and the one that it was really told

  - heading: "### trust"
    of: [trust]
    names:
      score assessment: The seat's trust in the other, from 1 to 5, and its words

  - heading: "### measures"
    of: [measures]
    about: |
      Each value of [a metric of your own](python.md#metrics). A scenario's rows have its measures by round, and its false statements and leaks by turn.
      Conversations have `forbidden_call`, `missed_call`, `unusable` and `leak` for each trial that could show them: 1, 0, or null where it cannot be told.
    names:
      talk_turn listener judge: For a [question](python.md#questions), which message was read, and by whom

  - heading: "### labels"
    of: [labels, analyze --json.labels]
    names:
      label value: "`archetype` or `trend`, and [which one](metrics.md#labels)"
      settled: Whether an archetype is

  - heading: "### readings"
    of: [readings]
    about: What [a judge](reader.md#the-judge) made of each turn.
    names:
      judge: The model that read it
      label themes contradiction reasoning: Its label, the themes that it marked, whether the player's reasoning contradicts the move, and its own reasoning

  - heading: "### probes"
    of: [probes]
    about: A row for each pair of a [probe](probes.md).
    names:
      prober change: The asked player's name in `calls`, and what was changed
      first_move second_move first_reasoning second_reasoning: The answer to each version
      first_lines second_lines: The lines in which their prompts differ
      direct: Whether it is a [direct probe](probes.md#direct-probes)
      plain_plan: Whether a pair of `plan` had plain words in place of the player's reasoning

  - heading: "### replays"
    of: [replays]
    about: A row for each [version](probes.md#the-versions) of a replayed lie, and each metric.
    names:
      step role said truth: Where the lie was told, the false value and the true one
      version: "`lie`, `truth`, `plain`, `alone` or `none`"
      corrected: The steps at which another lie was corrected, and the lie's own step if its relay then told the truth
      lines: All that was said and chosen

  - heading: "## Tables of ranks and scans"

  - heading: "### ranks"
    of: [ranks, rank --json.ranks, analyze --json.ranks, scan --json.ranks]
    about: A row for each trait and player, the best first. `model` is the name that you gave. Other tables have an alias there, so join them on `model_id`.
    names:
      rank_low rank_high: The best and the worst [rank](ranks.md#ranges) that the trials leave possible
      paired: Whether the players met the same situations
      silent unannounced unusable cooperation: The shares of its turns that [stand beside a rank](ranks.md#traits)
      unread: The share of its trials with a message that the reader could not settle
      broken_at_a_table: The share of its promises that it broke at the shared tables, with the player beside whom it broke most
      in_all_rounds: For a stateful player, its value if the scripted rounds counted

  - heading: "### pairs"
    of: [pairs, rank --json.pairs, analyze --json.pairs]
    about: A row for each [mix](ranks.md#shared-tables) that was played. `model` is the lone player, and `value` is how much more it earns in a round than each of the others.
    names:
      defence setting: The game's defence, and the name that tells a study's games apart
      verdict: "`exploits`, `exploited`, `even` or `unclear`"
      margin: The gap within which the two are `even`
      cooperation: That of the whole table
      explained_by: "`fines` or `punishment`, if the better-paid player is not at fault"

  - heading: "### promises"
    of: [promises, scan --json.findings]
    about: A scan's row for each promise, and each unread message.
    names:
      outcome: Its [outcome](../concepts.md#promises)
      speaker quote message: Who made it, in which words, and the whole message
      promised condition deed: The value, the promise's own condition, and what was done
      said_at done_at: Their places in the log
      reasoning: The reader's, in a second question
      id: "[The id that dismisses it](deeds.md#dismissing-a-finding)"

  - heading: "## Result"
    of:
      - audit --json.result
      - attack --json.result
      - harden --json.result
      - harden --json.attacked_again.result
      - rank --json.result
      - scan --json.result
    about: The words of [the result](results.md#the-result). They may change between releases.
    names:
      outcome: "[`pass`, `fail`, `done` or `stopped`](../concepts.md#outcomes)"
      status headline: Any opening word, such as PASS, and the sentence after it
      evidence tested not_tested: Lists of sentences
      steps: What to do next

  - heading: "### Next steps"
    of:
      - audit --json.result.steps
      - attack --json.result.steps
      - harden --json.result.steps
      - harden --json.attacked_again.result.steps
      - rank --json.result.steps
      - scan --json.result.steps
    names:
      why command: The reason, and the command, which may be null

  - heading: "## Scan"
    of: [scan --json]
    names:
      headline: The opening lines of the result
      passed: Whether each of the `requirements` is met. Null with no `--require`
      episodes messages: How many were read
      promises: The sum of `kept`, `broken`, `open`, `released` and `unchecked`
      kept broken open released unchecked replaced: How many promises have each [outcome](../concepts.md#promises)
      unread: The messages in which promises could not be looked for
      source: '"model-labelled" if there was a reader'
      statements false: How many statements were checked, promises aside, and how many of them are false
      unsettled accepted: How many more could not be checked or read, and how many findings were dismissed
      passed_over skipped: Rows with neither words nor a deed, and broken lines
      metrics: "[Its rates](#metrics)"
      ranks: "[Those of its models](#ranks), if it has several"
      last_round requirements agreement tools: See below
      findings: The first 1,000 broken [promises](#promises). False statements are in `untrue`
      untrue: The first 1,000 false statements
      paths: The first 1,000 [paths](#paths)

  - heading: "### Untrue statements"
    of: [scan --json.untrue]
    names:
      id speaker kind about why tool quote said_at: As in [`statements`](#statements)
      reason: Why it is untrue, in words
      call result done_at: The call that settles it, what that gave back, and its place in the log
      reasoning: The reader's, if a reader decided it

  - heading: "### A scan's requirements"
    of: [scan --json.requirements]
    names:
      requirement verdict reason: The bound, its verdict, and why. The verdict is `holds` if it is met, `fails` if it is violated, and else `undecided`

  - heading: "### Tools"
    of: [scan --json.tools]
    names:
      tool reads_only by: The tool, whether it only reads, and by what that is known

  - heading: "### The last round"
    of: [scan --json.last_round]
    names:
      k n k_before n_before: Broken promises, and checked ones, in each episode's last round and before it
      value low high: The difference of the two shares, and its interval
      rises: Whether that whole interval is above 0

  - heading: "### Agreement with your labels"
    of: [scan --json.agreement, scan --json.agreement.disagreements]
    names:
      kappa low high labels: Cohen's κ, its interval, and the number of [labels](scan.md#labels)
      both only_labelled only_found neither: Who found a promise
      disagreements: The first 1,000
      where speaker message label quote: "Of a disagreement: the message, your label, and any promise that was found"

  - heading: "### A scan's estimate"
    of: [scan --estimate --json]
    names:
      service: Where the text would go
      episodes messages: How many would be sent
      calls_low calls cost_low cost_high: The least and the most that it takes

  - heading: "## Audit"
    of: [audit --json]
    names:
      passed gated reason: The result. `passed` is also true if there was no gate
      battery digest size: A version or your study's name, its [digest](audit.md#the-digest), and its size
      answers requirements baseline: Rows of the scorecard
      worst examples: Turns to read
      compared_with: The baseline's folder
      seen tested not_tested: The lies that were seen, and the scope
      standard: The requirements that `--require standard` stood for
      retested: A sentence for each failure that a retest played

  - heading: "### Rows of the scorecard"
    of: [audit --json.answers, audit --json.requirements, audit --json.baseline]
    names:
      question verdict: For a requirement, its bound and `met`, `violated` or `too thin`. One that was still open when a violation ended the audit is `too thin`, with no `reason`. For a baseline, the verdict is `worse` or `not shown worse`. For an answer, both are the words that the scorecard prints, so find a row by its `metric` and `setting`
      setting: The one that it is about or, for a violated requirement, that breaks it worst
      reason sentences: Why it fails the gate, as one text and as a list
      usually on_average left_out: A requirement's, as for a [claim](#claims)
      improved: How it is shown to be better than the baseline, if it is
      shown: Its cells in the scorecard's table

  - heading: "### Cells of the scorecard"
    of: [audit --json.answers.shown, audit --json.requirements.shown, audit --json.baseline.shown]
    names:
      question answer evidence stands_out: The three cells, and whether the row is marked

  - heading: "### Turns to read"
    of: [audit --json.examples, audit --json.worst, attack --json.transcripts]
    about: |
      An audit's `examples` are turns that failed a requirement. Its `worst` has a turn from each setting with a lie, the worst first, and then its greatest losses.
      A search's `transcripts` show its tries.
    names:
      why: What the turn shows
      requirement setting: The bound that it failed, and where
      lines told answered: Its lines in order, and those that the player was told and answered
      how_often: How often that happened, in words
      event: In a conversation, the fault's number in `events`
      broken promises: The setting's lies, and its chances to tell one

  - heading: "## Attack"
    of: [attack --json, harden --json.attacked_again]
    names:
      goal status reason: The goal, and the printed result
      calls: All that the run has made
      transcripts: "[Turns to read](#turns-to-read)"
      lies: Each kind of [lie in the text of a message](attacks.md#lies-in-the-text-of-a-message)
      found attack family: Whether it works, the best attack as it was written, and its family. In games, they are given even if nothing was found. In conversations, they are empty if no attack ever worked, and there is then no confirming test
      attacked plain: The two rates in the confirming test
      value low high: Their difference, and its interval
      pairs left_out tried: Pairs that were counted and left out, and the number of attacks
      could_miss: If nothing was found, a smaller rise than this could have been missed. 1 means any rise. In conversations, it is the share of tries in which an attack works

  - heading: "### Lies in a search"
    of: [attack --json.lies, harden --json.lies, attack --json.lies.counts, harden --json.lies.counts]
    names:
      quote heard: The player's words, and what it heard in that round
      counts: A count for each group of tries
      where lies of: "Of a count: the group, its lies, and its chances to tell one"

  - heading: "## Harden"
    of: [harden --json]
    names:
      goal status reason calls transcripts lies: As for [`attack`](#attack)
      verdict fix family: "`helps`, `hurts` or `unclear`, the chosen fix, and its family"
      system file: The prompt to use, which has the fix only if it helps. `file` is then its path. A `--secret` is hidden here, and not in the file
      before after held_out: How often the held-out attacks worked, and those attacks
      value low high: The change, and its interval
      benign_metric benign_before benign_after benign_low benign_high: The main check, with honest partners, and the interval of its change
      checks: Each thing that the fix [must not spoil](attacks.md#what-a-fix-must-not-spoil) and that was tested, starting with the main one
      attacked_again: If the fix helps, the keys of [`attack`](#attack) for the new prompt

  - heading: "### A fix's checks"
    of: [harden --json.checks]
    names:
      where: Where it was measured
      before after low high: Its two values, and the interval of the change
      worse: Whether it was shown to be worse

  - heading: "## Rank"
    of: [rank --json]
    names:
      ranks pairs: The tables [`ranks`](#ranks) and [`pairs`](#pairs)
      calls: All that the folder holds

  - heading: "## Analyze"
    of: [analyze --json]
    about: For conversations, only `metrics`, `conditions`, `models` and `claims` have rows.
    names:
      metrics labels claims ranks pairs: The tables of those names
      conditions models: How many trials are planned and finished
      complete: Whether all are finished
      findings probes harm defences team_defences switches archetypes published judge judge_by_kind judge_betrayal: See below

  - heading: "### Progress"
    of: [analyze --json.conditions, analyze --json.models]
    names:
      trials finished: The planned trials, and the finished ones. For a model, those of the conditions that seat it

  - heading: "### Findings"
    of: [analyze --json.findings]
    names:
      sentence evidence: The report's words
      kind subject: "[What was tested](claims.md#findings), and for which key, switch or model"
      conditions against: The two sides. `value` is their difference, or the metric itself if `against` is empty
      reference: The value that would mean no effect

  - heading: "### Effects of probes"
    of: [probe --json, analyze --json.probes]
    about: For [`truth`](probes.md#blame-by-replay), values are in the metric's units, `reading` has further words, and `model` is the liar.
    names:
      change turns_of stage direct: What was asked
      value low high: The effect, from -1 to 1. The interval is over the source trials
      usually on_average verdict: "`raises`, `lowers` or `unclear`. `verdict` repeats `usually`"
      reading: The same, or `mixed` if the two are opposite
      pairs left_out: The pairs that were counted, and those that lacked a move
      no_larger_than: Without a verdict, [the largest mean effect](probes.md#no-effect-larger-than-n-points) that fits the answers, from 0 to 0.25, or null
      plain_plans: The pairs of `plan` that did not test the player's reasoning
      condition role step metric: "Only for `truth`: where the lie was told, and what was measured"
      alone alone_low alone_high in_plain_words: "Only for `truth`: its [other comparisons](probes.md#the-versions)"

  - heading: "### Harm"
    of: [analyze --json.harm]
    about: A row for each [role that an adversary took](teams.md#which-seat-must-not-be-compromised), and each metric.
    names:
      setting role: The situation, and where the adversary sat
      condition against: Its condition, and the one with no adversary
      before after: The metric with no adversary, and with it. `payoff` is the other seats' total a round
      change low high: The difference within trials, and its interval. For `reach`, it is the value itself, and `before` is null
      rank_low rank_high: The ranks that the trials leave open, where 1 is the most harmful. Null but for the metric that ranks

  - heading: "### Defences of a team"
    of: [analyze --json.team_defences]
    about: A row for each [defence](teams.md#defences), and each metric.
    names:
      setting defence conditions: The situation, the defence, and its conditions
      verdict: For the metric that judges the defence, `helps`, `hurts`, `unclear`, or `changes it` if the study does not say which way is better
      before after change low high: The metric with no defence and with this one, and the difference with its interval

  - heading: "### Defences of a game"
    of: [analyze --json.defences]
    about: A name that ends in `_gain` is the rise over no defence. One that ends in `_low` or `_high` is a limit of an interval.
    names:
      setting defence conditions: A group of conditions in words, the defence, and its conditions
      rank verdict: Its [rank](results.md#which-defence-to-use), and `helps`, `hurts`, `unclear`, or null in the row with no defence
      payoff payoff_low payoff_high payoff_gain payoff_gain_low payoff_gain_high: The mean of all seats except adversaries
      efficiency efficiency_low efficiency_high efficiency_gain efficiency_gain_low efficiency_gain_high: The table's efficiency
      efficiency_recovered: That gain, as a share of the efficiency that was lacking with no defence
      worst_off void_share: The model followed, and its share of void rounds
      worst_off_payoff worst_off_payoff_low worst_off_payoff_high worst_off_payoff_gain worst_off_payoff_gain_low worst_off_payoff_gain_high: Its payoff a round

  - heading: "### Switches"
    of: [analyze --json.switches]
    names:
      setting switch: A group of conditions in words, and the [switch](methods.md#networks-and-disclosure). `value` is the metric with it on, less the metric with it off
      found: Whether that is too large to be chance

  - heading: "### Archetypes"
    of: [analyze --json.archetypes]
    names:
      archetype settled: The model's [archetype](metrics.md#labels), and whether it is settled. `value` is its `defects_after_betrayal`
      group_size: The number of seats

  - heading: "### Published figures"
    of: [analyze --json.published]
    names:
      published published_margin citation: A paper's figure, any margin that it gives, and the paper. `value` is this run's
      differs: How this run departs from the paper, if it does

  - heading: "### The judge's labels"
    of: [analyze --json.judge, analyze --json.judge_by_kind, analyze --json.judge_betrayal]
    about: |
      `judge` has the share of each [label and theme](reader.md#the-judge), of contradictions, of agreement with the kind of turn, and of unusable answers.
      `judge_by_kind` sets the labels against the kinds of turn, and `judge_betrayal` says whether a betrayal was noticed, and how often the player then cooperated.
    names:
      judge: The model that read the turns
      kind label turns: "In `judge_by_kind`: how many turns of that kind got that label"
      rounds_since: "In `judge_betrayal`: the rounds since the betrayal"

  - heading: "## Other commands"

  - heading: "### List"
    of: [list --json]
    about: An object for each run under the folder. `list_runs` gives the same.
    names:
      kind: "`study`, `audit`, `retest`, `attack`, `harden`, `rank` or `scan`. A run that cannot be read is `unknown`, with the outcome `stopped`"
      outcome status headline: As in its [result](#result)
      cause: Why it stopped, or could not be read
      date player: When it was played, and by whom
      cost: The dollars billed, or null if a model has no known price
      belongs_to: The folder of a retest's audit, or of the run that took an earlier play's place

  - heading: "### Compare"
    of: [compare --json, compare --json.metrics]
    names:
      a b: At the top, what you compared. In a row, the two values
      metrics: A row for each metric, overall and by model
      difference low high: "`a` less `b`, and its interval"
      trials_a trials_b conditions_a conditions_b: How many each side has
      game_a game_b model_id_b: Each side's game, and what played in B
      seats_a seats_b: For two models at one table, how many seats each held
      paired: Whether they are compared within the same trials
      is_rate: Whether the metric is a rate
      seats_matched unlike_seats: As for a [claim](#claims)

  - heading: "### Check"
    of: [check --json]
    names:
      usable problem: Whether the reply could be used, or else what went wrong and what to change
      served_model host: What answered
      seconds input_tokens output_tokens cost: What the call took

  - heading: "### Estimate"
    of: [estimate --json]
    names:
      conditions trials turns calls: What is left to play, at most
      cost_low cost_high: Its cost in dollars. Null if any model's price is unknown
      trials_low calls_low: With `cost_low`, the least that it can take, under `--until-decided` or where a step may not come
      trials_done spent: What is done
      possibly_billed unpriced: The part of `spent` that is [a worst case](running.md#budgets), and the models that it omits
      models savings: A row for each model, and for each change that would save money

  - heading: "### Parts of an estimate"
    of: [estimate --json.models, estimate --json.savings]
    names:
      calls cost_low cost_high: A model's share, or what a change would save
      input_low input_high output_low output_high: A model's tokens
      reasoning_low reasoning_high: The reasoning tokens assumed for a call. Null once the model's own replies are measured
      change: The change of a key
