"""The database that a setting stands for: embedded, on a private server, or at a URL."""

from contextlib import ExitStack

from helpers._backends.real import RealDatabase
from helpers._backends.resp import Link, Session
from helpers._backends.servers import LocalServer, start_local
from helpers._backends.terminal import announce
from helpers._core.client import Client
from helpers._core.times import ClockFn


class _Embedded:
    def __init__(self) -> None:
        from helpers._backends.embedded import EmbeddedServer  # Slow, so only when used.

        self._server = EmbeddedServer()

    @property
    def clock(self) -> ClockFn | None:
        return self._server.clock

    @clock.setter
    def clock(self, clock: ClockFn | None) -> None:
        self._server.clock = clock

    def empty(self) -> None:
        with self.client() as r:
            r.flushall()

    def client(self) -> Client:
        return self._server.client(decode_responses=True)

    def session(self) -> Session:
        return self._server.session()

    def link(self) -> Link:
        return self._server.link()

    def expire_due_keys(self) -> None:
        """Nothing to do: this server reads the clock itself."""


class Backend:
    """The database that one value of COURSE_REDIS stands for. Making one changes no data."""

    def __init__(self, setting: str) -> None:
        self.setting = setting
        self._cleanup = ExitStack()
        self._server: LocalServer | None = None
        self.database: _Embedded | RealDatabase
        if not setting:
            self.database = _Embedded()
            self.description = "embedded: a Redis inside this Python process (fakeredis)"
        elif setting == "local":
            with ExitStack() as stack:
                self._server = stack.enter_context(start_local(LocalServer, "COURSE_REDIS"))
                self.database = real = RealDatabase(self._server.url, private=True)
                stack.callback(real.close)
                announce(self._server)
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
