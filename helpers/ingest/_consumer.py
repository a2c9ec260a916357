"""The loop that every source shares: poll, count, commit."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from threading import Event
from typing import Protocol

from .._core import checks
from .._core.client import REDIS_FAILURES
from ..trending import Outcome, Share
from ._aside import Rejected, SetAside
from ._messages import DeletedMessage, Message, decode

CAUSES = {
    "malformed": "they are not valid shares",
    "late": "they are too old for the board",
    "future": "they are more than skew seconds ahead, so check the producer's clock",
}

log = logging.getLogger(__spec__.parent)


class Source(Protocol):
    """Delivers each message again and again, to some consumer, until one commits it."""

    def poll(self, wait: float) -> list[Message]:
        """The next batch, which may be empty, after waiting for about ``wait`` seconds at most."""

    def commit(self) -> None:
        """Declare everything that ``poll`` has returned to be done."""


class Recorder(Protocol):
    def record(self, shares: Iterable[Share]) -> list[Outcome]: ...


class Consumer:
    """Counts the messages of ``source`` into ``shares``, usually a ``Trending``.

    A share counts once, however long after a crash it comes again. A message that cannot be
    counted goes to ``aside``, and is logged.
    Give each thread its own consumer and source.
    """

    def __init__(self, source: Source, shares: Recorder, aside: SetAside) -> None:
        if not hasattr(source, "poll") or not hasattr(source, "commit"):
            raise TypeError(f"source must have poll and commit, unlike a {type(source).__name__}")
        if not hasattr(shares, "record"):
            raise TypeError(f"shares must be a board such as Trending, not {type(shares).__name__}")
        checks.instance("aside", aside, SetAside, "a SetAside")
        self._source, self._shares, self._aside = source, shares, aside
        self._batch: list[Message] = []

    def step(self, wait: float = 0.2) -> Counter[str]:
        """Handle one batch, and return how many of its messages had each outcome.

        If Redis fails, this raises, and the next step starts with the same batch.
        """
        checks.positive("wait", wait)
        # Polling past an unfinished batch would let the next commit skip it.
        self._batch = self._batch or self._source.poll(wait)
        outcomes = self.count(self._batch)
        self._source.commit()  # Last: a crash before this line loses nothing.
        self._batch = []
        return outcomes

    def count(self, messages: Sequence[Message]) -> Counter[str]:
        """Count messages without committing them: a step that crashes just before its end."""
        readable, shares, rejected = [], [], []
        for message in messages:
            try:
                shares.append(_share_in(message))
                readable.append(message)
            except ValueError as error:
                rejected.append(Rejected(*message, "malformed", str(error)))

        outcomes = self._shares.record(shares)
        for message, outcome in zip(readable, outcomes, strict=True):
            if outcome in ("late", "future"):
                rejected.append(Rejected(*message, outcome))
        self._aside.add(rejected)
        for reason, number in Counter(message.reason for message in rejected).items():
            log.warning("%d messages were set aside as %s: %s", number, reason, CAUSES[reason])
        return Counter([*outcomes, *["malformed"] * (len(messages) - len(readable))])

    def run(self, stop: Event, retry_after: float = 1.0) -> None:
        """Step until ``stop`` is set. While Redis fails, log it and try again."""
        checks.positive("retry_after", retry_after)
        while not stop.is_set():
            try:
                self.step()
            except REDIS_FAILURES as error:
                log.warning("Redis failed, so the batch waits: %s", error)
                stop.wait(retry_after)


def _share_in(message: Message) -> Share:
    if isinstance(message, DeletedMessage):
        raise ValueError("it was deleted from the stream before it was committed")
    return decode(message.body)
