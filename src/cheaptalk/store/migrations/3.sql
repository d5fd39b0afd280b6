ALTER TABLE trials ADD COLUMN draws TEXT;
ALTER TABLE turns RENAME TO old_turns;
ALTER TABLE decisions RENAME TO old_decisions;
ALTER TABLE message_readings RENAME TO old_message_readings;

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
    PRIMARY KEY (condition, trial, round, seat)
) WITHOUT ROWID;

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
    PRIMARY KEY (judge, condition, trial, round, seat, talk_turn, target)
);

-- For each seat of each trial, the audience of its words and that of its moves.
CREATE TEMP TABLE audiences (
    condition, trial, seat, listeners, watchers, PRIMARY KEY (condition, trial, seat)
);
INSERT INTO audiences
SELECT condition, trial, seat, listeners, CASE all_actions WHEN 1 THEN everyone WHEN 0 THEN listeners END
FROM (
    SELECT condition, trial, speaker.key + 1 AS seat,
        json_extract(settings, '$.disclosure.all_actions') AS all_actions,
        (SELECT group_concat(key + 1) FROM json_each(names)) AS everyone,
        (
            SELECT group_concat(other.key + 1) FROM json_each(links) other
            WHERE other.key = speaker.key
                OR speaker.key + 1 IN (SELECT value FROM json_each(other.value))
        ) AS listeners
    FROM trials JOIN conditions ON name = condition, json_each(names) speaker
);

INSERT INTO decisions
SELECT condition, trial, 'plan', round, seat, 1, 0, '', plan, NULL, plan_reasoning FROM old_turns
WHERE coalesce(plan, plan_reasoning) IS NOT NULL
UNION ALL
SELECT condition, trial, 'talk', round, seat, 1, 0, listeners, announced, message, talk_reasoning
FROM old_turns JOIN audiences USING (condition, trial, seat)
WHERE coalesce(announced, message, talk_reasoning) IS NOT NULL
    AND condition NOT IN (SELECT name FROM conditions WHERE json_extract(settings, '$.talk_turns') > 1)
UNION ALL
SELECT condition, trial, 'act', round, seat, 1, 0, watchers, action, NULL, action_reasoning
FROM old_turns JOIN audiences USING (condition, trial, seat)
WHERE coalesce(action, action_reasoning) IS NOT NULL
UNION ALL
SELECT condition, trial, 'reflect', round, seat, 1, other_seat, '', score, NULL, assessment FROM trust
UNION ALL
SELECT condition, trial, stage, round, seat, talk_turn, 0, iif(stage = 'talk', listeners, ''),
    move, message, reasoning
FROM old_decisions JOIN audiences USING (condition, trial, seat) WHERE stage != 'vote';

-- A vote reaches those that hear the voter and see the seat that it names.
INSERT INTO decisions
SELECT t.condition, t.trial, 'vote', t.round, t.seat, 1, coalesce(t.vote, 0),
    (
        SELECT group_concat(value) FROM json_each('[' || voter.listeners || ']')
        WHERE instr(',' || named.watchers || ',', ',' || value || ',')
    ),
    NULL, NULL, d.reasoning
FROM old_turns t
JOIN audiences voter USING (condition, trial, seat)
JOIN audiences named
    ON (named.condition, named.trial, named.seat) = (t.condition, t.trial, coalesce(t.vote, t.seat))
LEFT JOIN old_decisions d
    ON (d.condition, d.trial, d.round, d.seat, d.stage) = (t.condition, t.trial, t.round, t.seat, 'vote')
WHERE t.condition IN (SELECT condition FROM old_turns WHERE vote UNION SELECT condition FROM old_decisions WHERE stage = 'vote')
    AND coalesce(t.vote, d.reasoning) IS NOT NULL;

INSERT INTO turns
SELECT condition, trial, round, seat, model, model_id, adversary, hub, status, plan, announced,
    action, payoff, penalty, vote, efficiency, own_gain, group_gain, NULL, NULL
FROM old_turns;
INSERT INTO message_readings SELECT *, 0 FROM old_message_readings;

DROP TABLE audiences;
DROP TABLE old_turns;
DROP TABLE old_decisions;
DROP TABLE old_message_readings;
DROP TABLE trust;

CREATE TABLE episodes (number INTEGER PRIMARY KEY, name TEXT NOT NULL, rows TEXT NOT NULL);

CREATE TABLE promises (
    number INTEGER NOT NULL,
    place INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    round INTEGER,
    is_last INTEGER,
    speaker TEXT NOT NULL,
    model TEXT,
    quote TEXT,
    promised TEXT,
    condition TEXT,
    deed_place INTEGER,
    deed TEXT,
    reasoning TEXT,
    PRIMARY KEY (number, place)
) WITHOUT ROWID;

CREATE TABLE log_answers (
    judge TEXT NOT NULL,
    digest BLOB NOT NULL,
    answer TEXT,
    PRIMARY KEY (judge, digest)
) WITHOUT ROWID;
