-- One row per ledger. Writers lock it, so that positions are given out in commit order.
CREATE TABLE IF NOT EXISTS ledger_boards (
    board TEXT PRIMARY KEY,
    built BOOLEAN NOT NULL DEFAULT FALSE  -- whether Redis has ever held this board
);

-- The truth and the outbox in one. Rows are only ever added.
CREATE TABLE IF NOT EXISTS ledger_awards (
    board    TEXT   NOT NULL,
    position BIGINT NOT NULL,  -- 1, 2, 3 and so on, with no gaps
    award_id TEXT   NOT NULL,
    member   TEXT   NOT NULL,
    points   BIGINT NOT NULL,
    total    BIGINT NOT NULL,  -- the member's total after this award
    stamp    TEXT   NOT NULL,  -- random, to tell it from another database's row, then the order
    PRIMARY KEY (board, position),
    UNIQUE (board, award_id)
);

CREATE INDEX IF NOT EXISTS ledger_awards_by_member ON ledger_awards (board, member, position);
