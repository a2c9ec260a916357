"""A clock that moves only when told to."""

from collections.abc import Callable
from datetime import UTC, datetime

from helpers._core import checks

STORY_START = datetime(2026, 3, 2, tzinfo=UTC)


class Clock:
    """Stands in for ``time.time``: ``clock()`` is Unix seconds, and ``advance`` moves it on.

    ``start`` is Unix seconds, an aware datetime, or ISO 8601 text (UTC unless it says otherwise).
    The default is the story's first midnight, Monday 2 March 2026.
    """

    def __init__(self, start: float | datetime | str = STORY_START) -> None:
        self._seconds = _unix_seconds("start", start)
        self._listeners: list[Callable[[float], None]] = []

    def __call__(self) -> float:
        return self._seconds

    def now(self) -> datetime:
        """The same moment as a datetime in UTC."""
        return datetime.fromtimestamp(self._seconds, UTC)

    def advance(self, seconds: float) -> None:
        """Move forward. A database connected with this clock ages by the same amount."""
        seconds = checks.number("seconds", seconds)
        if seconds < 0:
            raise ValueError(f"seconds must be 0 or more, not {seconds}: make a new Clock instead")
        self._move(self._seconds + seconds, seconds)

    def advance_to(self, moment: float | datetime | str) -> None:
        """Move forward to ``moment``. If that has passed, stay put."""
        target = _unix_seconds("moment", moment)
        if target > self._seconds:
            self._move(target, target - self._seconds)

    def _move(self, target: float, step: float) -> None:
        self._seconds = target
        for listener in self._listeners:
            listener(step)

    def __repr__(self) -> str:
        return f"Clock({self.now():%a %Y-%m-%d %H:%M:%S} UTC)"


def _unix_seconds(argument: str, moment: float | datetime | str) -> float:
    if isinstance(moment, str):
        try:
            moment = datetime.fromisoformat(moment)
        except ValueError:
            example = "'2026-03-02 09:30'"
            raise ValueError(f"{argument} must be a time like {example}, not {moment!r}") from None
        moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    if isinstance(moment, datetime):
        if moment.utcoffset() is None:
            raise ValueError(f"{argument} needs a time zone, as in datetime(..., tzinfo=UTC)")
        moment = moment.timestamp()
    seconds = checks.number(argument, moment)
    return int(seconds) if seconds == int(seconds) else seconds
