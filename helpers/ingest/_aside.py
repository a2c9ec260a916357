"""Where the messages that cannot be counted go: a dead-letter queue of bounded size."""

import base64
import json
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from .._core import checks
from .._core.batches import steps
from .._core.client import Client, as_text, check_client
from .._core.keys import key
from .._core.lua import EVICTION_LUA, Script
from .._core.options import Options
from .._core.sending import send
from .._core.windows import CHECK_KEY
from ._messages import MAX_POLL, VERSION

REASONS = ("malformed", "late", "future")
BODY_BYTES, DETAIL_CHARACTERS = 2_000, 200
PER_STEP = 250

SET_ASIDE = Script(__file__, EVICTION_LUA, "set_aside.lua", repeatable=True)


class Rejected(NamedTuple):
    """A message that was set aside. ``reason`` is "malformed", "late" or "future"."""

    position: str
    body: bytes
    reason: str
    detail: str = ""


class SetAside:
    """Counts rejected messages by reason, and keeps the newest ``keep`` of them.

    A message that is delivered again while it is among those is not counted again. A name
    has the ``keep`` of its first writer, and another raises ``ValueError``.
    """

    def __init__(self, r: Client, name: str, keep: int = 10_000) -> None:
        self._r = check_client(r)
        self.name = checks.text("name", name)
        # With less than a batch, a redelivered batch would push its own messages out.
        self.keep = checks.whole("keep", keep, MAX_POLL, 1_000_000)
        parts = ("manifest", "counts", "seen", "messages")
        self._keys = [key("aside", (name,), part) for part in parts]
        self._manifest, self._counts, _, self._messages = self._keys
        self._options = Options(r, key("aside", (name,), "options"), keep=self.keep)

    def add(self, rejected: Sequence[Rejected]) -> None:
        """Set messages aside. Only the first 2,000 bytes of a body are kept."""
        rows = [_row(message) for message in rejected]
        for step in steps(rows, PER_STEP):
            self._options.claim()
            words = [word for row in step for word in row]
            SET_ASIDE(self._r, self._keys, [self.keep, *words])

    def counts(self) -> dict[str, int]:
        """How many messages have ever been set aside, for each reason."""
        counts = send(self._r, "HMGET", self._counts, *REASONS, once=False)
        if not any(counts):
            CHECK_KEY(self._r, [self._manifest, self._counts])
        return {reason: int(count or 0) for reason, count in zip(REASONS, counts, strict=True)}

    def latest(self, n: int = 10) -> list[Rejected]:
        """The last ``n`` messages that were set aside, newest first."""
        n = checks.whole("n", n, 1, self.keep)
        rows = send(self._r, "LRANGE", self._messages, 0, n - 1, once=False)
        if not rows:
            CHECK_KEY(self._r, [self._manifest, self._messages])
        return [_read(as_text(stored)) for stored in rows]


def _row(message: Rejected) -> tuple[str, str, str]:
    """The message's identity, its reason, and its stored form."""
    position, body, reason, detail = message
    checks.one_of("reason", reason, REASONS)
    # A topic that is deleted and made again reuses its positions, hence the checksum.
    identity = f"{position} {zlib.crc32(body)}"
    printable = base64.b64encode(body[:BODY_BYTES]).decode()
    stored = [VERSION, position, printable, reason, detail[:DETAIL_CHARACTERS]]
    return identity, reason, json.dumps(stored)


def _read(stored: str) -> Rejected:
    _version, position, printable, reason, detail = json.loads(stored)
    return Rejected(position, base64.b64decode(printable), reason, detail)
