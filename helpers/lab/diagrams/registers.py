"""A HyperLogLog small enough to see: how a visitor reaches a register, and how two merge."""

from collections.abc import Mapping, Sequence

from helpers.lab.diagrams._drawing import (
    BLUE,
    GREY,
    PALE_BLUE,
    PALE_GREY,
    PALE_ORANGE,
    RED,
    SMALL,
    WHITE,
    Drawing,
    clip,
)

__all__ = ["arrival", "merging"]

_ROOMS, _PRECISION, _STEP = 16, 4, 26


def arrival(registers: Sequence[int], visitor: str, flips: str) -> Drawing:
    """Sixteen ``registers``, and what ``visitor``'s ``flips`` would do to them."""
    _check(registers)
    room, wait = int(flips[:_PRECISION], 2), (flips[_PRECISION:] + "1").index("1") + 1
    held = registers[room]
    outcome = (
        f"Room {room} holds {held}, so a wait of {wait} sets a new record."
        if wait > held
        else f"Room {room} already holds {held}, so a wait of {wait} changes nothing."
    )
    drawing = Drawing(
        f"Where {clip(visitor, 14)}'s flips go",
        222,
        alt=f"The first four flips, {flips[:_PRECISION]}, choose among 16 registers, which hold "
        f"{_listed(registers)}. {outcome}",
        caption=f"Each bar is a register, above its room's number. {outcome}",
    )
    for place, flip in enumerate(flips[: _ROOMS - 1]):
        waiting = PALE_ORANGE if place < _PRECISION + wait else WHITE
        fill = PALE_BLUE if place < _PRECISION else waiting
        drawing.box(12 + place * _STEP, 22, _STEP, 26, flip, fill=fill)
    drawing.text(12 + 15.5 * _STEP, 35, "…", ink=GREY)
    drawing.text(12 + 2 * _STEP, 10, f"room {room}", ink=BLUE, bold=True)
    drawing.text(14 + _PRECISION * _STEP, 10, f"wait {wait}", anchor="start", ink=RED, bold=True)

    scale = 90 / max(*registers, wait)
    for number, longest in enumerate(registers):
        x, top, chosen = 12 + number * _STEP, 196 - longest * scale, number == room
        drawing.box(x + 2, top, _STEP - 4, 196 - top, fill=PALE_BLUE if chosen else PALE_GREY)
        drawing.text(x + _STEP / 2, top - 10, longest, SMALL, bold=chosen)
        drawing.text(x + _STEP / 2, 208, number, SMALL, ink=BLUE if chosen else GREY, bold=chosen)
    start, end = 12 + 2 * _STEP, 12 + (room + 0.5) * _STEP
    drawing.box(end - 7, 196 - wait * scale, 14, wait * scale, fill=PALE_ORANGE, edge=RED)
    tip = 174 - max(held, wait) * scale
    drawing.arrow((start, 48), (start, 66), (end, 66), (end, tip), ink=BLUE, weight=2)
    return drawing


def merging(sketches: Mapping[str, Sequence[int]]) -> Drawing:
    """Named sketches of sixteen registers, one above another, and their merge."""
    for registers in sketches.values():
        _check(registers)
    merged = [max(room) for room in zip(*sketches.values(), strict=True)]
    rows = [*sketches.items(), ("Merged", merged)]
    drawing = Drawing(
        "Merging keeps each room's longest wait",
        52 * len(rows),
        alt=" ".join(f"{name}: {_listed(registers)}." for name, registers in rows),
        caption="Each column is a room. The shaded registers survive.",
    )
    for row, (name, registers) in enumerate(rows):
        drawing.text(12, 52 * row + 8, clip(name, 40), SMALL, "start", GREY)
        for room, longest in enumerate(registers):
            kept = longest == merged[room]
            fill = PALE_ORANGE if row == len(sketches) else PALE_BLUE if kept else WHITE
            drawing.box(12 + room * _STEP, 52 * row + 18, _STEP, 26, longest, fill, bold=kept)
    return drawing


def _check(registers: Sequence[int]) -> None:
    if len(registers) != _ROOMS:
        raise ValueError(f"there is room to draw precision 4 only, not {len(registers)} registers")


def _listed(registers: Sequence[int]) -> str:
    return ", ".join(map(str, registers))
