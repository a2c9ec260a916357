"""Scores that outlive Redis. Stage 18. SQLite has every change, and the boards are a copy of it.

board:checkpoint   the position of the last row of the ledger that the boards include
"""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from common import ALL_TIME, WEEK, now, r, week_of, weekly
from redis import Redis

PATH = Path(os.environ.get("DATA_DIR") or ".", "ledger.db")
CHECKPOINT = "board:checkpoint"
BATCH = 1000

# It accepts only the next row, so any number of workers can send a row any number of times.
# A row that is in the ledger has been promised to a player, so a full Redis must take it too.
APPLY = r.register_script("""#!lua flags=allow-oom
local checkpoint, all_time, weekly = KEYS[1], KEYS[2], KEYS[3]
local position, player, points, weekly_expires = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
if tonumber(redis.call('GET', checkpoint) or 0) + 1 ~= tonumber(position) then return end
redis.call('ZINCRBY', all_time, points, player)
if tonumber(points) > 0 then
  redis.call('ZINCRBY', weekly, points, player)
  redis.call('EXPIREAT', weekly, weekly_expires)
end
redis.call('SET', checkpoint, position)
""")

# A full Redis refuses a script with a #!lua line, so this fails if Redis is full or away.
CHECKPOINT_IF_WRITABLE = r.register_script("#!lua\nreturn redis.call('GET', KEYS[1]) or 0")


def connect() -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(PATH, timeout=10, isolation_level=None))


with connect() as db:
    # A purchase has no id, and negative points. The balance is the player's score after the row.
    db.executescript("""
        CREATE TABLE IF NOT EXISTS changes (
            position INTEGER PRIMARY KEY, id TEXT UNIQUE, player TEXT, points INTEGER,
            balance INTEGER, at INTEGER
        );
        CREATE INDEX IF NOT EXISTS by_player ON changes (player, position);
    """)


def change_score(player: str, points: int, award_id: str | None = None) -> int | None:
    """The new score, or None if the player cannot pay."""
    checkpoint = int(CHECKPOINT_IF_WRITABLE([CHECKPOINT]))
    balance = record(player, points, award_id)
    relay(checkpoint)
    return balance


def record(player: str, points: int, award_id: str | None) -> int | None:
    with connect() as db, db:
        db.execute("BEGIN IMMEDIATE")  # No other worker can write between the check and the insert.
        latest = "SELECT balance FROM changes WHERE player = ? ORDER BY position DESC LIMIT 1"
        balance: int = (db.execute(latest, [player]).fetchone() or [0])[0]
        if db.execute("SELECT 1 FROM changes WHERE id = ?", [award_id]).fetchone():
            return balance
        if balance + points < 0:
            return None
        row = [award_id, player, points, balance + points, now()]
        db.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?)", row)
        return balance + points


def rows_after(position: int) -> list[tuple[int, str, int, int]]:
    query = "SELECT position, player, points, at FROM changes WHERE position > ? ORDER BY position"
    with connect() as db:
        return db.execute(f"{query} LIMIT {BATCH}", [position]).fetchall()


def last_position() -> int:
    with connect() as db:
        return int(db.execute("SELECT COALESCE(MAX(position), 0) FROM changes").fetchone()[0])


def relay(checkpoint: int) -> None:
    """Send Redis the rows that it lacks. After it has lost its data, that is all of them."""
    while rows := rows_after(checkpoint):
        pipe = r.pipeline(transaction=False)
        for position, player, points, at in rows:
            keys = [CHECKPOINT, ALL_TIME, weekly(at)]
            APPLY(keys, [position, player, points, week_of(at) + 2 * WEEK], client=pipe)
        pipe.execute()
        checkpoint = rows[-1][0]


def read(command: Callable[[Redis], Any]) -> Any:
    """The reply to one command, from boards that include every row of the ledger."""
    position = last_position()
    while True:
        # The two share a connection, so Redis cannot restart between them without an error.
        pipe = r.pipeline(transaction=False)
        pipe.get(CHECKPOINT)
        command(pipe)
        checkpoint, reply = pipe.execute()
        if int(checkpoint or 0) >= position:
            return reply
        relay(int(checkpoint or 0))
