"""The database that a setting stands for: embedded, on a private server, or at a URL."""

from contextlib import ExitStack
from typing import TYPE_CHECKING

from helpers._backends.real._database import RealDatabase
from helpers._backends.servers import LocalServer, start_local
from helpers._backends.terminal import write_server_info

if TYPE_CHECKING:
    from helpers._backends import embedded


class Backend:
    """The database that one value of COURSE_REDIS stands for. Making one changes no data."""

    def __init__(self, setting: str) -> None:
        self.setting = setting
        self._cleanup = ExitStack()
        self._server: LocalServer | None = None
        self.database: embedded.EmbeddedServer | RealDatabase
        if not setting:
            from helpers._backends.embedded import EmbeddedServer  # Slow, so only when used.

            self.database = EmbeddedServer()
            self.description = "embedded: a Redis inside this Python process (fakeredis)"
        elif setting == "local":
            with ExitStack() as stack:
                self._server = stack.enter_context(start_local(LocalServer, "COURSE_REDIS"))
                self.database = real = RealDatabase(self._server.url, private=True)
                stack.callback(real.close)
                write_server_info(self._server)
                self._cleanup = stack.pop_all()
            self.description = f"local: a private {real.server_name} at {real.address}"
        else:
            self.database = real = RealDatabase(setting)
            self._cleanup.callback(real.close)
            self.description = f"URL: {real.server_name} at {real.address}"

    @property
    def has_died(self) -> bool:
        return self._server is not None and self._server.process.poll() is not None

    def close(self) -> None:
        self._cleanup.close()
