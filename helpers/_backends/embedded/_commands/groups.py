"""Following a stream, alone or in a consumer group."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from fakeredis._helpers import OK, SimpleString

from helpers._backends.embedded._commands.arguments import integer, options
from helpers._backends.embedded._commands.base import Peer, command
from helpers._backends.embedded._commands.streams import (
    LAST_ID,
    Group,
    Id,
    Pending,
    StoredStream,
    bound,
    exact_id,
    is_id,
    now,
    written,
)
from helpers._backends.embedded._errors import SYNTAX, CommandError, Limit, text

_NO_STREAM = (
    "ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to "
    "use the MKSTREAM option to create an empty stream automatically."
)


@command("xread", "xreadgroup")
def follow(c: Peer, *args: bytes) -> Any:
    given, keys, words = _reading_options(c, args)
    count = max(integer(given[b"COUNT"][0]), 0) if b"COUNT" in given else 0
    reader = given.get(b"GROUP")
    starts = [_start(c, key, word, reader) for key, word in zip(keys, words, strict=True)]

    def attempt(_is_first: bool) -> Any:
        found: list[Any] = []
        for key, after in zip(keys, starts, strict=True):
            stream = c.read(key, StoredStream)
            if reader:
                ids = _deliver(c, key, reader, after, count, b"NOACK" not in given)
            else:
                ids = stream.between(after + 1, LAST_ID, count) if stream else []
            if ids or (reader and after is not None):
                found.append([key, list(map(stream.entry, ids))])
        return (found if c._resp_version == 2 else dict(found)) or None

    if b"BLOCK" not in given:
        return attempt(True)
    return c._blocking(int(given[b"BLOCK"][0]) / 1000, attempt)


def _reading_options(
    c: Peer, args: Sequence[bytes]
) -> tuple[dict[bytes, Sequence[bytes]], Sequence[bytes], Sequence[bytes]]:
    given, at = {}, 0
    known = {b"COUNT": 1, b"BLOCK": 1, b"GROUP": 2, b"NOACK": 0, b"STREAMS": 1}
    for option, values in options(args, known):
        at += 1 + len(values)
        given[option] = values
        if option == b"STREAMS":
            break
        if option == b"COUNT":
            integer(values[0])
        elif option == b"BLOCK":
            if c._script_resp:
                raise CommandError(
                    f"ERR {c.name.upper()} command is not allowed with BLOCK option from scripts"
                )
            if integer(values[0], "ERR timeout is not an integer or out of range") < 0:
                raise CommandError("ERR timeout is negative")
        elif c.name == "xread":
            raise CommandError(
                f"ERR The {option.decode()} option is only supported by XREADGROUP. "
                "You called XREAD instead."
            )
    if b"STREAMS" not in given:
        raise CommandError(SYNTAX)
    rest = args[at - 1 :]
    if len(rest) % 2:
        raise CommandError(
            "ERR Unbalanced XREAD list of streams: "
            "for each stream key an ID or '$' must be specified."
        )
    if c.name == "xreadgroup" and b"GROUP" not in given:
        raise CommandError("ERR Missing GROUP option for XREADGROUP")
    return given, rest[: len(rest) // 2], rest[len(rest) // 2 :]


def _start(c: Peer, key: bytes, word: bytes, reader: Sequence[bytes] | None) -> Any:
    """The id to read on from, or ``None`` for what is new to the group."""
    stream = c.read(key, StoredStream)
    if reader:
        _group(c, key, reader[0], " in XREADGROUP with GROUP option")
    if word == b"$" and reader:
        raise CommandError(
            "ERR The $ ID is meaningless in the context of XREADGROUP: you want to read the "
            "history of this consumer by specifying a proper ID, or use the > ID to get new "
            "messages. The $ ID would just return an empty result set."
        )
    if word == b">" and not reader:
        raise CommandError(
            "ERR The > ID can be specified only when calling XREADGROUP using the "
            "GROUP <group> <consumer> option."
        )
    if word == b"$":
        return stream.last_id if stream else 0
    return None if word == b">" else exact_id(word)


def _deliver(
    c: Peer, key: bytes, reader: Sequence[bytes], after: Id | None, count: int, tracks: bool
) -> list[Id]:
    (stream, group), consumer = _group(c, key, reader[0]), reader[1]
    if after is None:
        ids = stream.between(group.last_id + 1, LAST_ID, count)
        for which in ids:
            if group.entries_read is None or _has_gaps(stream, which):
                group.entries_read = _position(stream, which)
            else:
                group.entries_read += 1
            group.last_id = which
            if tracks:
                group.pending[which] = Pending(consumer, now(c))
    else:
        ids = [i for i in _pending_of(group, consumer) if i > after][: count or None]
        for which in stream.fields.keys() & ids:
            group.pending[which].delivered_at = now(c)
            group.pending[which].deliveries += 1
    if ids or after is not None:
        group.consumers[consumer] = now(c)
    return ids


@command("xack")
def acknowledge(c: Peer, key: bytes, name: bytes, *words: bytes) -> int:
    stream = c.read(key, StoredStream)
    if not stream or name not in stream.groups:
        return 0
    pending = stream.groups[name].pending
    return sum(pending.pop(which, None) is not None for which in list(map(exact_id, words)))


@command("xpending")
def list_pending(c: Peer, key: bytes, name: bytes, *args: bytes) -> list[Any]:
    if not args:
        pending = _group(c, key, name)[1].pending
        if not pending:
            return [0, None, None, None]
        counts = sorted(Counter(one.consumer for one in pending.values()).items())
        ends = written(min(pending)), written(max(pending))
        return [len(pending), *ends, [[consumer, b"%d" % n] for consumer, n in counts]]
    idle = 0
    if 3 <= len(args) <= 6 and args[0].upper() == b"IDLE":
        idle, args = integer(args[1]), args[2:]
    if not 3 <= len(args) <= 6:
        raise CommandError(SYNTAX)
    count, first, last = max(integer(args[2]), 0), bound(args[0]), bound(args[1], is_end=True)
    group = _group(c, key, name)[1]
    rows: list[Any] = []
    for which in _pending_of(group, args[3]) if len(args) > 3 else sorted(group.pending):
        one = group.pending[which]
        waited = max(now(c) - one.delivered_at, 0)
        if first <= which <= last and waited >= idle and len(rows) < count:
            rows.append([written(which), one.consumer, waited, one.deliveries])
    return rows


@command("xclaim")
def claim(c: Peer, key: bytes, name: bytes, consumer: bytes, idle: bytes, *args: bytes) -> Any:
    stream, group = _group(c, key, name)
    least = integer(idle, "ERR Invalid min-idle-time argument for XCLAIM")
    count = next((at for at, word in enumerate(args) if not is_id(word)), len(args))
    known = {b"FORCE": 0, b"JUSTID": 0, b"IDLE": 1, b"TIME": 1, b"RETRYCOUNT": 1, b"LASTID": 1}
    given: dict[bytes, int] = {}
    for option, values in options(args[count:], known, "ERR Unrecognized XCLAIM option '{}'"):
        if option == b"LASTID":
            given[option] = exact_id(values[0])
        else:
            error = f"ERR Invalid {option.decode()} option argument for XCLAIM"
            given[option] = integer(values[0], error) if values else 1
    group.last_id = max(group.last_id, given.get(b"LASTID", 0))
    moment = given.get(b"TIME", now(c) - given.get(b"IDLE", 0))
    claimed = []
    for which in map(exact_id, args[:count]):
        if which not in stream.fields:
            group.pending.pop(which, None)
            continue
        if which not in group.pending and b"FORCE" in given:
            group.pending[which] = Pending(consumer, moment)
        elif which not in group.pending or now(c) - group.pending[which].delivered_at < least:
            continue
        one = _hand_over(c, group, which, consumer, counts=b"JUSTID" not in given)
        if 0 <= moment <= now(c):
            one.delivered_at = moment
        if given.get(b"RETRYCOUNT", -1) >= 0:
            one.deliveries = given[b"RETRYCOUNT"]
        claimed.append(which)
    return list(map(written if b"JUSTID" in given else stream.entry, claimed))


@command("xautoclaim")
def claim_idle(c: Peer, key: bytes, name: bytes, consumer: bytes, *args: bytes) -> list[Any]:
    least = integer(args[0], "ERR Invalid min-idle-time argument for XAUTOCLAIM")
    first, count, only_ids = bound(args[1]), 100, False
    for option, values in options(args[2:], {b"COUNT": 1, b"JUSTID": 0}):
        if option == b"COUNT":
            count = integer(values[0], "ERR COUNT must be > 0", 1)
        else:
            only_ids = True
    stream, group = _group(c, key, name)
    claimed: list[Id] = []
    deleted: list[bytes] = []
    cursor = 0
    for tried, which in enumerate(sorted(i for i in group.pending if i >= first)):
        if tried == 10 * count or len(claimed) + len(deleted) == count:
            cursor = which
            break
        if which not in stream.fields:
            del group.pending[which]
            deleted.append(written(which))
        elif now(c) - group.pending[which].delivered_at >= least:
            _hand_over(c, group, which, consumer, counts=not only_ids)
            claimed.append(which)
    return [written(cursor), list(map(written if only_ids else stream.entry, claimed)), deleted]


@command("xgroup|create", "xgroup|setid")
def place_group(c: Peer, key: bytes, name: bytes, word: bytes, *args: bytes) -> SimpleString:
    creates, makes_stream, read = c.name == "xgroup|create", False, -1
    action = c.name.partition("|")[2].upper()
    error = f"ERR unknown subcommand or wrong number of arguments for '{action}'. Try XGROUP HELP."
    known = {b"ENTRIESREAD": 1, b"MKSTREAM": 0} if creates else {b"ENTRIESREAD": 1}
    for option, values in options(args, known, error):
        if option == b"MKSTREAM":
            makes_stream = True
        elif (read := integer(values[0])) < -1:
            raise CommandError("ERR value for ENTRIESREAD must be positive or -1")
    stored = c.read(key, StoredStream)
    if not stored and not makes_stream:
        raise CommandError(_NO_STREAM)
    stream = stored or StoredStream()
    group = Group(0, None) if creates else _named_group(stream, key, name)
    last_id = stream.last_id if word == b"$" else exact_id(word) if creates else bound(word)
    if creates and name in stream.groups:
        raise CommandError("BUSYGROUP Consumer Group name already exists")
    group.last_id, group.entries_read = last_id, None if read < 0 else read
    stream.groups[name] = group
    if not stored:
        c.update(key, stream)
    return OK


@command("xgroup|destroy", "xgroup|createconsumer", "xgroup|delconsumer")
def change_group(c: Peer, key: bytes, name: bytes, consumer: bytes = b"") -> int:
    if not (stream := c.read(key, StoredStream)):
        raise CommandError(_NO_STREAM)
    if c.name == "xgroup|destroy":
        c._db.wake_all()
        return int(stream.groups.pop(name, None) is not None)
    group = _named_group(stream, key, name)
    if c.name == "xgroup|createconsumer":
        is_new = consumer not in group.consumers
        group.consumers.setdefault(consumer, now(c))
        return int(is_new)
    group.consumers.pop(consumer, None)
    return len([group.pending.pop(which) for which in _pending_of(group, consumer)])


@command("xinfo|stream", "xinfo|groups", "xinfo|consumers")
def describe(c: Peer, key: bytes, *args: bytes) -> Any:
    if not (stream := c.read(key, StoredStream)):
        raise CommandError("ERR no such key")
    if c.name == "xinfo|groups":
        return [c.mapping(_group_facts(stream, name).items()) for name in sorted(stream.groups)]
    if c.name == "xinfo|consumers":
        group = _named_group(stream, key, args[0])
        facts = (
            {b"name": name, b"pending": len(_pending_of(group, name)), b"idle": now(c) - seen}
            for name, seen in sorted(group.consumers.items())
        )
        return [c.mapping(one.items()) for one in facts]
    if args and args[0].upper() == b"FULL":
        raise Limit("the embedded Redis has no XINFO STREAM FULL")
    if args:
        raise CommandError(
            "ERR unknown subcommand or wrong number of arguments for 'STREAM'. Try XINFO HELP."
        )
    return c.mapping(_stream_facts(stream).items())


def _stream_facts(stream: StoredStream) -> dict[bytes, Any]:
    ids = stream.ids
    return {
        b"length": len(ids),
        b"radix-tree-keys": len(stream.node_sizes),
        b"radix-tree-nodes": len(stream.node_sizes) + 1,
        b"last-generated-id": written(stream.last_id),
        b"max-deleted-entry-id": written(stream.last_deleted),
        b"entries-added": stream.added,
        b"recorded-first-entry-id": written(ids[0] if ids else 0),
        b"groups": len(stream.groups),
        b"first-entry": stream.entry(ids[0]) if ids else None,
        b"last-entry": stream.entry(ids[-1]) if ids else None,
    }


def _group_facts(stream: StoredStream, name: bytes) -> dict[bytes, Any]:
    group = stream.groups[name]
    read = group.entries_read
    if read is None or not stream.added or _has_gaps(stream, group.last_id):
        read = _position(stream, group.last_id)
    return {
        b"name": name,
        b"consumers": len(group.consumers),
        b"pending": len(group.pending),
        b"last-delivered-id": written(group.last_id),
        b"entries-read": group.entries_read,
        b"lag": None if read is None else stream.added - read,
    }


def _has_gaps(stream: StoredStream, start: Id) -> bool:
    return bool(stream.ids) and max(stream.ids[0], start) <= stream.last_deleted


def _position(stream: StoredStream, which: Id) -> int | None:
    """How many entries had been added by this one, where that can be told without counting."""
    if not stream.added or which == stream.last_id or (not stream.ids and which < stream.last_id):
        return stream.added
    if which < stream.last_id and stream.last_deleted < stream.ids[0] >= which:
        return stream.added - len(stream.ids) + (which == stream.ids[0])
    return None


def _group(c: Peer, key: bytes, name: bytes, context: str = "") -> tuple[StoredStream, Group]:
    stream = c.read(key, StoredStream)
    if not stream or name not in stream.groups:
        missing = f"key '{text(key)}' or consumer group '{text(name)}'"
        raise CommandError(f"NOGROUP No such {missing}{context}")
    return stream, stream.groups[name]


def _named_group(stream: StoredStream, key: bytes, name: bytes) -> Group:
    if name not in stream.groups:
        missing = f"consumer group '{text(name)}' for key name '{text(key)}'"
        raise CommandError(f"NOGROUP No such {missing}")
    return stream.groups[name]


def _pending_of(group: Group, consumer: bytes) -> list[Id]:
    return sorted(which for which, one in group.pending.items() if one.consumer == consumer)


def _hand_over(c: Peer, group: Group, which: Id, consumer: bytes, counts: bool) -> Pending:
    group.consumers[consumer] = now(c)
    group.pending[which] = Pending(consumer, now(c), group.pending[which].deliveries + counts)
    return group.pending[which]
