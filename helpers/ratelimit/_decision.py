"""What a limiter answers."""

from typing import NamedTuple


class Decision(NamedTuple):
    """The answer to one call.

    ``remaining`` is the largest cost that would fit now. ``retry_after`` is the seconds until this
    cost fits: 0 when allowed, and ``None`` when it never can. ``reset_after`` is the seconds until
    the whole limit is back.
    """

    allowed: bool
    remaining: int
    retry_after: float | None
    reset_after: float

    def __bool__(self) -> bool:
        # Any other tuple of four is true, so `if limiter.hit(user):` would let everyone in.
        return self.allowed

    @property
    def degraded(self) -> bool:
        """True when Redis gave no answer, and the limiter's ``on_error`` decided."""
        return isinstance(self, Degraded)


class Degraded(Decision):
    """A decision made without Redis."""

    __slots__ = ()
