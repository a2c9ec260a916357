"""Refusing a second object that would use one name's keys with other options."""

import math
import time
from collections.abc import Callable

from .client import Client, as_text
from .sending import send

RENEW_AFTER = 60


class Options:
    """The options that decide what a name's keys mean, and the key that records them.

    The first write makes the record, also for keys that are already there. With a ``ttl``, it is
    checked and renewed at most once a minute, so that other calls stay one round trip. With a
    ``ttl`` of 0 it never expires, and is read only until it matches.
    """

    def __init__(self, r: Client, key: str, ttl: float = 0, **options: object) -> None:
        self._r, self.key, self._ttl = r, key, int(ttl)
        self._text = " ".join(f"{name}={value}" for name, value in options.items())
        self._recorded, self._renew_at = "", -math.inf

    def claim(self) -> None:
        """Before a write: record the options, or raise ``ValueError`` if others are recorded."""
        if (now := time.monotonic()) < self._renew_at:
            return
        self.check()  # First, because a full server refuses even a SET that changes nothing.
        if not self._recorded:
            send(self._r, "SET", self.key, self._text, "NX", once=False)
            self.check()
        if self._ttl:
            send(self._r, "EXPIRE", self.key, self._ttl, once=False)
            self._renew_at = now + min(RENEW_AFTER, self._ttl / 4)

    def check(self, can_read: Callable[[dict[str, str]], bool] | None = None) -> None:
        """Before a read: raise if other options are recorded, unless ``can_read`` allows them."""
        if (self._recorded == self._text and not self._ttl) or self._is_allowed_by(can_read):
            return
        self._recorded = as_text(send(self._r, "GET", self.key, once=False) or "")
        if self._recorded not in ("", self._text) and not self._is_allowed_by(can_read):
            raise ValueError(
                f"this name is in use with {self._recorded}, not {self._text}. "
                f"Use the same options or another name. They are recorded in {self.key}"
            )

    def forget(self) -> None:
        send(self._r, "UNLINK", self.key)
        self._recorded, self._renew_at = "", -math.inf

    def _is_allowed_by(self, can_read: Callable[[dict[str, str]], bool] | None) -> bool:
        if can_read is None or not self._recorded:
            return False
        return can_read(dict(option.split("=") for option in self._recorded.split()))
