"""Lesson 2's WATCH loop, as its cell has it, when the reply to EXEC never arrives."""

import pytest
from redis import WatchError

from helpers._system import lessons, number_of
from helpers.cli._notebooks import code_cells, read_notebook
from tests.support.lossy import Lossy


def test_a_lost_reply_does_not_double_the_award(shared_server):
    [lesson] = [path for path in lessons() if number_of(path) == "02"]
    [cell] = [c for c in code_cells(read_notebook(lesson)) if "def award_watched" in c.source]
    names = {}
    exec(cell.source, names)
    with Lossy(shared_server("redis")) as link, link.client() as r:
        r.zadd("league", {"ada": 100})
        link.lose(2)  # WATCH and ZSCORE are answered
        with pytest.raises(WatchError):
            names["award_watched"](r, "ada", 50)
        assert r.zscore("league", "ada") == 150
        r.delete("league")
