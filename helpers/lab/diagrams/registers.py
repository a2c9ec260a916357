"""A HyperLogLog small enough to see: how a visitor reaches a register, and how two merge."""

from collections.abc import Mapping, Sequence

from helpers.lab.diagrams._drawing import SMALL, Drawing, Fill, Ink, clip

__all__ = ["arrival", "merging"]

_REGISTERS, _PRECISION, _STEP = 16, 4, 26


def arrival(registers: Sequence[int], visitor: str, bits: str) -> Drawing:
    """Sixteen ``registers``, and what ``visitor``'s hash ``bits`` would do to them."""
    _check(registers)
    index, position = int(bits[:_PRECISION], 2), (bits[_PRECISION:] + "1").index("1") + 1
    held = registers[index]
    outcome = (
        f"Register {index} holds {held}, so position {position} replaces it."
        if position > held
        else f"Register {index} already holds {held}, so position {position} changes nothing."
    )
    drawing = Drawing(
        f"The hash of {clip(visitor, 14)} chooses one register",
        222,
        alt=f"The first four bits, {bits[:_PRECISION]}, choose among 16 registers, which hold "
        f"{_listed(registers)}. {outcome}",
        caption=f"Each bar is a register, above its index. {outcome}",
    )
    for place, bit in enumerate(bits[: _REGISTERS - 1]):
        remaining = Fill.ORANGE if place < _PRECISION + position else Fill.WHITE
        fill = Fill.BLUE if place < _PRECISION else remaining
        drawing.box(12 + place * _STEP, 22, _STEP, 26, bit, fill=fill)
    drawing.text(12 + 15.5 * _STEP, 35, "…", ink=Ink.GREY)
    drawing.text(12 + 2 * _STEP, 10, f"register {index}", ink=Ink.BLUE, bold=True)
    label = f"first 1 at position {position}"
    drawing.text(14 + _PRECISION * _STEP, 10, label, anchor="start", ink=Ink.RED, bold=True)

    scale = 90 / max(*registers, position)
    for number, value in enumerate(registers):
        x, top, chosen = 12 + number * _STEP, 196 - value * scale, number == index
        drawing.box(x + 2, top, _STEP - 4, 196 - top, fill=Fill.BLUE if chosen else Fill.GREY)
        drawing.text(x + _STEP / 2, top - 10, value, SMALL, bold=chosen)
        ink = Ink.BLUE if chosen else Ink.GREY
        drawing.text(x + _STEP / 2, 208, number, SMALL, ink=ink, bold=chosen)
    start, end = 12 + 2 * _STEP, 12 + (index + 0.5) * _STEP
    height = position * scale
    drawing.box(end - 7, 196 - height, 14, height, fill=Fill.ORANGE, edge=Ink.RED)
    tip = 174 - max(held, position) * scale
    drawing.arrow((start, 48), (start, 66), (end, 66), (end, tip), ink=Ink.BLUE, weight=2)
    return drawing


def merging(sketches: Mapping[str, Sequence[int]]) -> Drawing:
    """Named sketches of sixteen registers, one above another, and their merge."""
    for registers in sketches.values():
        _check(registers)
    merged = [max(column) for column in zip(*sketches.values(), strict=True)]
    rows = [*sketches.items(), ("Merged", merged)]
    drawing = Drawing(
        "Merging keeps the larger of each pair of registers",
        52 * len(rows),
        alt=" ".join(f"{name}: {_listed(registers)}." for name, registers in rows),
        caption="Each column is one register. The shaded values are kept.",
    )
    for row, (name, registers) in enumerate(rows):
        drawing.label(12, 52 * row + 8, clip(name, 40), "start")
        for index, value in enumerate(registers):
            kept = value == merged[index]
            fill = Fill.ORANGE if row == len(sketches) else Fill.BLUE if kept else Fill.WHITE
            drawing.box(12 + index * _STEP, 52 * row + 18, _STEP, 26, value, fill, bold=kept)
    return drawing


def _check(registers: Sequence[int]) -> None:
    if len(registers) != _REGISTERS:
        raise ValueError(f"only precision 4 can be drawn, not {len(registers)} registers")


def _listed(registers: Sequence[int]) -> str:
    return ", ".join(map(str, registers))
