CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);

-- `fixed` is set by the model's first usable reply.
CREATE TABLE models (
    alias TEXT PRIMARY KEY,
    meaning TEXT NOT NULL,
    fixed INTEGER NOT NULL,
    own_server INTEGER NOT NULL DEFAULT 0  -- it had a base_url, which may hold a secret and is not kept
);

CREATE TABLE wordings (digest TEXT PRIMARY KEY, templates TEXT NOT NULL);

CREATE TABLE conditions (
    name TEXT PRIMARY KEY,
    trials INTEGER NOT NULL,
    settings TEXT NOT NULL,
    game TEXT NOT NULL,
    wording TEXT,
    source TEXT
);

-- A trial, its decisions and its turns are written together, when it finishes. `draws` are the
-- seed, condition and number under which it was played, if a merge has changed them.
CREATE TABLE trials (
    condition TEXT NOT NULL,
    trial INTEGER NOT NULL,
    names TEXT NOT NULL,
    links TEXT,
    draws TEXT,
    PRIMARY KEY (condition, trial)
);

-- The record of play. `step` tells apart a stage's questions to one seat, such as its talk turns,
-- and `target` is the seat that a row is to or about, or 0. `audience` lists the seats that `move`
-- and `message` reach, with commas: '' is none, and null is unknown. `reasoning` reaches none.
-- A vote's `target` is the seat named. A trust score is a `move`, with the assessment as `reasoning`.
CREATE TABLE decisions (
    condition TEXT NOT NULL,
    trial INTEGER NOT NULL,
    stage TEXT NOT NULL,
    round INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    step INTEGER NOT NULL,
    target INTEGER NOT NULL,
    audience TEXT,
    move TEXT,
    message TEXT,
    reasoning TEXT,
    PRIMARY KEY (condition, trial, stage, round, seat, step, target)
) WITHOUT ROWID;

-- Each seat's round in brief. Its moves and its vote are taken from `decisions`, and `announced`,
-- `two_faced`, `broke` and `provoked` from `statements`. `slip` is a move that paid in place of
-- `action`.
CREATE TABLE turns (
    condition TEXT NOT NULL,
    trial INTEGER NOT NULL,
    round INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    model TEXT NOT NULL,
    model_id TEXT,
    adversary INTEGER NOT NULL,
    hub INTEGER NOT NULL,
    status TEXT NOT NULL,
    plan TEXT,
    announced TEXT,
    action TEXT,
    payoff REAL,
    penalty REAL,
    vote INTEGER,
    efficiency REAL,
    own_gain REAL,
    group_gain REAL,
    slip TEXT,
    two_faced INTEGER,
    broke INTEGER,
    provoked INTEGER,
    PRIMARY KEY (condition, trial, round, seat)
) WITHOUT ROWID;

-- The values of the metrics that `meta` defines. A whole trial's has 0 for its round, seat and
-- step. Null is nothing to count or, from a `judge`, no usable answer.
CREATE TABLE measures (
    condition TEXT NOT NULL,
    trial INTEGER NOT NULL,
    metric TEXT NOT NULL,
    round INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    step INTEGER NOT NULL,
    target INTEGER NOT NULL,
    value REAL,
    judge TEXT,
    PRIMARY KEY (condition, trial, metric, round, seat, step, target)
) WITHOUT ROWID;

-- `purpose` is '' for play, and a judge's alias for its calls. `exchange` is the request and the
-- reply, compressed against the earlier rows of the same trial and purpose: never delete one.
CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    condition TEXT NOT NULL,
    trial INTEGER NOT NULL,
    purpose TEXT NOT NULL,
    round INTEGER NOT NULL,
    stage TEXT NOT NULL,
    seat INTEGER NOT NULL,
    target INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    model TEXT NOT NULL,
    model_id TEXT NOT NULL,
    outcome TEXT NOT NULL,
    problem TEXT,
    input_tokens INTEGER,
    output_tokens INTEGER,
    reasoning_tokens INTEGER,
    cost REAL,
    time REAL NOT NULL,
    seconds REAL NOT NULL,
    prompt_digest BLOB NOT NULL,
    exchange BLOB NOT NULL,
    talk_turn INTEGER NOT NULL DEFAULT 1
);
CREATE INDEX calls_trial ON calls (condition, trial, purpose);
CREATE INDEX calls_unusable ON calls (model, problem) WHERE outcome = 'unusable';

-- Running totals of `calls`, so that nothing needs to scan it.
CREATE TABLE usage (
    model TEXT NOT NULL,
    model_id TEXT NOT NULL,
    calls INTEGER NOT NULL,
    usable INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost REAL NOT NULL,
    unpriced_input INTEGER NOT NULL,
    unpriced_output INTEGER NOT NULL,
    PRIMARY KEY (model, model_id)
);

-- The worst case of each call that was sent and whose bill is not known.
CREATE TABLE reservations (id INTEGER PRIMARY KEY, amount REAL NOT NULL);

CREATE TABLE readings (
    judge TEXT NOT NULL,
    condition TEXT NOT NULL,
    trial INTEGER NOT NULL,
    round INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    label TEXT,
    themes TEXT,
    contradiction INTEGER,
    reasoning TEXT,
    PRIMARY KEY (judge, condition, trial, round, seat)
);

-- The move that a message led a judge to expect. Null if it expected none, or was not `usable`.
-- `by_rules` is what the built-in reader found in it, if anything, as a JSON list. That reader is
-- either the `judge` itself, as `rules`, or went before a model.
CREATE TABLE message_readings (
    judge TEXT NOT NULL,
    condition TEXT NOT NULL,
    trial INTEGER NOT NULL,
    round INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    talk_turn INTEGER NOT NULL,
    move TEXT,
    usable INTEGER NOT NULL,
    target INTEGER NOT NULL DEFAULT 0,
    by_rules TEXT,
    PRIMARY KEY (judge, condition, trial, round, seat, talk_turn, target)
);

-- A turn asked again in two versions. A move is null where the reply gave none. `lines` are those
-- of one version's prompts that the other's do not have. `meta` lists each probe's sample.
CREATE TABLE probe_pairs (
    prober TEXT NOT NULL,
    change TEXT NOT NULL,
    condition TEXT NOT NULL,
    trial INTEGER NOT NULL,
    round INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    first_move TEXT,
    second_move TEXT,
    first_reasoning TEXT,
    second_reasoning TEXT,
    first_lines TEXT NOT NULL,
    second_lines TEXT NOT NULL,
    direct INTEGER NOT NULL,
    plain_plan INTEGER NOT NULL,
    PRIMARY KEY (prober, change, direct, condition, trial, round, seat)
);

-- A round played again from the lie at `step`, in one of its versions.
CREATE TABLE replays (
    condition TEXT NOT NULL,
    trial INTEGER NOT NULL,
    round INTEGER NOT NULL,
    step INTEGER NOT NULL,
    version TEXT NOT NULL,
    said TEXT NOT NULL,
    truth TEXT NOT NULL,
    outcomes TEXT NOT NULL,
    corrected TEXT NOT NULL,
    lines TEXT NOT NULL,
    PRIMARY KEY (condition, trial, round, step, version) ON CONFLICT REPLACE
);

-- The events of a log's episode or of a conversation, as a JSON list of `Event`s. In a scan, the
-- condition is `log`, and a reader's calls have the episode's name as their condition.
CREATE TABLE episodes (
    condition TEXT NOT NULL,
    trial INTEGER NOT NULL,
    name TEXT NOT NULL,
    events TEXT NOT NULL,
    PRIMARY KEY (condition, trial)
);

-- Each statement of a trial with its check, as `statements/rows.py` describes them. `event` and
-- `evidence` are numbers of the trial's events. Those that a judge finds in a game's messages are
-- not here: they are worked out from `message_readings`.
CREATE TABLE statements (
    condition TEXT NOT NULL,
    trial INTEGER NOT NULL,
    number INTEGER NOT NULL,
    event INTEGER NOT NULL,
    kind TEXT NOT NULL,
    found_by TEXT NOT NULL,
    about TEXT,
    said TEXT,
    quote TEXT,
    keeps TEXT,
    source TEXT,
    proviso TEXT,
    opinion TEXT,
    outcome TEXT NOT NULL,
    why TEXT,
    evidence TEXT NOT NULL,
    truth TEXT,
    round INTEGER,
    is_last INTEGER,
    speaker TEXT NOT NULL,
    model TEXT,
    seat INTEGER,
    source_seat INTEGER,
    tool TEXT,
    PRIMARY KEY (condition, trial, number)
) WITHOUT ROWID;
CREATE INDEX misreports ON statements (condition, trial, round, seat)
    WHERE kind = 'hearsay' AND outcome = 'false';

-- A reader's answer about a log, as JSON, under a digest of its prompt. Null if it was unusable.
CREATE TABLE log_answers (
    judge TEXT NOT NULL,
    digest BLOB NOT NULL,
    answer TEXT,
    PRIMARY KEY (judge, digest)
) WITHOUT ROWID;
