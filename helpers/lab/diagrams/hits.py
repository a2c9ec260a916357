"""Requests on their way through an app's hooks, and one step of the Space-Saving algorithm."""

from collections.abc import Mapping, Sequence

from helpers.lab.diagrams._drawing import SMALL, Drawing, Fill, Ink, clip

__all__ = ["replacement", "request_flow"]


def request_flow(statuses: Sequence[int], counted: float) -> Drawing:
    """How far requests with these ``statuses`` got, and how many the counter saw."""
    rejected = statuses.count(429)
    served = len(statuses) - rejected
    drawing = Drawing(
        "A hook that returns a response ends the request",
        150,
        alt=f"{len(statuses)} requests reach the limiter, which answers {rejected} with 429. The "
        f"counter counts {counted:g}, and the view answers {served}.",
    )
    drawing.box(8, 10, 62, 130, "caller", Fill.GREY)
    stops = [("limiter\nhook", len(statuses)), ("counter\nhook", counted), ("view", served)]
    for place, (name, arrived) in enumerate(stops):
        x = 116 + 120 * place
        drawing.box(x, 10, 74, 50, name, Fill.GREEN if name == "view" else Fill.BLUE)
        drawing.arrow((x - 46, 40), (x, 40), weight=2)
        drawing.text(x - 25, 26, f"{arrived:g}", bold=True)
    drawing.arrow((153, 60), (153, 88), (70, 88), ink=Ink.RED, weight=2)
    drawing.text(162, 82, f"{rejected} rejected, with 429", anchor="start", ink=Ink.RED)
    drawing.arrow((393, 60), (393, 128), (70, 128), ink=Ink.GREEN, weight=2)
    drawing.text(384, 115, f"{served} served", anchor="end", ink=Ink.GREEN)
    return drawing


def replacement(before: Mapping[str, float], after: Mapping[str, float]) -> Drawing:
    """A full Space-Saving set, ``before`` and ``after`` hits on one path that it did not hold."""
    left, came = before.keys() - after.keys(), after.keys() - before.keys()
    if len(left) != 1 or len(came) != 1:
        raise ValueError("one path must have taken the place of another")
    [gone], [newcomer] = left, came
    inherited, block = before[gone], 34 + 28 * len(before)
    story = (
        f"{clip(newcomer, 20)} replaces {clip(gone, 20)}, and starts from its count of "
        f"{inherited:g}. The other {after[newcomer] - inherited:g} hits are real."
    )
    listed = ", ".join(f"{path} has {hits:g}" for path, hits in before.items())
    drawing = Drawing(
        "A new path starts from the lowest count", 2 * block, f"Before: {listed}. {story}", story
    )
    scale = 280 / max(after.values())
    for top, heading, counts in [(0, "Before", before), (block, "After", after)]:
        drawing.text(10, top + 10, heading, SMALL, "start", Ink.GREY, bold=True)
        for row, path in enumerate(sorted(counts, key=lambda path: -counts[path])):
            y, width = top + 22 + 28 * row, counts[path] * scale
            drawing.text(104, y + 11, clip(path, 13), SMALL, "end")
            drawing.box(112, y, width, 22)
            if path in (gone, newcomer):
                drawing.box(112, y, inherited * scale, 22, fill=Fill.ORANGE, edge=Ink.RED)
            drawing.text(118 + width, y + 11, f"{counts[path]:g}", SMALL, "start")
    return drawing
