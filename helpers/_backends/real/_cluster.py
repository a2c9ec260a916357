"""The rules for someone's Redis Cluster: those for a database, with the keys on many nodes."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import redis
from redis.exceptions import RedisClusterException

from helpers._backends.errors import BackendError, RefusedCommand
from helpers._backends.real._address import SECONDS_TO_ANSWER, Address
from helpers._backends.real._database import Prepared
from helpers._backends.real._guest import Guest, shown_key
from helpers._backends.real._lua import LEDGER
from helpers._core.client import Client

_LOOKING = b"SLOTS SHARDS NODES INFO MYID KEYSLOT COUNTKEYSINSLOT GETKEYSINSLOT".split()
_WAY_OUT = "Or unset COURSE_CLUSTER to use the embedded Redis."


class _ClusterGuest(Guest):
    def __init__(self, address: Address, cluster: Client) -> None:
        # Subscribers are counted per node, so every guest makes its claim on the same one.
        super().__init__(address, cluster.get_node_from_key(LEDGER).redis_connection)
        self._cluster = cluster
        self._enrolled: set[bytes] = set()

    def _be_alone(self) -> None:
        try:
            super()._be_alone()
        except BackendError:
            raise BackendError(
                f"Another running notebook or demo is using {self._address}, so nothing was "
                f"changed. Stop it, or set COURSE_CLUSTER to 'local'. {_WAY_OUT}"
            ) from None

    def take(self) -> None:
        self._stay()
        ours = {*self._cluster.smembers(LEDGER), LEDGER.encode()}
        for key in self._cluster.scan_iter(count=1000):
            if key not in ours:
                raise BackendError(
                    f"{self._address} holds keys that the course did not make (such as "
                    f"{shown_key(key)}), so nothing was changed. Name an empty cluster. {_WAY_OUT}"
                )
        for key in ours - {LEDGER.encode()}:
            self._cluster.unlink(key)
        self._cluster.unlink(LEDGER)

    def prepare(self, commands: list[list[bytes]]) -> list[list[bytes]]:
        """Refuse the batch, or enter the keys that it writes in the ledger."""
        for command in commands:
            self._check_allowed(command)
        for key in {key for command in commands for key in self._written(command)} - self._enrolled:
            self._stay()
            # Asked in this order, because another thread enrols a key before it makes it.
            taken = self._cluster.exists(key) and not self._cluster.sismember(LEDGER, key)
            if taken or key == LEDGER.encode():
                raise RefusedCommand(
                    f"the course did not make {shown_key(key)}, so it leaves it be."
                )
            self._cluster.sadd(LEDGER, key)
            self._enrolled.add(key)
        return commands

    def _check_allowed(self, command: list[bytes]) -> None:
        name, *rest = (word.upper() for word in command[:2])
        if name == b"CLUSTER" and rest and rest[0] in _LOOKING:
            return
        with suppress(RefusedCommand):
            super()._check_allowed(command)
            if name != b"FLUSHDB":
                return
        raise RefusedCommand(
            f"{name.decode(errors='replace')} was not sent: it reaches beyond the course's keys. "
            "To try it on a private cluster, set COURSE_CLUSTER to 'local'."
        )


@contextmanager
def guest_of_cluster(url: str) -> Iterator[tuple[Client, Address]]:
    """Empty the cluster of the course's keys, and yield a client that keeps to the rules."""
    with ExitStack() as stack:
        try:
            address = Address(url)
            with address.explained():
                _check_is_cluster(address)
                direct = stack.enter_context(_client(address, address.connection_class, False))
                guest = _ClusterGuest(address, direct)
                stack.callback(guest.leave)
                guest.take()
                bases = (Prepared, address.connection_class)
                guarded = type("CourseConnection", bases, {"database": guest})
                r = stack.enter_context(_client(address, guarded, True))
        except BackendError as error:
            raise BackendError(str(error).replace("COURSE_REDIS", "COURSE_CLUSTER")) from None
        except RedisClusterException:
            raise BackendError(f"Some nodes of {address} do not answer. {_WAY_OUT}") from None
        yield r, address


def _check_is_cluster(address: Address) -> None:
    if address.db:
        raise BackendError("A cluster has only database 0: take the number out of COURSE_CLUSTER.")
    with address.client(socket_timeout=SECONDS_TO_ANSWER) as node:
        if not node.info("cluster").get("cluster_enabled"):
            raise BackendError(f"{address} is a single server, not a cluster's node. {_WAY_OUT}")


def _client(address: Address, connection_class: type, decode: bool) -> Client:
    options = {**address.options, "connection_class": connection_class, "decode_responses": decode}
    for unwanted in ("host", "port", "db", "retry_on_timeout", "retry_on_error"):
        options.pop(unwanted, None)
    # redis-py uses the connection class only with a URL, and would replace it for rediss://.
    url = str(address).replace("rediss://", "redis://")
    return redis.RedisCluster(url=url, **options)
