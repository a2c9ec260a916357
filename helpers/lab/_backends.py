"""``connect()``: an empty database on the backend that the COURSE_REDIS variable names."""

import atexit
import os
from contextlib import ExitStack

from helpers._core.client import Client
from helpers._core.times import ClockFn
from helpers.lab import _magic
from helpers.lab._clock import Clock
from helpers.lab._real import RealDatabase
from helpers.lab._resp import Session
from helpers.lab._servers import LocalServer, start_local


class _Embedded:
    def __init__(self) -> None:
        from helpers.lab._embedded import EmbeddedServer  # Slow to import, so only when used.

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

    def expire_due_keys(self) -> None:
        """Nothing to do: this server reads the clock itself."""


class Backend:
    """The database that one value of COURSE_REDIS stands for. Making one changes no data."""

    def __init__(self, setting: str) -> None:
        self.setting = setting
        self._cleanup = ExitStack()
        self._server: LocalServer | None = None
        self._clock: Clock | None = None
        self.database: _Embedded | RealDatabase
        if not setting:
            self.database = _Embedded()
            self.description = "embedded: a Redis inside this Python process (fakeredis)"
        elif setting == "local":
            with ExitStack() as stack:
                self._server = stack.enter_context(start_local(LocalServer, "COURSE_REDIS"))
                self.database = real = RealDatabase(self._server.url, private=True)
                stack.callback(real.close)
                self._cleanup = stack.pop_all()
            self.description = f"local: a private {real.server_name} at {real.address}"
        else:
            self.database = real = RealDatabase(setting)
            self._cleanup.callback(real.close)
            self.description = f"URL: {real.server_name} at {real.address}"
        self.console = _magic.Console(self.database.session)

    @property
    def has_died(self) -> bool:
        return self._server is not None and self._server.process.poll() is not None

    def start_afresh(self, clock: Clock | None) -> Client:
        self.console.close()
        self.database.empty()
        self._follow(clock)
        return self.database.client()

    def close(self) -> None:
        self._follow(None)
        self.console.close()
        self._cleanup.close()

    def _follow(self, clock: Clock | None) -> None:
        if self._clock is not None:
            self._clock._listeners.remove(self._on_advance)
        self._clock = self.database.clock = clock
        if clock is not None:
            clock._listeners.append(self._on_advance)

    def _on_advance(self, _seconds: float) -> None:
        self.database.expire_due_keys()


_current: Backend | None = None


def connect(clock: Clock | None = None) -> Client:
    """Return a redis-py client of an empty database, and point ``%%redis`` at it.

    The ``COURSE_REDIS`` environment variable chooses the database: unset for the embedded Redis,
    ``local`` for a private server, or a ``redis://`` URL. Replies are ``str``. Each call empties
    the same database again, so a notebook's first cell can always be run twice.

    With a ``clock``, TTLs stand still until ``clock.advance`` moves them. Without, they are real.
    """
    if clock is not None and not isinstance(clock, Clock):
        raise TypeError(f"clock must be a Clock or None, not {type(clock).__name__}")
    chosen = _chosen()
    r = chosen.start_afresh(clock)
    _magic.register(chosen.console)
    return r


def backend() -> str:
    """One line that says which Redis ``connect`` is using. It never holds a password."""
    return (_current or _chosen()).description


def setting() -> str:
    return os.environ.get("COURSE_REDIS", "").strip()


@atexit.register
def disconnect() -> None:
    """Stop the private server, or give up the claim on a URL's database."""
    global _current
    if _current is not None:
        _current.close()
    _current = None


def _chosen() -> Backend:
    global _current
    if _current is None or _current.setting != setting() or _current.has_died:
        replacement = Backend(setting())
        disconnect()
        _current = replacement
    return _current
