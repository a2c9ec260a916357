"""Several limits, checked in one atomic step."""

from .._core import checks
from .._core.awaiting import AnyClient
from .._core.lua import Script
from ._limiters import Algorithm, Limiter

MAX_LIMITERS = 16
_ALGORITHMS = "a FixedWindow, SlidingLog, SlidingCounter or TokenBucket"

_DECIDE = Script(
    __file__,
    "prelude.lua",
    "fixed_window.lua",
    "sliding_log.lua",
    "sliding_counter.lua",
    "token_bucket.lua",
    "all_of.lua",
)


class AllOf(Limiter[AnyClient]):
    """Allows a call when every one of ``limiters`` does. If one refuses, none is charged.

    They must share a client, a clock, an ``on_error`` and a name: the name keeps an identity's
    keys on one node of a cluster. A decision has the least ``remaining`` and the longest waits.
    """

    _decider = _DECIDE

    def __init__(self, *limiters: Algorithm[AnyClient]) -> None:
        _check_compatible(limiters)
        first, least = limiters[0], min(limiter.limit for limiter in limiters)
        super().__init__(first._r, first._name, least, first._clock, first.on_error)
        self._limiters = limiters
        self._rule = (b"all", *(part for each in limiters for part in (each._kind, *each._rule)))

    def _keys(self, identity: str) -> list[bytes]:
        return [key for limiter in self._limiters for key in limiter._keys(identity)]

    def __repr__(self) -> str:
        return f"AllOf({', '.join(map(repr, self._limiters))})"


def _check_compatible(limiters: tuple[Algorithm, ...]) -> None:
    if not 1 <= len(limiters) <= MAX_LIMITERS:
        raise ValueError(f"AllOf takes 1 to {MAX_LIMITERS} limiters, not {len(limiters)}")
    first = limiters[0]
    for limiter in limiters:
        checks.instance("each of limiters", limiter, Algorithm, _ALGORITHMS)
        shared = {
            "client": limiter._r is first._r,
            "name": limiter._name == first._name,
            "clock": limiter._clock == first._clock,
            "on_error": limiter.on_error == first.on_error,
        }
        for what, same in shared.items():
            if not same:
                raise ValueError(
                    f"limiters must have the same {what}: {first} and {limiter} differ"
                )
    if len({limiter._keys("anyone")[0] for limiter in limiters}) < len(limiters):
        raise ValueError("two limiters have the same algorithm and period: keep the lower limit")
