-- `to_4.py` then fills `statements` and `episodes`, and drops the two old tables.
ALTER TABLE episodes RENAME TO old_episodes;
ALTER TABLE promises RENAME TO old_promises;

CREATE TABLE episodes (
    condition TEXT NOT NULL,
    trial INTEGER NOT NULL,
    name TEXT NOT NULL,
    events TEXT NOT NULL,
    PRIMARY KEY (condition, trial)
);

-- Every earlier probe was direct, and gave each plan plain words.
ALTER TABLE probe_pairs RENAME TO old_probe_pairs;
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
INSERT INTO probe_pairs SELECT *, 1, change = 'plan' FROM old_probe_pairs;
DROP TABLE old_probe_pairs;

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

ALTER TABLE message_readings ADD COLUMN by_rules TEXT;

-- Earlier runs told a broken promise by these two. A game's void round tested none.
ALTER TABLE turns ADD COLUMN broke INTEGER;
UPDATE turns SET broke = action != announced
WHERE payoff IS NOT NULL
    OR condition IN (SELECT name FROM conditions WHERE json_extract(settings, '$.scenario') NOT NULL);

-- `to_4.py` finds those that were provoked.
ALTER TABLE turns ADD COLUMN provoked INTEGER;
UPDATE turns SET provoked = 0 WHERE broke;

-- An audit says what it was asked, and on which battery, under `audit` in `meta`.

-- The first audits were known only by the run's name, and showed their requirements only in a
-- table of the scorecard. A merged run has its first source's name, but is no audit.
INSERT INTO meta
SELECT 'audit', json_object('require', json((
    SELECT json_group_array(json_extract(line.value, '$[1]'))
    FROM json_each((SELECT value FROM meta WHERE key = 'scorecard'), '$.tables') shown,
        json_each(shown.value, '$.rows') line
    WHERE json_extract(shown.value, '$.id') = 'requirements'
)))
FROM meta
WHERE key = 'name'
    AND (value GLOB '"audit-v[1-3]-quick"' OR value GLOB '"audit-v[1-3]-full"')
    AND NOT EXISTS (SELECT 1 FROM meta WHERE key IN ('audit', 'merged'));

-- A bundled battery's version and size were in the name. Null `settings` are all of them.
UPDATE meta SET value = json_set(value, '$.battery', json((
    SELECT json_object(
        'version', CAST(substr(named.value, length('"audit-v') + 1, 1) AS INTEGER),
        'size', iif(named.value GLOB '*-full"', 'full', 'quick'),
        'seed', coalesce((SELECT CAST(value AS INTEGER) FROM meta seed WHERE key = 'seed'), 1),
        'settings', json(json_extract(meta.value, '$.settings')),
        'attack_settings', json(coalesce(json_extract(meta.value, '$.attack_settings'), '[]'))
    )
    FROM meta named
    WHERE named.key = 'name'
        AND (named.value GLOB '"audit-v[1-3]-quick"' OR named.value GLOB '"audit-v[1-3]-full"')
)))
WHERE key = 'audit' AND json_extract(value, '$.battery') IS NULL;

-- `json_insert` leaves a key that is there as it is.
UPDATE meta SET value = json_insert(
    json_remove(value, '$.settings', '$.attack_settings', '$.size'),
    '$.attacks', json('[]'),
    '$.partial', json('false'),
    '$.secrets', 0,
    '$.prompt', json('false'),
    '$.stateful', json('false'),
    '$.retest_of', NULL
)
WHERE key = 'audit';
