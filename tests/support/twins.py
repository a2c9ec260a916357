"""The embedded server and a real one side by side, compared reply by reply on the wire."""

from helpers._backends import EmbeddedServer, Error

_UNORDERED = {b"KEYS", b"SMEMBERS", b"SINTER", b"SUNION", b"SDIFF", b"SPOP"}
_RANDOM = {b"RANDOMKEY", b"SRANDMEMBER", b"HRANDFIELD", b"ZRANDMEMBER"}
_DEADLINES = {b"TTL": 300, b"EXPIRETIME": 300, b"PTTL": 300_000, b"PEXPIRETIME": 300_000}
_OF_THE_MOMENT = {b"idle", b"radix-tree-keys", b"radix-tree-nodes"}
_READERS = {
    "string": b"GET",
    "hash": b"HGETALL",
    "set": b"SMEMBERS",
    "list": b"LRANGE 0 -1",
    "zset": b"ZRANGE 0 -1 WITHSCORES",
    "stream": b"XRANGE - +",
}


class Difference(AssertionError):
    pass


class Twins:
    def __init__(self, real_session):
        self._real, self._embedded = real_session, EmbeddedServer().session()

    def __call__(self, *words):
        """Send a command to both, and return the reply that they agree on."""
        command = [word if isinstance(word, bytes) else str(word).encode() for word in words]
        real = _settled(command, self._real.execute(command))
        embedded = _settled(command, self._embedded.execute(command))
        slack = _DEADLINES.get(command[0].upper())
        if slack and all(isinstance(n, int) and n > 0 for n in (real, embedded)):
            embedded = real if abs(real - embedded) < slack else embedded
        if real != embedded:
            raise Difference(f"{command[:14]}\n  real:     {real}\n  embedded: {embedded}")
        return real

    def watched(self, *words):
        """Send a command, and compare whether it counts as a change to each key that it names."""
        self("WATCH", *words)
        reply = self(*words)
        self("MULTI")
        self("EXEC")
        return reply

    def compare_contents(self):
        for key in self("KEYS", "*"):
            name, *rest = _READERS[self("TYPE", key).text].split()
            self(name, key, *rest)
            self("TTL", key)


def _settled(command, reply):
    """Without what Redis leaves to chance: a set's order, a random choice, an idle time."""
    name = command[0].upper()
    if isinstance(reply, Error):
        return reply
    if name in _RANDOM:
        return len(reply) if isinstance(reply, list) else type(reply)
    if not isinstance(reply, list):
        return reply
    if name in _UNORDERED:
        return sorted(reply)
    if name in (b"SCAN", b"SSCAN"):
        return [reply[0], sorted(reply[1])]
    if name == b"XPENDING" and len(command) > 3:
        return [[*row[:2], *row[3:]] for row in reply]
    if name == b"XINFO":
        rows = reply if reply and isinstance(reply[0], list) else [reply]
        pairs = (pair for row in rows for pair in zip(row[::2], row[1::2], strict=True))
        return [pair for pair in pairs if pair[0] not in _OF_THE_MOMENT]
    return reply
