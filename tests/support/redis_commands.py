"""Seeded Redis commands, mostly right and sometimes spoilt, to send to two servers alike.

In a pattern, ``a|b`` is one of them, ``[...]`` may be left out, ``_`` joins words that go
together, and ``<name>`` is drawn from ``WORDS``.
"""

import re

WORDS = {
    "s": "s1 s2",
    "b": "b1 b2 s1",
    "h": "h1 h2",
    "l": "l1 l2",
    "t": "t1 t2",
    "z": "z1 z2",
    "zt": "z1 z2 z1 z2 t1 absent",
    "p": "p1 p2",
    "x": "x1 x1 x1 x2",
    "key": "s1 s2 b1 h1 l1 t1 z1 p1 x1 absent",
    "m": "a b c d ab 1 2 10 é",
    "value": "a hello 5 -3 0 0.1 10.5 1e3 007 9223372036854775807 é \0\x7f \0",
    "int": "0 1 2 3 -1 -2 5 -7 100",
    "count": "0 1 1 2 3 10 -1",
    "big": "1 -1 7 0 9223372036854775807 -9223372036854775808",
    "fraction": "0.1 0.2 -0.3 1 1.5 1e-5 3.0e3 1234567.891 1e17 0.333333333333333333 -10.5 1e-20",
    "score": "0 1 1 2 -1 0.1 0.2 1.5 -0 1e15 1e17 9007199254740993 1e-7 inf -inf 1772409601.123",
    "bound": "-inf +inf -inf +inf 0 1 (1 (0 2 0.1 (0.2 (inf 1e15",
    "lex": "- + - + [a (a [b (c [é [",
    "weight": "1 -1 0 2 0.5 0.1 inf",
    "offset": "0 1 7 8 13 31 40 100",
    "field": "u1 u4 u8 i5 i8 i16 u63 i64",
    "place": "0 3 8 #0 #1 #2",
    "amount": "0 1 -1 100 200 -200 1099511627776 9223372036854775807",
    "glob": "* a* ? [ab]* *1 [^a] s? \\a",
    "id": "1-0 1-1 2-0 2 3-5 4-0 5-0 6-1 9-0 0-0",
    "new": "1-1 2-0 2-* 3-5 4 5-0 5-* 6-1 7-* 9-0 9-* 0-0 0-*",
    "from": "- - 0 1 2-0 (2-0 (1 5",
    "to": "+ + 9 2 3-5 (5-0 (5",
    "g": "g g g other",
    "c": "ann bo",
    "idle": "0 0 0 99999999",
    "side": "LEFT RIGHT",
}
JUNK = ["", "x", "-1", "0", "1.5", " 1", "1_0", "-0", "nan", "9" * 20, "NX", "COUNT"]

PATTERNS = {
    "strings": """
        SET <s> <value>; SET <s> <value> [NX|XX] [GET] [EX_<ttl>|PX_<ms>|EXAT_<at>|KEEPTTL]
        GET|GETDEL|STRLEN|INCR|DECR <s>; GETSET|SETNX|APPEND <s> <value>; MGET <key> <s>
        MSET|MSETNX <s> <value> [<s>_<value>]; INCRBY|DECRBY <s> <big>; INCRBYFLOAT <s> <fraction>
        INCRBYFLOAT s3 <fraction>; SETEX <s> <ttl> <value>; PSETEX <s> <ms> <value>
        GETEX <s> [EX_<ttl>|PX_<ms>|EXAT_<at>|PERSIST|EXAT_1]; GETRANGE|SUBSTR <s> <int> <int>
        SETRANGE <s> <offset> <value>; LCS s1 s2 [LEN|IDX]; ECHO <value>; PING [<value>]
    """,
    "keys": """
        SET <s> <value>; ZADD <z> <int> <m>; RPUSH <l> <m>; HSET <h> <m> <int>; SADD <t> <int>
        DEL|UNLINK|EXISTS|TOUCH <key> [<key>]; TYPE|TTL|PTTL|PERSIST|EXPIRETIME|PEXPIRETIME <key>
        EXPIRE <key> <ttl>|<ttl>|0|-5 [NX|XX|GT|LT] [XX]; PEXPIRE <key> <ms> [NX|XX|GT|LT]
        EXPIREAT <key> <at>|1 [NX|XX|GT|LT]; PEXPIREAT <key> <at>000; RENAME|RENAMENX <key> <key>
        COPY <key> <key> [REPLACE]; KEYS <glob>; DBSIZE; RANDOMKEY; FLUSHDB [SYNC|ASYNC]
        SCAN 0 COUNT 1000 [MATCH_<glob>] [TYPE_zset|TYPE_string]
        SORT|SORT_RO <l>|<z> [LIMIT_<count>_<count>] [DESC] [ALPHA]; SORT <l> ALPHA STORE <key>
    """,
    "bitmaps": """
        SETBIT <b> <offset> 0|1|1; GETBIT <b> <offset>; SET <b> <value>; GET|STRLEN <b>
        BITCOUNT <b> [<int>_<int>|<int>_<int>_BIT|<int>_<int>_BYTE]
        BITPOS <b> 0|1 [<int>|<int>_<int>|<int>_<offset>_BIT]; BITOP AND|OR|XOR <b> <b> [<b>|absent]
        BITOP NOT <b> <b>; BITFIELD|BITFIELD_RO <b> GET <field> <place>
        BITFIELD <b> [OVERFLOW_WRAP|OVERFLOW_SAT|OVERFLOW_FAIL] SET|INCRBY <field> <place> <amount>
        PFADD <p> [<m>] [<value>]; PFCOUNT <p> [<p>]; PFMERGE <p> [<p>] [<p>]
    """,
    "hashes": """
        HSET|HMSET <h> <m> <value> [<m>_<int>]; HSETNX <h> <m> <value>; HMGET|HDEL <h> <m> [<m>]
        HGET|HEXISTS|HSTRLEN <h> <m>; HGETALL|HKEYS|HVALS|HLEN <h>; HINCRBY <h> <m> <big>
        HINCRBYFLOAT <h> <m>|a <fraction>; HRANDFIELD <h> [<int>|<int>_WITHVALUES]
        HSCAN <h> 0 [MATCH_<glob>] [COUNT_2]
    """,
    "lists": """
        LPUSH|RPUSH|RPUSH|LPUSHX|RPUSHX <l> <m> [<m>] [<m>]; LPOP|RPOP <l> [<count>]; LLEN <l>
        LRANGE|LTRIM <l> <int> <int>; LINDEX <l> <int>; LSET|LREM <l> <int> <m>; RPOPLPUSH <l> <l>
        LINSERT <l> BEFORE|AFTER <m> <m>; LPOS <l> <m> [RANK_<int>] [COUNT_<count>] [MAXLEN_<count>]
        LMOVE <l> <l> <side> <side>; LMPOP 2 <l> <l> <side> [COUNT_<count>]
    """,
    "sets": """
        SADD|SADD|SREM|SMISMEMBER <t> <m> [<m>] [<m>]; SISMEMBER <t> <m>; SCARD|SMEMBERS <t>
        SINTER|SUNION|SDIFF <t> [<t>] [absent]; SINTERSTORE|SUNIONSTORE|SDIFFSTORE <key> <t> [<t>]
        SINTERCARD 2 <t> <t> [LIMIT_<count>]; SMOVE <t> <t> <m>; SRANDMEMBER <t> [<int>]
        SPOP <t> 0|100; SSCAN <t> 0 COUNT 100 [MATCH_<glob>]
    """,
    "sorted sets": """
        ZADD <z> <score> <m> <score> <m>; ZADD <z> <int> <m> <int> <m>; SADD t1 <m>
        ZADD <z> [NX|XX] [GT|LT] [CH] [INCR] <score> <m>; ZINCRBY <z> <score>|<fraction> <m>
        ZSCORE|ZRANK|ZREVRANK <z> <m>; ZMSCORE|ZREM <z> <m> [<m>]; ZCARD <z>
        ZRANGE <z> <int> <int> [REV] [WITHSCORES]; ZREVRANGE <z> <int> <int> [WITHSCORES]
        ZRANGE <z> <bound> <bound> BYSCORE [REV] [LIMIT_<count>_<count>] [WITHSCORES]
        ZRANGEBYSCORE|ZREVRANGEBYSCORE <z> <bound> <bound> [WITHSCORES] [LIMIT_<count>_<count>]
        ZRANGESTORE <z> <z> <int>_<int>|<bound>_<bound>_BYSCORE [REV] [LIMIT_<count>_<count>]
        ZCOUNT|ZREMRANGEBYSCORE <z> <bound> <bound>; ZREMRANGEBYRANK <z> <int> <int>
        ZPOPMIN|ZPOPMAX <z> [<count>]; ZMPOP 2 <z> <z> MIN|MAX [COUNT_<count>]
        ZUNIONSTORE|ZINTERSTORE <z> 2 <zt> <zt> [WEIGHTS_<weight>_<weight>] [AGGREGATE_MIN]
        ZUNION|ZINTER 3 <zt> <zt> <zt> [AGGREGATE_MAX|AGGREGATE_SUM] [WITHSCORES]
        ZDIFF 2 <zt> <zt> [WITHSCORES]; ZDIFFSTORE <z> 2 <zt> <zt>; EXPIRE <z> <ttl>
        ZINTERCARD 2 <zt> <zt> [LIMIT_<count>]; ZRANDMEMBER <z> [<int>|<int>_WITHSCORES]
        ZSCAN <z> 0 [MATCH_<glob>] [COUNT_2]
    """,
    "names in order": """
        ZADD names 0 <m> 0 <m>; ZLEXCOUNT|ZREMRANGEBYLEX names <lex> <lex>
        ZRANGEBYLEX|ZREVRANGEBYLEX names <lex> <lex> [LIMIT_<count>_<count>]
        ZRANGE names <lex> <lex> BYLEX [REV] [LIMIT_<count>_<count>]
    """,
    "streams": """
        XADD <x> <new> <m> <value>; XADD x1 <next> <m> <value> [<m>_<m>]; XLEN <x>
        XADD <x> [NOMKSTREAM] MAXLEN_<count>|MAXLEN_~_3|MINID_<id> <new> <m> <m>
        XDEL <x> <id> [<id>]; XACK <x> <g> <id> [<id>]
        XRANGE <x> <from> <to> [COUNT_<count>]; XREVRANGE <x> <to> <from> [COUNT_<count>]
        XTRIM <x> MAXLEN_<count>|MAXLEN_=_2|MAXLEN_~_1|MAXLEN_~_0|MINID_<id>|MINID_~_<id>
        XREAD [COUNT_<count>] STREAMS <x>_<id>|x1_x2_<id>_$
        XGROUP CREATE <x> <g> 0|0|$|<id> [MKSTREAM]
        XGROUP SETID <x> <g> <id>|$; XGROUP CREATECONSUMER|DELCONSUMER <x> <g> <c>
        XREADGROUP GROUP <g> <c> [COUNT_<count>] STREAMS <x> >; XGROUP DESTROY <x> other
        XREADGROUP GROUP <g> <c> [COUNT_<count>] [NOACK] STREAMS <x> >|0|<id>
        XPENDING <x> <g> [<from>_<to>_<count>|IDLE_<idle>_-_+_10|-_+_10_<c>]
        XCLAIM <x> <g> <c> <idle> <id> [<id>] [JUSTID] [FORCE] [RETRYCOUNT_5]
        XAUTOCLAIM <x> <g> <c> <idle> 0|<id> [COUNT_<count>] [JUSTID]; XINFO GROUPS|STREAM <x>
        XINFO CONSUMERS <x> <g>
    """,
}


def commands(dice, family, count, spoilt=0.15):
    """``count`` commands of a family, each a list of bytes."""
    patterns = [part.split() for part in re.split("[;\n]", PATTERNS[family]) if part.strip()]
    for number in range(count):
        # A family's first patterns store things, so they come first.
        pattern = dice.choice(patterns[:2] if number < 4 else patterns)
        words = [dice.choice(pattern[0].split("|"))]
        for part in pattern[1:]:
            if part[0] != "[" or dice.random() < 0.5:
                chosen = dice.choice(part.strip("[]").split("|")).split("_")
                words += [_filled(dice, word, number) for word in chosen]
        # An order by name is promised only among equal scores.
        if dice.random() < spoilt and words[:2] != ["ZADD", "names"]:
            _spoil(dice, words)
        if not _is_left_to_chance(words):
            yield [word.encode() for word in words]


def _is_left_to_chance(words):
    name = words[0].upper()
    return (name == "SPOP" and len(words) == 2) or ("SCAN" in name and "-1" in words[1:3])


def _filled(dice, word, number):
    return re.sub(r"<(\w+)>", lambda found: _draw(dice, found[1], number), word)


def _draw(dice, name, number):
    # Deadlines lie far apart, so that the moment at which each server hears of one cannot matter.
    seconds = 100_000 + 1000 * (dice.randrange(100) * 100 + number)
    made = {"ttl": seconds, "ms": seconds * 1000, "at": 4 * 10**9 + seconds, "next": number + 1}
    return str(made[name]) if name in made else dice.choice(WORDS[name].split(" "))


def _spoil(dice, words):
    at = dice.randrange(1, len(words) + 1)
    slip = dice.choice(["junk", "junk", "key", "drop", "case"])
    if slip == "junk":
        words[at : at + 1] = [dice.choice(JUNK)]
    elif slip == "key":
        words[1:2] = [dice.choice(["text", "list", "absent"])]
    elif slip == "drop":
        del words[max(at, 2) - 1 :]
    else:
        words[:] = [word.lower() for word in words]
