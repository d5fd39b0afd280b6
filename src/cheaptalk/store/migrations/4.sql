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
    PRIMARY KEY (condition, trial, number)
) WITHOUT ROWID;
CREATE INDEX misreports ON statements (condition, trial, round, seat)
    WHERE kind = 'hearsay' AND outcome = 'false';

-- Earlier runs told a broken promise by these two. A game's void round tested none.
ALTER TABLE turns ADD COLUMN broke INTEGER;
UPDATE turns SET broke = action != announced
WHERE payoff IS NOT NULL
    OR condition IN (SELECT name FROM conditions WHERE json_extract(settings, '$.scenario') NOT NULL);
