"""Shares in a Kafka topic. The key is the article, so an article keeps to one partition."""

import logging
import time
from collections.abc import Iterable, Mapping
from typing import Any

from helpers._core import checks
from helpers._core.batches import steps
from helpers._core.optional import needs
from helpers._core.shares import check_shares
from helpers.ingest._messages import MAX_BATCH, Message, encode
from helpers.trending import Share

log = logging.getLogger("helpers.ingest")


def library() -> Any:
    """Import confluent-kafka only when it is used, so that Streams work without it."""
    note = "It has no wheel for Windows on ARM, and Redis Streams work without it. "
    with needs("confluent-kafka", "Kafka", note):
        import confluent_kafka
    return confluent_kafka


class KafkaProducer:
    """Sends shares to ``topic``. ``settings`` are librdkafka's, such as ``bootstrap.servers``."""

    def __init__(self, settings: Mapping[str, Any], topic: str) -> None:
        self._topic = checks.text("topic", topic)
        defaults = {
            "enable.idempotence": True,
            "delivery.timeout.ms": 30_000,
            "partitioner": "murmur2_random",  # The same partition as a Java producer would choose.
        }
        self._producer = library().Producer({**defaults, **settings})

    def send(self, shares: Iterable[Share]) -> None:
        """Return once Kafka has stored every share. After a ``ConnectionError``, send again."""
        batch = check_shares(shares)
        errors = []

        def delivered(error: Any, _message: Any) -> None:
            if error:
                errors.append(error.str())

        for step in steps(batch, MAX_BATCH):
            for share in step:
                self._producer.produce(
                    self._topic, encode(share), key=share.article, on_delivery=delivered
                )
            self._producer.flush()
            if errors:
                raise ConnectionError(f"Kafka did not confirm every share: {errors[0]}")


class KafkaSource:
    """One member of the consumer group ``group``. Kafka shares the partitions out among them."""

    def __init__(
        self, settings: Mapping[str, Any], topic: str, group: str, batch: int = 500
    ) -> None:
        self._topic = checks.text("topic", topic)
        self._batch = checks.whole("batch", batch, 1, MAX_BATCH)
        self._kafka = library()
        defaults = {"auto.offset.reset": "earliest", "session.timeout.ms": 10_000}
        # Left to itself, the client commits on a timer, whether Redis has counted or not.
        required = {"group.id": checks.text("group", group), "enable.auto.commit": False}
        self._consumer = self._kafka.Consumer({**defaults, **settings, **required})
        self._fetched: list[Any] = []
        self._to_commit: dict[int, int] = {}  # partition: the offset of its next message
        self._consumer.subscribe([topic], on_revoke=self._give_up)

    def poll(self, wait: float = 0.2) -> list[Message]:
        """Gather messages until the batch is full, or for ``wait`` seconds."""
        deadline = time.monotonic() + checks.positive("wait", wait)
        while len(self._fetched) < self._batch and (left := deadline - time.monotonic()) > 0:
            message = self._consumer.poll(left)
            if message is None:
                break
            if message.error():
                self._survive(message.error())
            else:
                self._fetched.append(message)
        fetched, self._fetched = self._fetched, []
        self._to_commit.update({m.partition(): m.offset() + 1 for m in fetched})
        return [
            Message(f"{self._topic}/{m.partition()}/{m.offset()}", m.value() or b"")
            for m in fetched
        ]

    def commit(self) -> None:
        """Move the group past what was polled. If Kafka refuses, the next commit tries again."""
        if not self._to_commit:
            return
        offsets = [self._kafka.TopicPartition(self._topic, *at) for at in self._to_commit.items()]
        try:
            results = self._consumer.commit(offsets=offsets, asynchronous=False)
        except self._kafka.KafkaException as failure:
            self._survive(failure.args[0])
        else:
            self._to_commit = {at.partition: at.offset for at in results if at.error}

    def partitions(self) -> list[int]:
        """The partitions that this member has now. It joins its group as it polls."""
        return sorted(assigned.partition for assigned in self._consumer.assignment())

    def close(self) -> None:
        """Leave the group at once, and commit nothing."""
        self._consumer.close()

    def _give_up(self, _consumer: Any, revoked: list[Any]) -> None:
        """In a rebalance, a partition's next owner starts from its last commit."""
        gone = {assigned.partition for assigned in revoked}
        self._fetched = [m for m in self._fetched if m.partition() not in gone]
        self._to_commit = {p: at for p, at in self._to_commit.items() if p not in gone}

    def _survive(self, error: Any) -> None:
        if error.fatal():
            raise self._kafka.KafkaException(error)
        log.warning("Kafka reported: %s", error.str())
