"""The diagrams of lessons 10 to 12 say what is true of their data."""

import pytest

from helpers.lab.diagrams.count_min import grid
from helpers.lab.diagrams.scaling import keys_to_nodes, partitions
from helpers.lab.diagrams.trending_system import design


def test_a_counter_holds_every_article_that_hashes_to_it():
    drawing = grid({"hats": 10, "eels": 4, "gulls": 1}, width=6, depth=3, ask="gulls")
    assert "[11, 4, 0, 0, 0, 0], [10, 0, 0, 0, 5, 0], [0, 0, 0, 14, 1, 0]" in drawing.alt
    assert "gulls say 11, 5, 1. Its true count is 1." in drawing.alt


def test_a_grid_too_wide_to_read_is_refused():
    with pytest.raises(ValueError, match="width from 1 to 8"):
        grid({"hats": 1}, width=500, depth=4, ask="hats")


def test_partitions_are_listed_in_order_of_offset_and_may_be_empty():
    assert partitions([(1, 1, "eels"), (1, 0, "hats")], [[0], [1]]).alt == (
        "Partition 0 holds nothing. Partition 1 holds hats, eels. "
        "Consumer 1 owns [0]. Consumer 2 owns [1]."
    )


def test_keys_go_by_their_tags_to_the_node_with_that_slot():
    assert keys_to_nodes(["a:{0}", "b:{0}", "a:{2}", "seen:0"]).alt == (
        "seen:0 is in slot 2055, on node A. a:{2} is in slot 5649, on node B. "
        "a:{0} is in slot 13907, on node C. b:{0} is in slot 13907, on node C."
    )


def test_the_design_keeps_what_came_before_and_shows_nothing_that_comes_later():
    assert design("replica").alt == (
        "In order: shares, queue, consumers, Redis, cache, CDN, readers. "
        "Also Redis to replica. New: replica."
    )
    with pytest.raises(ValueError, match="stage must be one of"):
        design("kafka")
