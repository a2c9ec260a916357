"""The servers behind the course: the embedded one, private local ones, and one at a URL."""

from typing import TYPE_CHECKING

from helpers._system import lazy_names

if TYPE_CHECKING:
    from helpers._backends.backend import Backend
    from helpers._backends.embedded import EmbeddedServer, embedded_client
    from helpers._backends.errors import BackendError, RefusedCommand
    from helpers._backends.fetching import fetch_redis
    from helpers._backends.real import RealDatabase
    from helpers._backends.real._cluster import guest_of_cluster
    from helpers._backends.resp import Error, Link, Reply, Session, Status, encode, encode_resp3
    from helpers._backends.servers import (
        LOOPBACK,
        LocalCluster,
        LocalSentinel,
        LocalServer,
        fetched_folder,
        fetched_program,
        find_server,
        free_port,
        start_local,
        wait_until,
    )
    from helpers._backends.terminal import cli_options, find_cli, notebook_servers

__all__ = [
    "LOOPBACK",
    "Backend",
    "BackendError",
    "EmbeddedServer",
    "Error",
    "Link",
    "LocalCluster",
    "LocalSentinel",
    "LocalServer",
    "RealDatabase",
    "RefusedCommand",
    "Reply",
    "Session",
    "Status",
    "cli_options",
    "embedded_client",
    "encode",
    "encode_resp3",
    "fetch_redis",
    "fetched_folder",
    "fetched_program",
    "find_cli",
    "find_server",
    "free_port",
    "guest_of_cluster",
    "notebook_servers",
    "start_local",
    "wait_until",
]

__getattr__, __dir__ = lazy_names(__name__)
