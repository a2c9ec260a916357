"""A live board with buttons that award points."""

from functools import partial

import ipywidgets

from helpers._core.client import Client, as_number
from helpers.lab.widgets._html import note, table
from helpers.lab.widgets._panel import Panel, button

__all__ = ["award_points"]

STEPS = (10, 50, 200, -50)
SHOWN = 8
NEWCOMER = "newcomer"


def award_points(r: Client, key: str) -> Panel:
    """Send ZINCRBY to the sorted set at ``key``, and see the reply and who changes place."""

    def leaders() -> list[tuple[str, float]]:
        return list(r.zrange(key, 0, SHOWN - 1, desc=True, withscores=True))

    def places() -> dict[str, int]:
        return {member: place for place, (member, _) in enumerate(leaders(), 1)}

    last_command, places_before = "Pick a player and press a button.", places()
    names = dict.fromkeys([*places_before, NEWCOMER])
    picked = ipywidgets.Dropdown(options=list(names), description="Player")

    def award(step: int) -> None:
        nonlocal last_command, places_before
        places_before = places()
        total = as_number(r.zincrby(key, step, picked.value))
        last_command = f'ZINCRBY {key} {step} {picked.value} → "{total}"'

    def draw() -> str:
        rows = [
            (place, member, score, _movement(places_before.get(member), place))
            for place, (member, score) in enumerate(leaders(), 1)
        ]
        mine = [i for i, row in enumerate(rows) if row[1] == picked.value]
        return note(last_command) + table(["Place", "Player", "Points", "Moved"], rows, "", mine)

    buttons = [button(f"{step:+}", partial(award, step), "5em") for step in STEPS]
    return Panel("Award points", [picked, *buttons], draw, uses_redis=True)


def _movement(before: int | None, now: int) -> str:
    if before is None:
        return "new"
    if before == now:
        return ""
    return f"▲ {before - now}" if now < before else f"▼ {now - before}"
