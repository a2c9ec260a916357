"""The diagrams of lesson 16: the gateways in their regions, and the time that GCRA stores."""

from collections.abc import Sequence

from helpers.lab.diagrams._drawing import SMALL, Drawing, Fill, Ink

__all__ = ["arrival_times", "fleet"]

# The title, what the gateways do, and what passes between the regions.
_STAGES = {
    "shared": ("The gateways of a region share their counts", "25 gateways", ""),
    "leases": ("Gateways can decide without Redis", "25 gateways\nleases, fallback", ""),
    "regions": ("The regions exchange their counts", "25 gateways\nleases, fallback", "counts"),
}


def fleet(stage: str) -> Drawing:
    """Both regions, as the design stands at ``stage``."""
    if stage not in _STAGES:
        raise ValueError(f"stage must be one of {list(_STAGES)}, not {stage!r}")
    title, gateways, exchanged = _STAGES[stage]
    alt = "In Europe and in America, a load balancer sends calls to 25 gateways. They ask their "
    alt += "region's Redis, and pass allowed calls to the API servers."
    if stage != "shared":
        alt += " The gateways hold leases, and have a fallback."
    if exchanged:
        alt += " Each region's counts are copied to the other."
    drawing = Drawing(title, 220, alt)
    for name, left, api, redis in [("Europe", 8, 16, 108), ("America", 248, 348, 256)]:
        drawing.box(left, 0, 184, 212, fill=Fill.WHITE, dashed=True)
        drawing.text(left + 92, 16, name, bold=True)
        drawing.box(left + 32, 34, 120, 28, "load balancer", size=SMALL)
        drawing.arrow((left + 92, 62), (left + 92, 84))
        drawing.box(left + 22, 84, 140, 44, gateways, Fill.ORANGE, size=SMALL)
        for x, label in [(api, "API\nservers"), (redis, "Redis")]:
            drawing.arrow((x + 38, 128), (x + 38, 158))
            drawing.box(x, 158, 76, 44, label, size=SMALL)
    if exchanged:
        drawing.arrow((184, 178), (256, 178), ink=Ink.BLUE)
        drawing.arrow((256, 192), (184, 192), ink=Ink.BLUE)
        drawing.text(220, 164, exchanged, SMALL, ink=Ink.BLUE)
    return drawing


def arrival_times(calls: Sequence[int], interval: int, burst: int) -> Drawing:
    """A row for each call, with a bar from its time to the TAT that it needs."""
    rows, tat = [], 0
    for now in calls:
        needed = max(tat, now) + interval
        allowed = needed - now <= burst * interval
        rows.append((now, needed, "allowed" if allowed else "refused"))
        tat = needed if allowed else tat
    drawing = Drawing(
        "Each allowed call moves the TAT forward",
        28 * len(rows) + 6,
        " ".join(f"A call at {now} needs TAT {end}: {verdict}." for now, end, verdict in rows),
        "A bar runs from the time of a call to its new TAT, in milliseconds. It may not pass "
        f"the upright line, {burst * interval} ms after the call.",
    )
    scale = 220 / max((max(end, now + burst * interval) for now, end, _ in rows), default=1)
    for number, (now, end, verdict) in enumerate(rows):
        y, limit = 28 * number, 90 + scale * (now + burst * interval)
        drawing.text(10, y + 10, f"call at {now}", SMALL, "start")
        drawing.box(90 + scale * now, y + 2, scale * (end - now), 16, dashed=verdict == "refused")
        drawing.line((limit, y - 1), (limit, y + 21), ink=Ink.RED, weight=2)
        ink = Ink.RED if verdict == "refused" else Ink.GREY
        drawing.text(322, y + 10, f"{end}: {verdict}", SMALL, "start", ink)
    return drawing
