from datetime import UTC, date, datetime
from uuid import UUID

import numpy as np
import pytest
import redis
from hypothesis import given
from hypothesis import strategies as st
from redis.crc import key_slot

from helpers._core import checks
from helpers._core.daily import Calendar
from helpers._core.keys import key
from helpers._core.lua import Script
from helpers._core.options import Options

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
    calendar = Calendar("America/New_York", keep_days=None, clock=None)
    assert calendar.day_of(when) == date(2026, 3, 1)
    with pytest.raises(ValueError, match="when needs a time zone"):
        calendar.day_of(when.replace(tzinfo=None))


def test_a_script_runs_again_after_the_server_forgets_it(any_client, tmp_path):
    (tmp_path / "count.lua").write_text("return redis.call('INCR', KEYS[1])")
    count = Script(str(tmp_path / "module.py"), "count.lua")
    assert count(any_client, ["n"]) == 1
    any_client.script_flush()
    assert count(any_client, ["n"]) == 2


def test_an_int_or_a_uuid_is_its_text():
    given_ids = [7, np.int64(7), "7", UUID(int=7)]
    assert [checks.identifier("member", each) for each in given_ids] == [*"777", str(UUID(int=7))]


@pytest.mark.parametrize("bad", [True, 7.0, None, b"7", ""])
def test_anything_else_is_no_identifier(bad):
    with pytest.raises((TypeError, ValueError), match="member"):
        checks.identifier("member", bad)


@pytest.mark.parametrize("flags", ["-- no flags", "#!lua"])
@pytest.mark.parametrize(
    ("call", "place"), [("fail()", "prelude.lua:2"), ("(nil)()", "main.lua:3")]
)
def test_an_error_names_a_file_and_its_own_line(real, tmp_path, flags, call, place):
    (tmp_path / "prelude.lua").write_text("local function fail()\n  return {} + 1\nend\n")
    (tmp_path / "main.lua").write_text(f"{flags}\n\nlocal result = {call}\n")
    with pytest.raises(redis.ResponseError, match=f"{place}: attempt to"):
        Script(str(tmp_path / "module.py"), "prelude.lua", "main.lua")(real, [])


def test_the_first_write_decides_the_options(any_client):
    first, other = (Options(any_client, "record", days=days) for days in (7, None))
    other.check()
    first.claim()
    Options(any_client, "record", days=7).claim()
    for ask in (other.claim, other.check):
        with pytest.raises(ValueError, match=r"^this name is in use with days=7, not days=None"):
            ask()
