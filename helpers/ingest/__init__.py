"""Carrying shares from where they happen to the trending boards, through Kafka or a Redis Stream.

A producer sends shares. A ``Consumer`` takes them from a source, has Redis count them, and only
then commits. After a crash they come again, and a high-water mark that the board
keeps with its counts stops them from counting twice.
"""

from helpers.ingest._aside import Rejected, SetAside
from helpers.ingest._consumer import Consumer, Source
from helpers.ingest._kafka import KafkaProducer, KafkaSource, import_kafka
from helpers.ingest._messages import Message, decode, encode
from helpers.ingest._streams import StreamProducer, StreamSource

__all__ = [
    "Consumer",
    "KafkaProducer",
    "KafkaSource",
    "Message",
    "Rejected",
    "SetAside",
    "Source",
    "StreamProducer",
    "StreamSource",
    "decode",
    "encode",
    "import_kafka",
]
