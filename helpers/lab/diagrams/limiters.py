"""What each limiter makes of the same calls, on a time line of at least two minutes.

``times`` are the seconds at which calls were allowed, against a limit of 100 a minute.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence

from helpers.lab.diagrams._drawing import SMALL, Drawing, Fill, Ink
from helpers.ratelimit.plain import LIMIT, PERIOD

__all__ = ["fixed_window", "sliding_counter", "sliding_log", "token_bucket"]

_TOP, _AXIS = 24, 104


def fixed_window(times: Sequence[float], now: float) -> Drawing:
    """The minute on the clock that holds ``now``."""
    calls, start = _so_far(times, now), now - now % PERIOD
    count = sum(n for at, n in calls.items() if at >= start)
    finding = f"Only the calls since second {start:g} count: {count} of {LIMIT}."
    drawing = _time_line("Fixed window", calls, now, finding)
    _window(drawing, now, start, start + PERIOD, "this minute")
    return _with_calls(drawing, calls, now, [at for at in calls if at >= start])


def sliding_log(times: Sequence[float], now: float) -> Drawing:
    """The 60 seconds that end at ``now``."""
    calls = _so_far(times, now)
    inside = [at for at in calls if at > now - PERIOD]
    count = sum(calls[at] for at in inside)
    finding = f"Each call in the last 60 seconds counts: {count} of {LIMIT}."
    drawing = _time_line("Sliding window log", calls, now, finding)
    _window(drawing, now, max(0, now - PERIOD), now, "the last 60 seconds")
    return _with_calls(drawing, calls, now, inside)


def sliding_counter(times: Sequence[float], now: float) -> Drawing:
    """This minute's count, and the previous minute's as if it had been evenly spread."""
    calls, start = _so_far(times, now), now - now % PERIOD
    recent = Counter({at: n for at, n in calls.items() if at >= start})
    previous = sum(n for at, n in calls.items() if start - PERIOD <= at < start)
    current, share, x = recent.total(), (start + PERIOD - now) / PERIOD, _scale(now)
    finding = (
        f"{share:.0%} of the previous minute's {previous} calls, and this minute's {current}, "
        f"make {previous * share + current:.3g} of {LIMIT}."
    )
    drawing = _time_line("Sliding window counter", calls, now, finding)
    edge = max(0, now - PERIOD)
    _window(drawing, now, edge, now, "the last 60 seconds")
    if previous:
        for left, right, fill in [(start - PERIOD, edge, Fill.GREY), (edge, start, Ink.BLUE)]:
            drawing.box(x(left), _AXIS - 16, x(right) - x(left), 16, fill=fill)
        drawing.text(x(start), _AXIS - 26, f"{previous}, spread evenly", SMALL, "end")
    return _with_calls(drawing, recent, now, list(recent))


def token_bucket(times: Sequence[float], now: float) -> Drawing:
    """The tokens in the bucket, from second 0 until ``now``."""
    calls, x = _so_far(times, now), _scale(now)
    levels: list[tuple[float, float]] = [(0, LIMIT)]
    for at in sorted({*calls, now}):
        then, tokens = levels[-1]
        full_at = then + (LIMIT - tokens) * PERIOD / LIMIT
        if full_at < at:
            levels.append((full_at, LIMIT))
        tokens = min(LIMIT, tokens + (at - then) * LIMIT / PERIOD)
        levels += [(at, tokens), (at, max(0, tokens - calls[at]))]
    finding = f"Calls take tokens, and the bucket refills. It now holds {levels[-1][1]:.3g}."
    drawing = _time_line("Token bucket", calls, now, finding)

    def y_of(tokens: float) -> float:
        return _AXIS - (_AXIS - _TOP) * tokens / LIMIT

    drawing.line((x(0), _TOP), (x(_end(now)), _TOP), dashed=True)
    drawing.label(x(0), _TOP - 11, f"full: {LIMIT} tokens", "start")
    drawing.line(*[(x(at), y_of(tokens)) for at, tokens in levels], ink=Ink.BLUE, weight=3)
    after = dict(levels)
    for at, count in calls.items():
        drawing.text(x(at) - 4, y_of(after[at]) + 12, f"−{count}", SMALL)
    return _with_calls(drawing, Counter(), now, [])


def _so_far(times: Sequence[float], now: float) -> Counter[float]:
    if now < 0:
        raise ValueError(f"now must be 0 or more, not {now}")
    return Counter(at for at in sorted(times) if 0 <= at <= now)


def _end(now: float) -> int:
    """The time line grows by whole minutes, so that it always includes ``now``."""
    return max(2, int(now // PERIOD) + 1) * PERIOD


def _scale(now: float) -> Callable[[float], float]:
    return lambda second: 16 + 396 * second / _end(now)


def _time_line(name: str, calls: Counter[float], now: float, finding: str) -> Drawing:
    listed = ", ".join(f"{count} at second {at:g}" for at, count in calls.items()) or "none"
    return Drawing(f"{name}, at second {now:g}", 146, f"Calls: {listed}. {finding}", finding)


def _window(drawing: Drawing, now: float, start: float, end: float, label: str) -> None:
    x = _scale(now)
    drawing.box(x(start), _TOP, x(end) - x(start), _AXIS - _TOP, fill=Fill.BLUE, edge=Ink.BLUE)
    drawing.text(min(max(x((start + end) / 2), 76), 352), _TOP - 11, label, SMALL, ink=Ink.BLUE)


def _with_calls(
    drawing: Drawing, calls: Counter[float], now: float, counted: Sequence[float]
) -> Drawing:
    """Add the axis, and a bar for each burst: filled if it counts, and hollow if not."""
    x = _scale(now)
    for at, count in calls.items():
        height = count * min(1, 56 / max(calls.values()))
        fill = Ink.BLUE if at in counted else Fill.WHITE
        drawing.box(x(at) - 5, _AXIS - height, 10, height, fill=fill)
        drawing.text(x(at), _AXIS - height - 9, count, SMALL, bold=at in counted)
    drawing.line((x(0), _AXIS), (x(_end(now)), _AXIS), ink=Ink.BLACK)
    step = 30 if _end(now) == 2 * PERIOD else PERIOD * math.ceil(_end(now) / PERIOD / 5)
    for second in range(0, _end(now) + 1, step):
        drawing.line((x(second), _AXIS), (x(second), _AXIS + 5), ink=Ink.BLACK)
        drawing.label(x(second), _AXIS + 14, f"{second} s")
    drawing.line((x(now), _TOP), (x(now), _AXIS + 22), ink=Ink.RED, weight=2)
    drawing.text(x(now), _AXIS + 29, "now", SMALL, ink=Ink.RED, bold=True)
    return drawing
