"""Where the course extends fakeredis. No other file touches its private parts."""

import time
from collections import defaultdict
from collections.abc import Generator
from typing import Any

import hiredis
import redis
from fakeredis import FakeRedisConnection, FakeServer
from fakeredis._commands import SUPPORTED_COMMANDS, Key, Signature
from fakeredis._core import CommandItem, Database
from fakeredis._helpers import OK, QUEUED, NoResponse, SimpleError, SimpleString
from fakeredis._msgs import FLAG_LEAVE_EMPTY_VAL
from fakeredis._socket._resp import convert_to_resp2
from redis.backoff import NoBackoff
from redis.retry import Retry

from helpers._backends.embedded import _bits, _catalogue, _hll, _wording
from helpers._backends.embedded._errors import Limit, wrong_arity
from helpers._backends.embedded._family import METHODS, command
from helpers._backends.embedded._scripts import Programs, Scripts
from helpers._backends.resp import Error, Reply, Status
from helpers._core.client import Client
from helpers._core.times import ClockFn

# Redis counts whole milliseconds. fakeredis adds floats, which land a hair to either side.
_HALF_A_MILLISECOND = 0.0005
_NEVER_QUEUED = {"exec", "discard", "multi", "watch", "quit", "reset"}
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
        self.real_time = time.time()
        self.is_full = False
        self.programs: Programs | None = None
        #: The error of each command that asked for more than a stand-in can do.
        self.limits_met: list[str] = []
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
        return round((self._server.real_time if clock is None else clock()) * 1000) / 1000

    @time.setter
    def time(self, seconds: float) -> None:
        """fakeredis would set it, but it is the server's."""

    def expired(self, item: Any) -> bool:
        return item.expireat is not None and item.expireat < self.time + _HALF_A_MILLISECOND

    def _remove_expired(self) -> None:
        heap = self._expiry_heap
        if heap and heap[0][0] < self.time + _HALF_A_MILLISECOND:
            super()._remove_expired()
            # That leaves the keys that are due this very millisecond.
            if heap and heap[0][0] < self.time + _HALF_A_MILLISECOND:
                self._dict = {k: item for k, item in self._dict.items() if not self.expired(item)}


class _Socket(Scripts):
    """The server's end of a connection. Commands, pipelines and Lua all call these methods."""

    def _parse_commands(self) -> Generator[None, Any, None]:
        # fakeredis copies the rest of its buffer for every argument, which long commands feel.
        reader = hiredis.Reader()
        while True:
            reader.feed((yield))
            while (command := reader.gets()) is not False:
                self._process_command(command)

    def _process_command(self, fields: list[bytes]) -> None:
        if not fields:
            return
        server = self._server
        with server.lock:
            while server.closed_sockets:
                if closed := server.closed_sockets.pop()():
                    closed._cleanup(server)
            server.real_time = time.time()
            try:
                found = self._admit(fields)
            except SimpleError as refusal:
                result: Any = self._refuse(refusal, fields)
            else:
                if self._transaction is None or found.name in _NEVER_QUEUED:
                    result = self._perform(found, fields)
                else:
                    self._transaction.append((found, fields))
                    result = QUEUED
        is_silent = self._reply_off or self._reply_skip or isinstance(result, NoResponse)
        self._reply_skip, self._reply_skip_next = self._reply_skip_next, False
        if not is_silent:
            self.put_response(self._decode_result(result))

    def _admit(self, words: list[bytes]) -> _catalogue.Command:
        found = _catalogue.find(words)
        if found is None:
            raise _catalogue.unknown(words)
        if not found.takes(len(words)):
            raise wrong_arity(found.name)
        self._authorise(words)
        if self._transaction is not None and "no_multi" in found.flags:
            raise SimpleError("ERR Command not allowed inside a transaction")
        if self._pubsub and found.name not in self.ACCEPTED_COMMANDS_WHILE_PUBSUB:
            raise SimpleError(
                f"ERR Can't execute '{found.name}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / "
                "PING / QUIT / RESET are allowed in this context"
            )
        return found

    def _refuse(self, refusal: SimpleError, words: list[bytes]) -> SimpleError:
        if words[0].lower() == b"exec":
            return self._exec_abort(refusal.value)
        self._transaction_failed = self._transaction is not None
        return refusal

    def _perform(self, found: _catalogue.Command, words: list[bytes]) -> Any:
        args = words[2:] if "|" in found.name else words[1:]
        items: list[CommandItem] = []
        self._subkey_events = []
        try:
            if method := METHODS.get(found.name):
                result = method(self, *args)
            else:
                name = found.name.replace("|", " ")
                sig = _SIGNATURES.get(name) or SUPPORTED_COMMANDS.get(name)
                if sig is None:
                    raise Limit(f"the embedded Redis has no {name.upper()}")
                applied = sig.apply(args, self._db, self.version)
                if len(applied) == 1:
                    result = applied[0]
                else:
                    items = applied[1]
                    result = getattr(self, sig.func_name)(*applied[0])
            if self._resp_version == 2:
                result = convert_to_resp2(result)
        except Limit as limit:
            self._server.limits_met.append(limit.value)
            result = limit
        except SimpleError as error:
            result = SimpleError(_wording.corrected(error.value, words))
        except _hll.BadSketch as error:
            result = SimpleError(str(error))
        for item in items:
            item.writeback(remove_empty_val=FLAG_LEAVE_EMPTY_VAL not in sig.flags)
        if items:
            self._keyspace_notifications(items, found.name.encode())
        return result

    @command("exec")
    def _exec(self) -> Any:
        queued, failed, spoilt = self._transaction, self._transaction_failed, self._watch_notified
        if queued is None:
            raise SimpleError("ERR EXEC without MULTI")
        self._forget_transaction()
        self._clear_watches()
        if failed:
            raise SimpleError("EXECABORT Transaction discarded because of previous errors.")
        if spoilt:
            return None
        self._in_transaction = True
        try:
            return [self._perform(found, words) for found, words in queued]
        finally:
            self._in_transaction = False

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
        raise Limit(_wording.too_large(size, LARGEST_STRING))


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
        return Error(result.value) if isinstance(result, SimpleError) else result


class _Connection(FakeRedisConnection):
    def _connect(self) -> _Socket:
        assert self._server is not None
        if not self._server.connected:
            raise redis.ConnectionError("the embedded server is switched off")
        return _Socket(
            self._server, self.db, client_class=redis.Redis, client_info=self._client_info
        )
