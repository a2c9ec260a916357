"""The rules for someone's Redis Cluster: those for a database, with the keys on many nodes."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import redis
from redis.exceptions import RedisClusterException

from helpers._backends.errors import BackendError, RefusedCommand
from helpers._backends.real._address import SECONDS_TO_ANSWER, Address
from helpers._backends.real._database import PreparingConnection
from helpers._backends.real._guard import OWNED_KEYS, SharedDatabaseGuard, shown_key
from helpers._core.client import Client

_READ_ONLY_SUBCOMMANDS = (
    b"SLOTS SHARDS NODES INFO MYID KEYSLOT COUNTKEYSINSLOT GETKEYSINSLOT".split()
)
_USE_EMBEDDED = "Or unset COURSE_CLUSTER to use the embedded Redis."


class _SharedClusterGuard(SharedDatabaseGuard):
    def __init__(self, address: Address, cluster: Client) -> None:
        # Subscribers are counted per node, so every kernel makes its claim on the same one.
        super().__init__(address, cluster.get_node_from_key(OWNED_KEYS).redis_connection)
        self._cluster = cluster
        self._recorded: set[bytes] = set()

    def _claim(self) -> None:
        try:
            super()._claim()
        except BackendError:
            raise BackendError(
                f"Another running notebook or demo is using {self._address}, so nothing was "
                f"changed. Stop it, or set COURSE_CLUSTER to 'local'. {_USE_EMBEDDED}"
            ) from None

    def claim_and_empty(self) -> None:
        self._keep_claim()
        ours = {*self._cluster.smembers(OWNED_KEYS), OWNED_KEYS.encode()}
        for key in self._cluster.scan_iter(count=1000):
            if key not in ours:
                raise BackendError(
                    f"{self._address} holds keys that the course did not make (such as "
                    f"{shown_key(key)}), so nothing was changed. Name an empty cluster. "
                    f"{_USE_EMBEDDED}"
                )
        for key in ours - {OWNED_KEYS.encode()}:
            self._cluster.unlink(key)
        self._cluster.unlink(OWNED_KEYS)

    def prepare(self, commands: list[list[bytes]]) -> list[list[bytes]]:
        """Refuse the batch, or record the keys that it writes as the course's own."""
        for command in commands:
            self._check_allowed(command)
        for key in {key for command in commands for key in self._written(command)} - self._recorded:
            self._keep_claim()
            # Asked in this order, because another thread records a key before it makes it.
            taken = self._cluster.exists(key) and not self._cluster.sismember(OWNED_KEYS, key)
            if taken or key == OWNED_KEYS.encode():
                raise RefusedCommand(
                    f"the course did not make {shown_key(key)}, so it will not change it."
                )
            self._cluster.sadd(OWNED_KEYS, key)
            self._recorded.add(key)
        return commands

    def _check_allowed(self, command: list[bytes]) -> None:
        name, *rest = (word.upper() for word in command[:2])
        if name == b"CLUSTER" and rest and rest[0] in _READ_ONLY_SUBCOMMANDS:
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
def shared_cluster(url: str) -> Iterator[tuple[Client, Address]]:
    """Empty the cluster of the course's keys, and yield a client that keeps to the rules."""
    with ExitStack() as stack:
        try:
            address = Address(url)
            with address.explained():
                _check_is_cluster(address)
                direct = stack.enter_context(_client(address, address.connection_class, False))
                guard = _SharedClusterGuard(address, direct)
                stack.callback(guard.release)
                guard.claim_and_empty()
                bases = (PreparingConnection, address.connection_class)
                guarded = type("CourseConnection", bases, {"database": guard})
                r = stack.enter_context(_client(address, guarded, True))
        except BackendError as error:
            raise BackendError(str(error).replace("COURSE_REDIS", "COURSE_CLUSTER")) from None
        except RedisClusterException:
            raise BackendError(f"Some nodes of {address} do not answer. {_USE_EMBEDDED}") from None
        yield r, address


def _check_is_cluster(address: Address) -> None:
    if address.db:
        raise BackendError("A cluster has only database 0: take the number out of COURSE_CLUSTER.")
    with address.client(socket_timeout=SECONDS_TO_ANSWER) as node:
        if not node.info("cluster").get("cluster_enabled"):
            raise BackendError(
                f"{address} is a single server, not a cluster's node. {_USE_EMBEDDED}"
            )


def _client(address: Address, connection_class: type, decode: bool) -> Client:
    options = {**address.options, "connection_class": connection_class, "decode_responses": decode}
    for unwanted in ("host", "port", "db", "retry_on_timeout", "retry_on_error"):
        options.pop(unwanted, None)
    # redis-py uses the connection class only with a URL, and would replace it for rediss://.
    url = str(address).replace("rediss://", "redis://")
    return redis.RedisCluster(url=url, **options)
