"""Telling another process where a test's server or cluster is."""

from typing import NamedTuple

import pytest
import redis

on_a_server_and_a_cluster = pytest.mark.parametrize(
    "flavour", ["redis", pytest.param("cluster", marks=pytest.mark.thorough)]
)


class Address(NamedTuple):
    flavour: str
    url: str

    def client(self):
        kind = redis.RedisCluster if self.flavour == "cluster" else redis.Redis
        return kind.from_url(self.url)


def emptied(shared_server, flavour):
    address = Address(flavour, shared_server(flavour).url)
    with address.client() as r:
        r.flushall()
    return address
