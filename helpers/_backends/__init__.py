"""The servers behind the course: the embedded one, private local ones, and one at a URL."""

from typing import TYPE_CHECKING

from helpers._system import lazy_names

if TYPE_CHECKING:
    from helpers._backends.backend import Backend
    from helpers._backends.commands import (
        REFUSED_IN_CHECKS,
        STREAMING,
        blocking_timeout,
        format_command,
        format_reply,
    )
    from helpers._backends.embedded import EmbeddedServer, embedded_client
    from helpers._backends.errors import BackendError, RefusedCommand
    from helpers._backends.fetching import fetch_redis
    from helpers._backends.real._cluster import shared_cluster
    from helpers._backends.real._database import RealDatabase
    from helpers._backends.relay import Relay, RelayClient
    from helpers._backends.resp import (
        Error,
        Reply,
        ServerLink,
        Session,
        SimpleString,
        encode,
        encode_resp3,
    )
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

__getattr__, __dir__ = lazy_names(__name__)
