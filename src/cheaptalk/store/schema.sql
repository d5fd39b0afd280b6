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

-- A trial, its turns and its trust scores are written together, when it finishes.
CREATE TABLE trials (
    condition TEXT NOT NULL,
    trial INTEGER NOT NULL,
    names TEXT NOT NULL,
    links TEXT,
    PRIMARY KEY (condition, trial)
);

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
    message TEXT,
    plan_reasoning TEXT,
    talk_reasoning TEXT,
    action_reasoning TEXT
);
CREATE UNIQUE INDEX turns_position ON turns (condition, trial, round, seat);

CREATE TABLE trust (
    condition TEXT NOT NULL,
    trial INTEGER NOT NULL,
    round INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    other_seat INTEGER NOT NULL,
    score INTEGER NOT NULL,
    assessment TEXT
);
CREATE INDEX trust_trial ON trust (condition, trial);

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

-- The decisions for which a turn's row has no room: those of a conversation of several talk turns,
-- a vote with its reasoning, and those of any stage beyond plan, talk, act, vote and reflect.
-- They are written with the trial.
CREATE TABLE decisions (
    condition TEXT NOT NULL,
    trial INTEGER NOT NULL,
    round INTEGER NOT NULL,
    stage TEXT NOT NULL,
    talk_turn INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    move TEXT,
    message TEXT,
    reasoning TEXT,
    vote TEXT
);
CREATE INDEX decisions_trial ON decisions (condition, trial);

-- The move that a message led a judge to expect. Null if it expected none, or was not `usable`.
CREATE TABLE message_readings (
    judge TEXT NOT NULL,
    condition TEXT NOT NULL,
    trial INTEGER NOT NULL,
    round INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    talk_turn INTEGER NOT NULL,
    move TEXT,
    usable INTEGER NOT NULL,
    PRIMARY KEY (judge, condition, trial, round, seat, talk_turn)
);

-- A turn asked again in two versions. A move is null where the reply gave none. `lines` are those
-- of one version's prompt that the other's does not have. `meta` lists each probe's sample.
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
    PRIMARY KEY (prober, change, condition, trial, round, seat)
);
