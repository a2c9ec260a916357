"""One server's queue and keys, and what passes between a primary and its replica."""

from collections.abc import Mapping

from helpers.lab.diagrams._drawing import SMALL, Drawing, Fill, Ink

__all__ = ["lost_write", "taking_turns", "week_of_boards"]


def taking_turns() -> Drawing:
    """Three players' commands, behind one KEYS and between the calls of a SCAN."""
    drawing = Drawing(
        "The same work, in one command or in many",
        185,
        "Two time lines of one server. Three players' commands arrive while KEYS runs, and all "
        "wait for its end. With SCAN, each runs in the next gap between two short calls.",
        "A dot is a player's command arriving, and a green box is that command running. "
        "Not to scale.",
    )
    arrivals = [60, 155, 250]
    drawing.box(10, 45, 320, 28, "KEYS", Fill.ORANGE)
    for number, x in enumerate(arrivals):
        y, runs = 32 - 11 * number, 332 + 22 * number
        drawing.dot(x, y, 4, Ink.RED)
        drawing.arrow((x, y), (runs + 10, y), (runs + 10, 45), ink=Ink.RED)
        drawing.box(runs, 45, 20, 28, fill=Fill.GREEN, edge=Ink.GREEN)
    for number in range(4):
        drawing.box(10 + 102 * number, 125, 78, 28, "SCAN", Fill.ORANGE)
    for number, x in enumerate(arrivals):
        runs = 90 + 102 * number
        drawing.dot(x, 106, 4, Ink.GREEN)
        drawing.arrow((x, 106), (runs + 10, 106), (runs + 10, 125), ink=Ink.GREEN)
        drawing.box(runs, 125, 20, 28, fill=Fill.GREEN, edge=Ink.GREEN)
    drawing.arrow((10, 170), (385, 170))
    drawing.label(392, 170, "time", "start")
    return drawing


def week_of_boards(points: Mapping[str, float | None]) -> Drawing:
    """A player's points on each day's board, with ``None`` for a board that has gone."""
    shown = {
        key.rpartition(":")[2]: "gone" if score is None else f"{score:g}"
        for key, score in points.items()
    }
    total = sum(score or 0 for score in points.values())
    days = ", ".join(f"{day} {score}" for day, score in shown.items())
    drawing = Drawing("One week, in seven keys", 105, f"{days}. The total is {total:g}.")
    for number, (day, score) in enumerate(shown.items()):
        x, gone = 12 + 60 * number, score == "gone"
        drawing.label(x + 28, 10, day)
        fill, edge = (Fill.WHITE, Ink.RED) if gone else (Fill.BLUE, Ink.GREY)
        drawing.box(x, 22, 56, 34, score, fill, edge, dashed=gone)
    drawing.line((12, 62), (12, 70), (428, 70), (428, 62))
    drawing.text(220, 88, f"the week's total: {total:g}", bold=True)
    return drawing


def lost_write(copied: float, confirmed: float, afterwards: float) -> Drawing:
    """A failover, from the scores that were copied, confirmed, and read once it was over."""
    drawing = Drawing(
        "A failover, from top to bottom",
        300,
        f"Both servers hold {copied:g}. The link is cut. The primary confirms {confirmed:g} to the "
        f"game, and crashes. Sentinel promotes the replica, and the game reads {afterwards:g}.",
    )
    game, primary, replica = 45, 205, 365
    for x, name, end in [(game, "game", 290), (primary, "primary", 180), (replica, "replica", 290)]:
        drawing.line((x, 28), (x, end), dashed=True)
        drawing.box(x - 38, 2, 76, 26, name, Fill.GREY)
    drawing.arrow((primary + 24, 54), (replica - 24, 54), ink=Ink.BLUE)
    drawing.text(285, 43, "copied", SMALL, ink=Ink.BLUE)
    for x in (primary, replica):
        drawing.box(x - 24, 42, 48, 24, f"{copied:g}")
    drawing.arrow((game, 98), (primary, 98))
    drawing.text(120, 87, f"add {confirmed - copied:g}", SMALL)
    drawing.box(primary - 24, 106, 48, 24, f"{confirmed:g}", Fill.ORANGE)
    drawing.line((primary + 24, 118), (280, 118), ink=Ink.RED, dashed=True)
    drawing.text(286, 118, "link cut", SMALL, "start", Ink.RED)
    drawing.arrow((primary, 150), (game, 150))
    drawing.text(120, 139, f"done: {confirmed:g}", SMALL)
    drawing.box(primary - 30, 168, 60, 24, "killed", Fill.WHITE, Ink.RED, ink=Ink.RED)
    drawing.box(
        replica - 68, 198, 136, 40, "Sentinel makes\nit the primary", Fill.GREEN, size=SMALL
    )
    drawing.arrow((replica, 272), (game, 272))
    drawing.text(primary, 260, f"Ada's score: {afterwards:g}", bold=True)
    return drawing
