"""Wrong services: the worked solution, each with one mistake that people make."""

from typing import NamedTuple

from helpers.project import STAGES, Checker, write_project


class Wrong(NamedTuple):
    stage: int
    name: str
    #: Part of what the checker must say.
    told: str
    #: Old text, new text, and so on.
    edits: tuple[str, ...]

    def written(self, folder):
        return patched(folder, *self.edits, ledger=self.stage == 18 or "ledger" in self.name)


def wrong(stage, name, told, *edits):
    return Wrong(stage, name, told, edits)


def patched(folder, *edits, ledger=False):
    """The solution, with or without its ledger. Each old text must be in exactly one place."""
    write_project(folder, solution=True)
    if not ledger:
        edits = ("from ledger import", "from redis_only import", *edits)
    (folder / ("redis_only.py" if ledger else "ledger.py")).unlink()
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        texts = {path: path.read_text("utf-8") for path in folder.glob("*.py")}
        assert sum(text.count(old) for text in texts.values()) == 1, old
        for path, text in texts.items():
            path.write_text(text.replace(old, new), "utf-8")
    return folder


def checked(folder, stage, **options):
    with Checker(folder, **options) as checker:
        return checker.check(STAGES[stage - 1])


AWARD = "        score = AWARD(keys, [player, points, DAY, 2 * WEEK])\n"
SPEND = "        score = SPEND([ALL_TIME], [player, price])\n"
ADMIT = "    remaining, wait = ADMIT([log], [now(), LIMIT, MINUTE, uuid4().hex])\n"
STRIP = "    strip = read(lambda r: AROUND([ALL_TIME], [player, reach], client=r))\n"
SEPARATE_READS = """\
    at, strip = r.zrevrank(ALL_TIME, player), None
    if at is not None:
        start = max(at - reach, 0)
        rows = r.zrevrange(ALL_TIME, start, at + reach, withscores=True)
        higher = r.zcount(ALL_TIME, f"({rows[0][1]}", "+inf") if rows else 0
        strip = start, higher, [part for row in rows for part in row]
"""
THREE_TRIES = """\
        score = None
        for _ in range(3):
            with r.pipeline() as pipe:
                pipe.watch(ALL_TIME)
                if (pipe.zscore(ALL_TIME, player) or 0) < price:
                    break
                pipe.multi()
                try:
                    score = pipe.zincrby(ALL_TIME, -price, player).execute()[0]
                    break
                except __import__("redis").WatchError:
                    continue
"""
# A second client, which retries twice.
RETRYING = (
    "import os, redis\n"
    "retry = redis.retry.Retry(redis.backoff.NoBackoff(), 2)\n"
    "r = redis.from_url(os.environ['REDIS_URL'], decode_responses=True, retry=retry)\n"
)
WEEK_KEY = "{week_of(moment)}"
ACTIVE = 'COUNT_UNION(["scratch", *keys])'
SUM = 'TOP_OF_SUM(["scratch", *keys], [n])'
BOTH_BOARDS = "r.pipeline().zincrby(keys[1], points, player).zincrby(keys[2], points, player)"

# fmt: off
WRONG = [
    wrong(1, "never asks Redis", "without asking Redis", "    r.ping()\n", ""),
    wrong(1, "its own spelling", "ok is missing", '{"ok": True}', '{"status": "ok"}'),
    wrong(
        2, "scores in a dict", "its own memory",
        AWARD, "        score = r.scores[player] = r.scores.get(player, 0) + points\n",
        "def now(", "r.scores = {}\n\n\ndef now(",
        "r.zscore(ALL_TIME, player)", "r.scores.get(player)",
    ),
    wrong(
        2, "True is an int", "the status is 500, and should be 400",
        "type(value) is not int", "not isinstance(value, int)",
    ),
    wrong(
        2, "422", "FastAPI answers 422",
        "error.code or 500", "422 if error.code == 400 else error.code",
    ),
    wrong(
        2, "a plus is a space", "Decode a path's percent signs once",
        "r.zscore(ALL_TIME, player)", "r.zscore(ALL_TIME, player.replace('+', ' '))",
    ),
    wrong(
        3, "seven digits", "Do not round it",
        '"score": int(score), "rank"', '"score": int(float(f"{score:.7g}")), "rank"',
    ),
    wrong(
        3, "null for no rows", "An empty list is []",
        "    return found", "    return found or None",
    ),
    wrong(
        3, "ranks by position", "players[2].rank is 3, and should be 2",
        'if found and score < found[-1]["score"]:', "if found:",
    ),
    wrong(
        3, "fetches the board", "values from Redis, and the budget is 40",
        "0, n - 1, withscores=True)", "0, -1, withscores=True)[:n]",
    ),
    wrong(
        3, "reads the board in a script", "a script calls count too",
        "r: r.zrevrange(",
        """r: r.eval("redis.call('ZRANGE', KEYS[1], 0, -1) return 1", 1, boards[period])"""
        " and r.zrevrange(",
    ),
    wrong(
        4, "a negative start", "counts from the far end",
        STRIP, SEPARATE_READS.replace("max(at - reach, 0)", "at - reach"),
    ),
    wrong(
        4, "ranks from the strip", "above the strip",
        "ranked(entries, start, higher)", "ranked(entries, start, start)",
    ),
    wrong(
        5, "the calendar's weeks", "The calendar's year can change",
        WEEK_KEY, "{time.strftime('%Y-%W', time.gmtime(moment))}",
    ),
    wrong(
        5, "keeps every week", "led by board:all (4), board:week:",
        "  redis.call('EXPIRE', weekly, weekly_ttl)\n", "",
    ),
    wrong(
        5, "ZADD for the week", "ZADD replaces a score",
        "'ZINCRBY', weekly", "'ZADD', weekly",
    ),
    wrong(
        5, "local time", "read it as UTC",
        WEEK_KEY, "{time.strftime('%G-%V', time.localtime(moment))}",
    ),
    wrong(5, "keeps a board a week", "nearly 14 days later", "DAY, 2 * ", "DAY, "),
    wrong(
        6, "looks and then sets", "Whichever of the two requests came first",
        "was_set, _ = r.pipeline()", "was_set = r.getbit(key, account)\n    r.pipeline()",
    ),
    wrong(
        6, "a set a day", "no more than a bit",
        "setbit(key, account, 1)", "sadd(key, account)", "not was_set", "bool(was_set)",
        "'BITOP', 'OR'", "'SUNIONSTORE'", "'BITCOUNT'", "'SCARD'",
    ),
    wrong(
        6, "a shared scratch key", "Both workers can use a scratch key",
        ACTIVE, '[r.bitop("OR", "sum", *keys), r.bitcount("sum"), r.delete("sum")][1]',
    ),
    wrong(6, "an hour too short", "accounts is 2, and should be 3", "32 * DAY", "7 * DAY - 3600"),
    wrong(
        6, "days of the year", "The calendar's numbers start again",
        "now() // DAY - ago", "int(__import__('time').strftime('%Y%j', gmtime(now()))) - ago",
        "{now() // DAY}\"\n    # SETBIT", "{last_days(1)[0]}\"\n    # SETBIT",
        "LAST_ACCOUNT = ", "from time import gmtime\nLAST_ACCOUNT = ",
    ),
    wrong(6, "1 for true", "JSON has true and false", "not was_set", "1 - was_set"),
    wrong(
        7, "0 at breakfast", "still has all of today", "came = came[1:]", "pass",
    ),
    wrong(
        7, "keeps a week", "streak is 8, and should be 30", "32 * DAY", "8 * DAY",
    ),
    wrong(7, "an hour too short", "streak is 29, and should be 30", "32 * DAY", "31 * DAY - 3600"),
    wrong(
        8, "adds the days", "visitors is 4, and should be within 3% of 3",
        "r.pfcount(*keys)", "sum(map(r.pfcount, keys))",
    ),
    wrong(
        8, "keeps the ids", "An estimate will do",
        "pfadd(", "sadd(", "r.pfcount(*keys)", "len(r.sunion(keys))",
    ),
    wrong(8, "an hour too short", "visitors is 2, and should be", "8 * DAY", "7 * DAY - 3600"),
    wrong(
        8, "small bodies only", "a body of 85 KB",
        "app = Flask(__name__)", "app = Flask(__name__)\napp.config['MAX_CONTENT_LENGTH'] = 65536",
    ),
    wrong(8, "any batch", "200, and should be 400", "len(values) <= 1000", "len(values)"),
    wrong(9, "trims a name", "exactly as it came", "'player'))}", "'player')).strip()}"),
    wrong(
        9, "always a minute", "Retry-After is 60, and should be",
        '"Retry-After": wait', '"Retry-After": MINUTE',
    ),
    wrong(
        9, "only the first message sets the TTL", "Does every message renew",
        "'EXPIRE', log, window", "'EXPIRE', log, 10 * window, 'NX'",
    ),
    wrong(
        9, "counts and then adds", "Make them one step", ADMIT,
        "    r.zremrangebyscore(log, 0, now() - MINUTE)\n"
        "    times = [at for _, at in r.zrange(log, 0, -1, withscores=True)]\n"
        "    remaining = LIMIT - len(times) - 1\n"
        "    wait = int(times[0]) + MINUTE - now() if remaining < 0 else 0\n"
        "    if not wait:\n"
        "        r.pipeline().zadd(log, {uuid4().hex: now()}).expire(log, MINUTE).execute()\n",
    ),
    wrong(
        10, "a bucket too many", "the current bucket and those before it",
        "width) for ago in range(count)", "width) for ago in range(count + 1)",
    ),
    wrong(
        10, "keeps every bucket", "Give each a TTL",
        "        pipe.expire(key, lifetime)\n", "",
    ),
    wrong(
        10, "a shared sum", "Both workers can use a scratch key",
        SUM, '[r.zunionstore("sum", keys), r.zrevrange("sum", 0, n - 1, True), r.delete("sum")][1]',
        "zip(rows[::2], rows[1::2], strict=True)", "rows",
    ),
    wrong(
        11, "looks and then removes", "Remove by score",
        "pipe.zincrby(key, -1, article)", "r.zincrby(key, -1, article) > 0 or r.zrem(key, article)",
    ),
    wrong(
        11, "from this minute", "from shared_at",
        "bucket(width, shared_at)", "bucket(width, now())",
    ),
    wrong(
        11, "lists a zero", "even with a score of 0", '"-inf", 0)', '"-inf", -1)',
    ),
    wrong(
        11, "one TTL for both buckets", "must not shorten the life of its bucket",
        '"-inf", 0)', '"-inf", 0).expire(key, 2 * HOUR)',
    ),
    wrong(
        12, "a command a share", "took 2,002 commands, and the budget is 25",
        'Counter(texts(field("articles"))).items()', '[(a, 1) for a in texts(field("articles"))]',
    ),
    wrong(
        12, "slices in Python", "fetch only the top",
        "scratch, 0, n - 1,", "scratch, 0, -1,", SUM, f"{SUM}[: 2 * n]",
    ),
    wrong(
        13, "0 is a stranger", "A score of 0 is still a score",
        "r.zscore(ALL_TIME, player)", "r.zscore(ALL_TIME, player) or None",
    ),
    wrong(
        13, "checks and then spends", "Points cannot be spent twice", SPEND,
        "        can_pay = (r.zscore(ALL_TIME, player) or 0) >= price\n"
        "        score = r.zincrby(ALL_TIME, -price, player) if can_pay else None\n",
    ),
    wrong(
        13, "reads and writes back", "Two awards at once both count", AWARD,
        "        score = (r.zscore(ALL_TIME, player) or 0) + points\n"
        "        r.pipeline().zadd(ALL_TIME, {player: score}).zincrby(keys[2], points, player)"
        ".execute()\n",
    ),
    wrong(13, "three reads", "A read must show one moment", STRIP, SEPARATE_READS),
    wrong(13, "three tries", "this request gave up", SPEND, THREE_TRIES),
    wrong(
        13, "no race to blame", "the cause is not a race",
        "'ZINCRBY', weekly", "'ZADD', weekly",
    ),
    wrong(
        14, "remembers an hour", "Remember an id for 24 hours",
        "points, DAY, 2", "points, 3600, 2",
    ),
    wrong(
        14, "looks and then marks", "Both copies arrive at once", AWARD,
        "        if not r.exists(keys[0]):\n"
        f"            {BOTH_BOARDS}.set(keys[0], 1, ex=DAY).execute()\n"
        "        score = r.zscore(ALL_TIME, player)\n",
    ),
    wrong(
        14, "remembers 100 ids", "however many others arrive",
        "'NX', 'EX', receipt_ttl) then\n",
        "'NX', 'EX', receipt_ttl) then\n"
        "  if redis.call('LPUSH', 'ids', receipt) > 100 then\n"
        "    redis.call('DEL', redis.call('RPOP', 'ids'))\n"
        "  end\n",
    ),
    wrong(
        15, "the receipt goes first", "stored together, or not at all", AWARD,
        "        if r.set(keys[0], 1, nx=True, ex=DAY):\n"
        f"            {BOTH_BOARDS}.execute()\n"
        "        score = r.zscore(ALL_TIME, player)\n",
    ),
    wrong(
        15, "a client that retries", "409, and should be 200 (or 503)",
        "NoBackoff(), 0", "NoBackoff(), 2",
    ),
    wrong(15, "retries shares", "service sent it again", "WINDOWS = ", f"{RETRYING}WINDOWS = "),
    wrong(15, "retries chat", "service sent it again", "LIMIT = 5", f"{RETRYING}LIMIT = 5"),
    wrong(
        15, "half a batch", "whole or not at all",
        ".items()\n    pipe = r.pipeline()", ".items()\n    pipe = r.pipeline(transaction=False)",
    ),
    wrong(
        15, "a large batch in parts", "during 1,000 different shares",
        "        pipe.expire(key, lifetime)\n",
        "        pipe.expire(key, lifetime)\n"
        "        if len(counts) > 500:\n"
        "            pipe.execute()\n",
        "{MINUTE: HOUR, HOUR: 24 * HOUR}", "{HOUR: 24 * HOUR, MINUTE: HOUR}",
    ),
    wrong(
        15, "resends a message under its name", "fifth chat message", ADMIT,
        "    values = [now(), LIMIT, MINUTE, uuid4().hex]\n"
        "    try:\n"
        "        remaining, wait = ADMIT([log], values)\n"
        "    except __import__('redis').ConnectionError:\n"
        "        remaining, wait = ADMIT([log], values)\n",
        "limit - used - 1", "limit - redis.call('ZCARD', log)",
    ),
    wrong(
        16, "answers a retry from its ledger", "away during a retried award",
        "    checkpoint = int(CHECKPOINT_IF",
        "    with connect() as db:\n"
        "        if db.execute('SELECT 1 FROM changes WHERE id = ?', [award_id]).fetchone():\n"
        "            return record(player, points, award_id)\n"
        "    checkpoint = int(CHECKPOINT_IF",
    ),
    wrong(
        16, "500 in an outage", "Catch your client's error",
        "@app.errorhandler(redis.ConnectionError)\n", "",
    ),
    wrong(
        16, "waits for Redis", "your Redis client retries by itself",
        "NoBackoff(), 0", "NoBackoff(), -1",
    ),
    wrong(
        16, "loads its script once", "Load them again on NOSCRIPT",
        "def read(", "r.script_load(AWARD.script)\n\n\ndef read(",
        "AWARD(keys, [player, points, DAY, 2 * WEEK])",
        "r.evalsha(AWARD.sha, 3, *keys, player, points, DAY, 2 * WEEK)",
    ),
    wrong(
        17, "500 when full", "OOM error. Catch it",
        "@app.errorhandler(redis.OutOfMemoryError)\n", "",
    ),
    wrong(17, "deletes first", "stored more in the key chat:", "#!lua\nlocal log", "local log"),
    wrong(
        17, "reads in a transaction", "everything inside MULTI",
        "r.pipeline(transaction=False)", "r.pipeline()",
    ),
    wrong(
        18, "only writes rebuild", "must notice that Redis is behind",
        "if int(checkpoint or 0) >= position:", "if True:",
    ),
    wrong(
        18, "no check of the position", "Apply each row exactly once",
        "~= tonumber(position) then return end", "> 1000 then return end",
    ),
    wrong(18, "rebuilds into this week", "each award with its time", "weekly(at)", "weekly(now())"),
    wrong(
        18, "Redis before the commit", "The ledger and Redis disagree",
        "        return balance + points\n",
        "        position, at = db.execute('SELECT MAX(position), at FROM changes').fetchone()\n"
        "        if not award_id:\n"
        "            values = [position, player, points, at + WEEK]\n"
        "            APPLY([CHECKPOINT, ALL_TIME, weekly(at)], values)\n"
        "        return balance + points\n",
    ),
    wrong(
        18, "rebuilds 13 days", "A rebuilt week lasts",
        "week_of(at) + 2 * WEEK", "week_of(at) + 2 * WEEK if now() - at < 13 * WEEK / 7 else 1",
    ),
    wrong(
        18, "reads the balance before it locks", "Lock the ledger before you read",
        'db.execute("BEGIN IMMEDIATE")', 'award_id and db.execute("BEGIN IMMEDIATE")',
    ),
    wrong(
        19, "a page's name is cut at a colon", "GET /visitors",
        "{day}:{page}", "{day}:{page.split(':')[0]}",
    ),
    wrong(
        19, "no streak for account 0", "streak: the status is 400",
        "whole(account, 0,", "whole(account, 1,",
    ),
]
# fmt: on
