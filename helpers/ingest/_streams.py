"""Shares in a Redis Stream: the same promise as Kafka's, with no second system to run."""

import math
import secrets
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from redis.client import NEVER_DECODE
from redis.exceptions import ResponseError

from helpers._core import checks
from helpers._core.client import REDIS_FAILURES, Client, as_text, check_client
from helpers._core.keys import key
from helpers._core.shares import check_shares
from helpers.ingest._messages import MAX_BATCH, Message, encode
from helpers.trending import Share

GROUP, FIELD = "counters", b"share"


def _stream_key(name: str) -> str:
    return key("stream", (checks.text("name", name),))


class StreamProducer:
    """Adds shares to the stream called ``name``."""

    def __init__(self, r: Client, name: str) -> None:
        self._r = check_client(r)
        self.key = _stream_key(name)

    def send(self, shares: Iterable[Share]) -> None:
        """Return once Redis has every share. After an error, send them again."""
        pipe = self._r.pipeline(transaction=False)
        for share in check_shares(shares):
            pipe.xadd(self.key, {FIELD: encode(share)})
        pipe.execute()


class StreamSource:
    """One consumer in the stream's one group.

    :param claim_after: for how many seconds another consumer may hold a message without
        committing it, before this one takes it over.
    """

    def __init__(self, r: Client, name: str, batch: int = 500, claim_after: float = 10) -> None:
        self._r = check_client(r)
        self.key = _stream_key(name)
        self._batch = checks.whole("batch", batch, 1, MAX_BATCH)
        if checks.number("claim_after", claim_after) < 0:
            raise ValueError(f"claim_after must be 0 or more, not {claim_after}")
        self._claim_after_ms = math.ceil(claim_after * 1000)
        self._me = secrets.token_hex(8)
        self._cursor = "0-0"
        self._to_commit: list[str] = []

    def poll(self, wait: float = 0.2) -> list[Message]:
        """Take messages that were abandoned, or else wait up to ``wait`` seconds for new ones."""
        wait_ms = math.ceil(checks.positive("wait", wait) * 1000)
        try:
            entries = self._abandoned() or self._new(wait_ms)
        except ResponseError as error:
            if "NOGROUP" not in str(error):
                raise
            self._create_group()
            entries = self._new(wait_ms)
        self._to_commit += [as_text(id_) for id_, _ in entries]
        return [Message(f"{self.key}/{as_text(id_)}", f.get(FIELD, b"")) for id_, f in entries]

    def commit(self) -> None:
        """Delete and acknowledge what was polled, so that the stream holds only work to do."""
        if self._to_commit:
            # In this order: after a crash between the two, XAUTOCLAIM drops the deleted entries.
            self._r.xdel(self.key, *self._to_commit)
            self._r.xack(self.key, GROUP, *self._to_commit)
            self._to_commit = []

    def close(self) -> None:
        """Leave the group, unless that would drop messages that are not yet committed."""
        with suppress(*REDIS_FAILURES):
            if not self._r.xpending_range(self.key, GROUP, "-", "+", 1, self._me):
                self._r.xgroup_delconsumer(self.key, GROUP, self._me)

    def _abandoned(self) -> list[Any]:
        claim = (self.key, GROUP, self._me, self._claim_after_ms, self._cursor)
        cursor, entries, *_deleted = self._undecoded("XAUTOCLAIM", *claim, "COUNT", self._batch)
        self._cursor = as_text(cursor)
        return list(entries)

    def _new(self, wait_ms: int) -> list[Any]:
        read = ("GROUP", GROUP, self._me, "COUNT", self._batch, "BLOCK", wait_ms)
        reply = self._undecoded("XREADGROUP", *read, "STREAMS", self.key, ">")
        if not reply:
            return []
        # redis-py gives [[key, entries]], {key: entries} or {key: [entries]}, as it is set up.
        [(_, entries)] = reply.items() if isinstance(reply, dict) else reply
        return list(entries[0] if entries and isinstance(entries[0], list) else entries)

    def _create_group(self) -> None:
        try:
            self._r.xgroup_create(self.key, GROUP, id="0", mkstream=True)
        except ResponseError as error:
            if "BUSYGROUP" not in str(error):  # Another consumer was quicker.
                raise

    def _undecoded(self, *command: str | int) -> Any:
        # A decoding client would raise for the whole batch if one body were not UTF-8.
        return self._r.execute_command(*command, **{NEVER_DECODE: True})
