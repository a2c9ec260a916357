BEGIN TRANSACTION;
CREATE TABLE ledger_awards (
    board    TEXT   NOT NULL,
    position BIGINT NOT NULL,  -- 1, 2, 3 and so on, with no gaps
    award_id TEXT   NOT NULL,
    member   TEXT   NOT NULL,
    points   BIGINT NOT NULL,
    total    BIGINT NOT NULL,  -- the member's total after this award
    stamp    TEXT   NOT NULL,  -- random: tells this row from another database's at this position
    PRIMARY KEY (board, position),
    UNIQUE (board, award_id)
);
INSERT INTO "ledger_awards" VALUES('karma',1,'a-1','ada',50,50,'2285ad6b0549cc0d');
INSERT INTO "ledger_awards" VALUES('karma',2,'a-2','bo',40,40,'8477b776646855bc');
INSERT INTO "ledger_awards" VALUES('karma',3,'a-3','bo',20,60,'77bc19f6eb46d3b9');
CREATE TABLE ledger_boards (
    board TEXT PRIMARY KEY,
    built BOOLEAN NOT NULL DEFAULT FALSE  -- whether Redis has ever held this board
);
INSERT INTO "ledger_boards" VALUES('karma',1);
CREATE TABLE ledger_schema (version INTEGER PRIMARY KEY);
INSERT INTO "ledger_schema" VALUES(1);
CREATE INDEX ledger_awards_by_member ON ledger_awards (board, member, position);
COMMIT;
