"""Five-minute buckets entering and leaving an hour's window."""

from collections.abc import Mapping, Sequence

from helpers.lab.diagrams._drawing import SMALL, Drawing, Fill, Ink

__all__ = ["moving_window"]

_BUCKET, _READ = 5, 12  # the minutes in a bucket, and how many buckets are added up
_ROW = 86


def moving_window(seen: Mapping[str, Sequence[float]], *times: str) -> Drawing:
    """A row for each of ``times``, such as ``"13:05"``, all on one time line.

    ``seen[time]`` holds the counts of the thirteen newest buckets at that time, newest first.
    """
    if not times or not set(times) <= set(seen):
        raise ValueError(f"pick times from {min(seen)} to {max(seen)}, not {list(times)}")
    minutes = [60 * int(time[:2]) + int(time[3:]) for time in times]
    opened = [minute - minute % _BUCKET for minute in minutes]
    first, last = min(opened) - _READ * _BUCKET, max(opened) + _BUCKET
    findings = [
        f"At {time} they hold {sum(seen[time][:_READ]):g}, "
        f"and cover {(_READ - 1) * _BUCKET + minute % _BUCKET} minutes"
        for time, minute in zip(times, minutes, strict=True)
    ]
    drawing = Drawing(
        "The twelve newest buckets, and the hour",
        _ROW * len(times),
        alt=f"{'. '.join(findings)}.",
        caption="We add up the blue buckets. The orange period is in the hour too, but its bucket "
        "is no longer read.",
    )

    def x_of(minute: int) -> float:
        return 10 + 420 * (minute - first) / (last - first)

    width = x_of(first + _BUCKET) - x_of(first)
    for row, (time, now, newest) in enumerate(zip(times, minutes, opened, strict=True)):
        y, edge = _ROW * row, x_of(now - _READ * _BUCKET)
        drawing.text(10, y + 10, findings[row], SMALL, "start")
        for age, count in enumerate(seen[time][: _READ + 1]):
            x = x_of(newest - age * _BUCKET)
            filled = {0: (x, x_of(now), Fill.BLUE), _READ: (edge, x + width, Fill.ORANGE)}
            left, right, fill = filled.get(age, (x, x + width, Fill.BLUE))
            drawing.box(left, y + 22, right - left, 28, fill=fill, edge="none")
            drawing.box(x, y + 22, width, 28, f"{count:g}", "none", size=SMALL, dashed=age == _READ)
        ends = [(edge, y + 52), (edge, y + 59), (x_of(now), y + 59), (x_of(now), y + 52)]
        drawing.line(*ends, ink=Ink.RED, weight=2)
        drawing.label(edge, y + 69, "an hour ago", "start")
        drawing.label(x_of(now), y + 69, "now", "end")
    return drawing
