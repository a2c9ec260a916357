from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.checkins import DenseIds
from tests.support.stored import stored_keys

external_ids = st.sampled_from(["0", "1", "007", "a:{b}", "Zoë", UUID(int=1), str(UUID(int=1))])


@given(st.lists(st.lists(external_ids, max_size=5), max_size=5))
def test_numbers_match_the_order_of_first_sight(r, batches):
    r.flushall()
    dense, model = DenseIds(r, "players"), {}
    for batch in batches:
        assert dense.assign_many(batch) == [model.setdefault(str(id), len(model)) for id in batch]
    assert dense.population() == range(len(model))
    assert dense.external_ids(dense.population()) == list(model)


def test_every_call_works_on_every_client(any_client):
    dense = DenseIds(any_client, "}a:{b}")
    assert dense.assign(UUID(int=5)) == dense.find(str(UUID(int=5))) == 0
    assert dense.find("Zoë") is None
    assert dense.assign_many(["Zoë", "Zoë"]) == [1, 1]
    assert dense.external_ids([1, 2]) == ["Zoë", None]
    assert dense.population() == range(2)


def test_the_key_layout_never_changes(r):
    DenseIds(r, "players").assign("ada")
    assert {key: r.hgetall(key) for key in stored_keys(r)} == {
        "ks:dense:{players}:ids": {"0": "ada"},
        "ks:dense:{players}:numbers": {"ada": "0"},
    }


@pytest.mark.parametrize("bad", [["ada", ""], ["ada", None], "ada", ["ada"] * 10_001])
def test_a_bad_batch_writes_nothing(embedded, bad):
    with pytest.raises((TypeError, ValueError), match="external_ids"):
        DenseIds(embedded, "players").assign_many(bad)
    assert stored_keys(embedded) == []
