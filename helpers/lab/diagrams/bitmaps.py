"""A bitmap's bits in their bytes, and several bitmaps lined up for BITOP."""

from collections.abc import Sequence

from helpers._core.client import Client
from helpers.lab.diagrams._drawing import SMALL, Drawing, Fill, Ink, clip

__all__ = ["bits_in_bytes", "combined"]

_WORTH = (128, 64, 32, 16, 8, 4, 2, 1)
_PLAYERS = 16


def bits_in_bytes(r: Client, key: str) -> Drawing:
    """The first two bytes of ``key``: each bit's offset, and what it adds to its byte."""
    stored = r.strlen(key)
    rows = [_bits(r, key, range(8 * byte, 8 * byte + 8)) for byte in range(2)]
    values = [sum(worth * bit for worth, bit in zip(_WORTH, bits, strict=True)) for bits in rows]
    readings = [f"is {n}" if byte < stored else "is not stored" for byte, n in enumerate(values)]
    ones = [offset for offset, bit in enumerate(rows[0] + rows[1]) if bit]
    drawing = Drawing(
        f"The bitmap {clip(key, 16)}, byte by byte",
        146,
        alt=f"The ones are at offsets {ones}. Byte 0 {readings[0]}, and byte 1 {readings[1]}.",
        caption="Offsets count from the left. A bit that is not stored reads as 0.",
    )
    drawing.label(58, 132, "value", "end")
    for place, worth in enumerate(_WORTH):
        drawing.label(82 + 33 * place, 132, worth)
    for byte, bits in enumerate(rows):
        y = 60 * byte
        drawing.label(58, y + 14, "offset", "end")
        drawing.text(58, y + 40, f"byte {byte}", SMALL, "end")
        drawing.text(338, y + 40, readings[byte], SMALL, "start")
        for place, bit in enumerate(bits):
            x = 66 + 33 * place
            drawing.text(x + 16, y + 14, 8 * byte + place, SMALL, bold=bool(bit))
            _bit(drawing, x, y + 24, 33, bit, Ink.BLUE, dashed=byte >= stored)
    return drawing


def combined(r: Client, keys: Sequence[str], first: int = 0) -> Drawing:
    """Sixteen offsets of each of ``keys`` from ``first`` on, above their OR and their AND."""
    offsets = range(first, first + _PLAYERS)
    days = [(key.removeprefix("came:"), _bits(r, key, offsets)) for key in keys]
    columns = list(zip(*[bits for _, bits in days], strict=True))
    results = [("OR", [max(bits) for bits in columns]), ("AND", [min(bits) for bits in columns])]
    rows = days + results
    [(_, anyone), (_, regulars)] = results
    finding = (
        f"Of players {first} to {offsets[-1]}, {sum(anyone)} came at least once, "
        f"and {sum(regulars)} came every day."
    )
    listed = "; ".join(f"{name}: {''.join(map(str, bits))}" for name, bits in rows)
    drawing = Drawing(
        "A column for each player", 44 + 24 * len(rows), f"{listed}. {finding}", finding
    )
    drawing.label(88, 12, "offset", "end")
    for place in range(0, _PLAYERS, 5):
        drawing.label(104.5 + 21 * place, 12, first + place)
    for row, (name, bits) in enumerate(rows):
        is_result = row >= len(days)
        y = 24 + 24 * row + (12 if is_result else 0)
        drawing.text(88, y + 11, clip(name, 10), SMALL, "end", bold=is_result)
        for place, bit in enumerate(bits):
            _bit(drawing, 94 + 21 * place, y, 21, bit, Ink.GREEN if is_result else Ink.BLUE)
    return drawing


def _bits(r: Client, key: str, offsets: range) -> list[int]:
    pipe = r.pipeline()
    for offset in offsets:
        pipe.getbit(key, offset)
    return list(pipe.execute())


def _bit(
    drawing: Drawing, x: float, y: float, side: float, bit: int, fill: str, dashed: bool = False
) -> None:
    fill, ink = (fill, Fill.WHITE) if bit else (Fill.WHITE, Ink.GREY if dashed else Ink.BLACK)
    drawing.box(x, y, side, side, bit, fill, size=SMALL, ink=ink, bold=bool(bit), dashed=dashed)
