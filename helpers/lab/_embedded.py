"""The embedded backend: a Redis inside this process."""

import fakeredis

from helpers._core.client import Client


def embedded_client(decode_responses: bool = True) -> Client:
    """A client of a new, empty, private server."""
    return fakeredis.FakeRedis(server=fakeredis.FakeServer(), decode_responses=decode_responses)
