"""The scripts count whole microseconds, which a Lua number holds exactly. Callers use seconds."""

MILLION = 1_000_000


def microseconds(seconds: float) -> int:
    return round(seconds * MILLION)


def seconds_to_wait(wait: int, now: float) -> float:
    """Turn microseconds into seconds that, added to the float ``now``, do not fall short."""
    due = microseconds(now) + wait
    while microseconds(now + wait / MILLION) < due:
        wait += 1
    return wait / MILLION
