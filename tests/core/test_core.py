from datetime import UTC, date, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from redis.crc import key_slot

from helpers._core import checks, times
from helpers._core.keys import key
from helpers._core.lua import Script

awkward = st.text("a:{}%3A", min_size=1, max_size=4)


@given(awkward, awkward, awkward, awkward)
def test_different_names_make_different_keys(a, b, c, d):
    assert (key("x", (a,), b) == key("x", (c,), d)) == ((a, b) == (c, d))


@given(awkward, awkward, awkward)
def test_keys_with_one_tag_share_a_slot(tag, a, b):
    assert key_slot(key("x", (tag,), a).encode()) == key_slot(key("y", (tag,), b).encode())


@pytest.mark.parametrize("bad", [float("nan"), float("inf"), 2**53, -(2**53), 10**400, True, "1"])
def test_a_bad_number_is_refused_by_name(bad):
    with pytest.raises((TypeError, ValueError), match="score"):
        checks.number("score", bad)


@pytest.mark.parametrize("bad", ["", "é" * 257, "\ud800", b"ada", 7])
def test_bad_text_is_refused_by_name(bad):
    with pytest.raises((TypeError, ValueError), match="member"):
        checks.text("member", bad)


def test_numpy_numbers_become_plain_ones():
    assert type(checks.whole("n", np.int64(3))) is int
    assert type(checks.number("n", np.float32(0.5))) is float


def test_a_day_belongs_to_a_time_zone():
    when = datetime(2026, 3, 2, 4, 30, tzinfo=UTC)
    assert times.local_day("when", when, times.zone("America/New_York")) == date(2026, 3, 1)
    with pytest.raises(ValueError, match="when needs a time zone"):
        times.local_day("when", when.replace(tzinfo=None), UTC)


def test_a_script_runs_again_after_the_server_forgets_it(any_client, tmp_path):
    (tmp_path / "count.lua").write_text("return redis.call('INCR', KEYS[1])")
    count = Script(str(tmp_path / "module.py"), "count.lua")
    assert count(any_client, ["n"]) == 1
    any_client.script_flush()
    assert count(any_client, ["n"]) == 2
