"""The split and merge widget of lesson 11."""

from helpers.lab.widgets.shards import split_and_merge
from helpers.trending import Share

ARTICLES = [f"a{rank}" for rank in range(1, 41) for _ in range(40 // rank)]
SHARES = [Share(f"s{number}", article, 0) for number, article in enumerate(ARTICLES)]


def shown(panel, *values):
    for control, value in zip(panel.controls, values, strict=True):
        control.value = value
    return panel.view.value


def test_a_split_by_article_is_always_exact():
    panel = split_and_merge(SHARES)
    for shards in range(1, 9):
        for n in (1, 5, 10):
            view = shown(panel, "article", shards, n)
            assert f"Rows right: {n} of {n}." in view
            assert "✗" not in view
            assert view.count(" holds ") == shards


def test_a_random_split_is_wrong_unless_there_is_one_shard():
    panel = split_and_merge(SHARES)
    view = shown(panel, "id", 8, 10)
    assert "✗" in view
    assert f"Rows right: {10 - view.count('✗')} of 10." in view
    alone = shown(panel, "id", 1, 10)
    assert "Rows right: 10 of 10." in alone
    assert "takes 100% of the writes" in alone


def test_names_stay_text_and_no_shares_is_explained():
    view = split_and_merge([Share("s1", "<script>", 0)]).view.value
    assert "&lt;script&gt;" in view
    assert "<script>" not in view
    assert "nothing to split" in split_and_merge([]).view.value
