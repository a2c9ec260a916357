"""The width and depth widget of lesson 10."""

from helpers.lab import Clock
from helpers.lab.widgets.sketch import shape_sketch
from helpers.sketch import SketchedTrending

COUNTS = {f"a{rank}": 1000 // rank for rank in range(1, 201)}


def shown(panel, width, depth):
    panel.controls[0].value, panel.controls[1].value = width, depth
    return panel.view.value


def test_a_roomy_sketch_is_exact_and_a_cramped_one_lets_impostors_in():
    panel = shape_sketch(COUNTS)
    roomy = shown(panel, 8000, 8)
    assert "256,000 bytes. Finds 20 of the true top 20. Mean overcount: 0.0" in roomy
    assert "✗ a" not in roomy
    assert "✗ a" in shown(panel, 25, 1)


def test_it_shows_the_estimates_that_redis_gives(embedded):
    clock = Clock()
    board = SketchedTrending(embedded, "t", clock=clock, width=50, depth=3)
    board.record_counts("b", COUNTS, clock())
    view = shown(shape_sketch(COUNTS), 50, 3)
    for article, estimate, _ in board.top(86400, 20):
        assert f" {estimate:,} (true: {COUNTS[article]:,})" in view


def test_names_stay_text_and_no_shares_is_explained():
    view = shape_sketch({"<script>": 1}).view.value
    assert "&lt;script&gt;" in view
    assert "<script>" not in view
    assert "nothing to count" in shape_sketch({}).view.value
