import statistics

import pytest

from helpers.hyperloglog import HyperLogLog


def sketch_of(items, precision=14):
    sketch = HyperLogLog(precision)
    sketch.update(items)
    return sketch


@pytest.mark.parametrize("size", [0, 1, 100, 2000, 50_000])
def test_agrees_with_redis_at_precision_14(real, size):
    items = ["é" * (i % 13) + str(i) for i in range(size)]
    real.pfadd("k", *items)
    assert sketch_of(items).count() == real.pfcount("k")


@pytest.mark.parametrize("precision", [6, 9])
def test_errors_spread_as_the_standard_error_says(precision):
    trials = [sketch_of(range(n * 2500, (n + 1) * 2500), precision) for n in range(30)]
    errors = [trial.count() / 2500 - 1 for trial in trials]
    assert statistics.stdev(errors) == pytest.approx(trials[0].standard_error, rel=0.35)
    assert abs(statistics.mean(errors)) < trials[0].standard_error / 2


def test_a_repeat_changes_nothing_whatever_its_type():
    sketch = HyperLogLog()
    assert sketch.add(7)
    assert not sketch.add("7", b"7")
    assert sketch.count() == 1


def test_merge_is_the_sketch_of_the_union():
    merged = sketch_of(range(600), 8)
    merged.merge(sketch_of(range(400, 900), 8), sketch_of(range(850, 1000), 8))
    assert merged.registers == sketch_of(range(1000), 8).registers


@pytest.mark.parametrize(
    ("mistake", "names"),
    [
        (lambda sketch: HyperLogLog(3), "precision"),
        (lambda sketch: sketch.add("fine", None), "item"),
        (lambda sketch: sketch.update("text"), "items"),
        (lambda sketch: sketch.merge(sketch_of([1]), HyperLogLog(8)), "precision"),
        (lambda sketch: sketch.merge({1}), "others"),
    ],
)
def test_bad_argument_is_named_and_changes_nothing(mistake, names):
    sketch = HyperLogLog()
    with pytest.raises((TypeError, ValueError), match=names):
        mistake(sketch)
    assert sketch.count() == 0
