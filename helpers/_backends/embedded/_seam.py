"""Where the course extends fakeredis. No other file touches its private parts."""

import time
from collections import defaultdict
from collections.abc import Generator
from typing import Any

import hiredis
import redis
from fakeredis import FakeRedisConnection, FakeServer
from fakeredis._commands import Key, Signature
from fakeredis._core import CommandItem, Database
from fakeredis._helpers import OK, SimpleError, SimpleString
from fakeredis._socket import FakeSocket
from redis.backoff import NoBackoff
from redis.retry import Retry

from helpers._backends.embedded import _bits, _hll, _wording
from helpers._backends.resp import Error, Reply, Status
from helpers._core.client import Client
from helpers._core.times import ClockFn

# Redis counts whole milliseconds. fakeredis adds floats, which land a hair to either side.
_HALF_A_MILLISECOND = 0.0005
LARGEST_STRING = 16 * 2**20
_REDIS_LARGEST_STRING = 512 * 2**20

# fakeredis keeps one table of commands for the whole process. These are for our sockets alone.
_STRING: Any = (Key(bytes),)
_WORDS: Any = (bytes,)
_SIGNATURES = {
    name: Signature(name, name, _STRING, rest)
    for name, rest in [
        ("pfadd", _WORDS),
        ("pfcount", _STRING),
        ("pfmerge", _STRING),
        ("bitfield_ro", _WORDS),
    ]
}


class EmbeddedServer(FakeServer):
    """A Redis in this process. ``clock`` may be replaced at any time; ``None`` is real time."""

    def __init__(self, clock: ClockFn | None = None) -> None:
        super().__init__(version=(7, 0))
        self.clock = clock
        self.dbs = defaultdict(lambda: _Database(self))

    def client(self, **options: Any) -> Client:
        """A redis-py client, which speaks RESP2 unless ``options`` say otherwise."""
        options = {"protocol": 2, "retry": Retry(NoBackoff(), 0), **options}
        pool = redis.ConnectionPool(connection_class=_Connection, server=self, **options)
        return redis.Redis.from_pool(pool)

    def session(self) -> "_Session":
        """A connection without redis-py: ``execute([b"GET", b"k"])`` returns the wire's reply."""
        return _Session(self, 0, client_class=redis.Redis, client_info={"resp": 2})


class _Database(Database):
    def __init__(self, server: EmbeddedServer) -> None:
        self._server = server
        super().__init__(server.lock)

    @property
    def time(self) -> float:
        clock = self._server.clock
        return round((self._real_time if clock is None else clock()) * 1000) / 1000

    @time.setter
    def time(self, seconds: float) -> None:
        self._real_time = seconds or time.time()

    def expired(self, item: Any) -> bool:
        return item.expireat is not None and item.expireat < self.time + _HALF_A_MILLISECOND

    def _remove_expired(self) -> None:
        heap = self._expiry_heap
        if heap and heap[0][0] < self.time + _HALF_A_MILLISECOND:
            super()._remove_expired()
            # That leaves the keys that are due this very millisecond.
            if heap and heap[0][0] < self.time + _HALF_A_MILLISECOND:
                self._dict = {k: item for k, item in self._dict.items() if not self.expired(item)}


class _Socket(FakeSocket):
    """The server's end of a connection. Commands, pipelines and Lua all call these methods."""

    def _parse_commands(self) -> Generator[None, Any, None]:
        # fakeredis copies the rest of its buffer for every argument, which long commands feel.
        reader = hiredis.Reader()
        while True:
            reader.feed((yield))
            while (command := reader.gets()) is not False:
                self._process_command(command)

    def _name_to_func(self, cmd_name: str) -> tuple[Any, Signature]:
        if cmd_name in _SIGNATURES:
            return getattr(self, cmd_name), _SIGNATURES[cmd_name]
        return super()._name_to_func(cmd_name)

    def _process_command(self, fields: list[bytes]) -> None:
        self._fields = fields
        super()._process_command(fields)

    def _worded(self, result: Any) -> Any:
        if not isinstance(result, SimpleError):
            return result
        return SimpleError(_wording.corrected(result.value, self._fields))

    def _decode_result(self, result: Any) -> Any:
        return super()._decode_result(self._worded(result))

    def _unknown_command(self, command: str, args: str | None = None) -> SimpleError:
        if self._fields[0].lower() != command.encode():  # from a script, or a subcommand
            return super()._unknown_command(command, args)
        return SimpleError(_wording.unknown_command(self._fields))

    def _run_command(self, func: Any, sig: Signature, args: list[Any], from_script: bool) -> Any:
        try:
            return super()._run_command(func, sig, args, from_script)
        except _hll.BadSketch as error:
            return SimpleError(str(error))

    def pfadd(self, key: CommandItem, *elements: bytes) -> int:
        changed = _hll.add(key.get(_hll.EMPTY), elements)
        if changed is None and key:
            return 0
        key.update(changed or _hll.EMPTY)
        return 1

    def pfcount(self, *keys: CommandItem) -> int:
        if len(keys) > 1:
            return _hll.count_union([key.get(_hll.EMPTY) for key in keys])
        total, cached = _hll.count(keys[0].get(_hll.EMPTY))
        if keys[0] and cached != keys[0].value:
            keys[0].update(cached)
        return total

    def pfmerge(self, dest: CommandItem, *sources: CommandItem) -> SimpleString:
        dest.update(_hll.merge(dest.get(_hll.EMPTY), [key.value for key in sources if key]))
        return OK

    def setbit(self, key: CommandItem, offset: int, value: int) -> int:
        _check_size(offset // 8 + 1)
        return super().setbit(key, offset, value)

    def setrange(self, key: CommandItem, offset: int, value: bytes) -> int:
        if value and offset + len(value) <= _REDIS_LARGEST_STRING:
            _check_size(offset + len(value))
        return super().setrange(key, offset, value)

    def bitfield(self, key: CommandItem, *args: bytes) -> Any:
        # A trial on a copy, because Redis writes nothing if any part of the command is wrong.
        trial = CommandItem(key.key, self._db, default=key.value)
        replies = super().bitfield(trial, *args)
        if trial.is_modified:
            key.update(trial.value)
        return replies

    def bitfield_ro(self, key: CommandItem, *args: bytes) -> Any:
        if {b"SET", b"INCRBY"} & set(map(bytes.upper, args)):
            raise SimpleError("ERR BITFIELD_RO only supports the GET subcommand")
        return self.bitfield(key, *args)

    def _bitfield_get(self, key: CommandItem, encoding: Any, offset: int) -> int:
        return _bits.read(key.get(b""), offset, encoding.size, encoding.signed)

    def _bitfield_set(
        self,
        key: CommandItem,
        encoding: Any,
        offset: int,
        overflow: bytes,
        value: int | None = None,
        incr: int = 0,
    ) -> int | None:
        _check_size((offset + encoding.size + 7) // 8)
        old = self._bitfield_get(key, encoding, offset)
        wanted = old + incr if value is None else value if encoding.signed else value % 2**64
        new = _bits.fit(wanted, encoding.size, encoding.signed, overflow)
        key.update(_bits.write(key.get(b""), offset, encoding.size, old if new is None else new))
        return new if value is None or new is None else old

    def bitpos(self, key: CommandItem, bit: int, *args: bytes) -> int:
        # fakeredis checks the arguments, on an empty string. Its search is slow and inexact.
        super().bitpos(CommandItem(key.key, self._db, default=b"" if key else None), bit, *args)
        if not key:
            return -bit
        in_bits = len(args) == 3 and args[2].upper() == b"BIT"
        return _bits.position(key.value, bit, [int(end) for end in args[:2]], in_bits)

    def bitcount(self, key: CommandItem, *args: bytes) -> int:
        super().bitcount(CommandItem(key.key, self._db, default=b"" if key else None), *args)
        if not key:
            return 0
        in_bits = len(args) == 3 and args[2].upper() == b"BIT"
        return _bits.count(key.value, [int(end) for end in args[:2]], in_bits)

    def bitop(self, op_name: bytes, dst: CommandItem, *keys: CommandItem) -> int:
        if keys and op_name.upper() not in (b"AND", b"OR", b"XOR", b"NOT"):
            raise SimpleError("ERR syntax error")
        return super().bitop(op_name, dst, *keys)

    @staticmethod
    def _bitop(op: Any, *keys: CommandItem) -> bytes:
        return _bits.combine(op, [key.get(b"") for key in keys])

    # fakeredis rounds these three deadlines down to a whole second.
    def setex(self, key: CommandItem, seconds: int, value: bytes) -> SimpleString:
        super().setex(key, seconds, value)
        key.expireat = self._db.time + seconds
        return OK

    def psetex(self, key: CommandItem, ms: int, value: bytes) -> SimpleString:
        super().psetex(key, ms, value)
        key.expireat = self._db.time + ms / 1000
        return OK

    def getex(self, key: CommandItem, *args: bytes) -> Any:
        before = key.expireat
        value = super().getex(key, *args)
        if not args:
            key.expireat = before
        elif len(args) == 2:
            unit, amount = args[0].upper(), int(args[1])
            start = 0 if unit.endswith(b"AT") else self._db.time
            key.expireat = start + (amount / 1000 if unit.startswith(b"P") else amount)
        return value

    def ttl(self, key: CommandItem) -> int:
        return self._deadline(key, self._db.time, 1000)

    def pttl(self, key: CommandItem) -> int:
        return self._deadline(key, self._db.time, 1)

    def expiretime(self, key: CommandItem) -> int:
        return self._deadline(key, 0, 1000)

    def pexpiretime(self, key: CommandItem) -> int:
        return self._deadline(key, 0, 1)

    @staticmethod
    def _deadline(key: CommandItem, since: float, unit_ms: int) -> int:
        if not key or key.expireat is None:
            return -1 if key else -2
        return (round((key.expireat - since) * 1000) + unit_ms // 2) // unit_ms

    def flushdb(self, *args: bytes) -> SimpleString:
        return super().flushdb(*(word for word in args if word.upper() != b"SYNC"))

    def time(self) -> list[bytes]:
        seconds, microseconds = divmod(round(self._db.time * 1000) * 1000, 1_000_000)
        return [b"%d" % seconds, b"%d" % microseconds]


def _check_size(size: int) -> None:
    if size > LARGEST_STRING:
        raise SimpleError(_wording.too_large(size, LARGEST_STRING))


class _Session(_Socket):
    def execute(self, command: list[bytes]) -> Reply:
        assert self.responses is not None
        self._process_command(command)
        if self.responses.empty():
            return Error("ERR this command gives no reply")
        reply = self.responses.get()
        while not self.responses.empty():
            self.responses.get()
        return reply

    def _decode_result(self, result: Any) -> Reply:
        if isinstance(result, list):
            return [self._decode_result(item) for item in result]
        if isinstance(result, SimpleString):
            return Status(result.value.decode(errors="replace"))
        return Error(self._worded(result).value) if isinstance(result, SimpleError) else result


class _Connection(FakeRedisConnection):
    def _connect(self) -> _Socket:
        assert self._server is not None
        if not self._server.connected:
            raise redis.ConnectionError("the embedded server is switched off")
        return _Socket(
            self._server, self.db, client_class=redis.Redis, client_info=self._client_info
        )
