ALTER TABLE calls RENAME COLUMN book TO purpose;
ALTER TABLE calls ADD COLUMN talk_turn INTEGER NOT NULL DEFAULT 1;
ALTER TABLE models ADD COLUMN own_server INTEGER NOT NULL DEFAULT 0;
CREATE INDEX calls_unusable ON calls (model, problem) WHERE outcome = 'unusable';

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
