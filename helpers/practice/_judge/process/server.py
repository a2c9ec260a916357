"""The judge's Redis: its clock, its connections, and its contents as plain Python."""

import time
from collections.abc import Collection, Hashable
from copy import deepcopy
from typing import Any

from helpers._backends import REFUSED_IN_CHECKS, EmbeddedServer, Error, RealDatabase, Session
from helpers._core.client import Client
from helpers.practice._authoring import START, Bits, Database, Sketch, Stream, ZSet
from helpers.practice._judge.messages import LOOPBACK
from helpers.practice._judge.process.metering import Executed, LoadedLua, MeteredSession

MAX_CONNECTIONS = 16
# The commonest commands that change nothing. After any other, the contents are read afresh.
_READS = frozenset(
    b"BITCOUNT BITPOS EXISTS GET GETBIT HGET HGETALL HMGET MGET PTTL SCARD SISMEMBER SMEMBERS TTL"
    b" ZCARD ZCOUNT ZMSCORE ZRANGE ZRANGEBYSCORE ZRANK ZREVRANGE ZREVRANGEBYSCORE ZREVRANK ZSCORE"
    b" MULTI WATCH UNWATCH".split()
)


class Server:
    """A new embedded server, or the private real one at ``port``. Time stands still on both."""

    def __init__(self, port: int | None) -> None:
        self.now: float = START
        #: When the command that is running now began.
        self.busy_since: float | None = None
        self.is_real = port is not None
        self._connections: dict[Hashable, MeteredSession] = {}
        self.lua = LoadedLua()
        #: What the latest call of ``execute`` ran.
        self.executed: list[Executed] = []
        #: Each key's value and TTL as they were last read, until something may have changed them.
        self._seen: dict[bytes, tuple[Any, int]] | None = None
        if port is None:
            self._embedded = EmbeddedServer(lambda: self.now)
            self._pooled = self._embedded.client()
            # Going to the pool and back costs more than most commands.
            self._r: Client = self._pooled.client()
        else:
            self._real = RealDatabase(f"redis://{LOOPBACK}:{port}/0", private=True)
            self._real.clock = lambda: self.now
            self._r = self._pooled = self._real.client(decode_responses=False)
            self._r.function_flush()  # They are left from another answer.
        self._compiler = self.plain_session()

    @property
    def limit_met(self) -> str:
        """What an answer asked for that the embedded server cannot do, even if it hid the error."""
        return "" if self.is_real else self._embedded.limit_met

    def execute(self, connection: Hashable, command: list[bytes]) -> Any:
        """An answer's command. An error comes back as a value."""
        self.executed = []
        if command[0].upper() in REFUSED_IN_CHECKS:
            return Error(f"ERR {command[0].decode()} is not available in exercises")
        if command[0].upper() not in _READS:
            self._seen = None
        if connection not in self._connections:
            if len(self._connections) >= MAX_CONNECTIONS:
                self._connections.pop(next(iter(self._connections))).close()
            self._connections[connection] = self.session()
        self.busy_since = time.monotonic()
        try:
            reply = self._connections[connection].execute(command)
        finally:
            self.busy_since = None
        self.executed = self._connections[connection].executed
        return reply

    def session(self, plain: Session | None = None) -> MeteredSession:
        """A connection on this clock that refuses nothing, and whose replies are the wire's."""
        return MeteredSession(plain or self.plain_session(), self._compiler, self.lua)

    def plain_session(self) -> Session:
        return self._real.session() if self.is_real else self._embedded.session()

    def disconnect(self, connections: Collection[Hashable]) -> None:
        for connection in self._connections.keys() & connections:
            self._connections.pop(connection).close()

    def close(self) -> None:
        self.disconnect(list(self._connections))
        self._compiler.close()
        self._r.close()
        self._pooled.close()
        if self.is_real:
            self._real.close()

    def reset(self) -> None:
        self._r.flushdb()
        self.now, self._seen = START, None

    def advance(self, seconds: float) -> None:
        self.now, self._seen = self.now + seconds, None
        if self.is_real:
            self._real.expire_due_keys()

    def store(self, key: str, value: Any, ttl: float | None) -> None:
        self._seen = None
        pipe = self._r.pipeline(transaction=False).delete(key)
        if not isinstance(value, dict | set | list):
            pipe.set(key, value)
        elif not value:
            pass
        elif isinstance(value, Bits):
            for offset in value:
                pipe.setbit(key, offset, 1)
        elif isinstance(value, ZSet):
            pipe.zadd(key, value)
        elif isinstance(value, dict):
            pipe.hset(key, mapping=value)
        elif isinstance(value, Sketch):
            pipe.pfadd(key, *value)
        elif isinstance(value, Stream):
            for number, fields in enumerate(value, 1):
                pipe.xadd(key, fields, f"{number}-0")
            pipe.xgroup_create(key, value.group, "0")
            if value.pending:
                pipe.xreadgroup(value.group, "doomed", {key: ">"}, count=len(value.pending))
        elif isinstance(value, set):
            pipe.sadd(key, *value)
        else:
            pipe.rpush(key, *value)
        if ttl is not None:
            pipe.pexpire(key, round(ttl * 1000))
        pipe.execute()

    def contents(self, model: Database) -> Database:
        """What is stored. Only ``model`` can tell which strings are meant as bitmaps."""
        db = Database()
        db.now = self.now
        if self._seen is None:
            self._seen = {
                raw: (self._read(raw), self._r.pttl(raw)) for raw in sorted(self._r.keys())
            }
        for raw, (value, left) in self._seen.items():
            key = _text(raw)
            db[key] = (
                _string(value, model.get(key)) if isinstance(value, bytes) else deepcopy(value)
            )
            if left >= 0:
                db.expire(key, left / 1000)
        return db

    def _read(self, key: bytes) -> Any:
        r = self._r
        match r.type(key):
            case b"zset":
                return ZSet({_text(m): s for m, s in r.zrange(key, 0, -1, withscores=True)})
            case b"hash":
                return {_text(field): _text(value) for field, value in r.hgetall(key).items()}
            case b"set":
                return set(map(_text, r.smembers(key)))
            case b"list":
                return list(map(_text, r.lrange(key, 0, -1)))
            case b"stream":
                rows = [{_text(f): _text(v) for f, v in row.items()} for _, row in r.xrange(key)]
                stream = Stream(rows, "")
                stream.pending = [{} for g in r.xinfo_groups(key) for _ in range(g["pending"])]
                return stream
        data = r.get(key) or b""
        if data.startswith(b"HYLL") and len(data) > 16:
            # Its items are gone for good, so stand-ins make up the count.
            return Sketch(map(str, range(min(r.pfcount(key), 1_000_000))))
        return data


def _string(data: bytes, expected: Any) -> Any:
    if isinstance(expected, Bits):
        ones = ((at, byte) for at, byte in enumerate(data) if byte)
        return Bits(8 * at + bit for at, byte in ones for bit in range(8) if byte & 128 >> bit)
    return data if isinstance(expected, bytes) else _text(data)


def _text(data: bytes) -> str:
    return data.decode(errors="backslashreplace")
