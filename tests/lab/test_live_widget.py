"""The live dashboard of lesson 7. With no interval, a step takes one turn of the event loop."""

import asyncio
from collections import namedtuple
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from helpers.lab import connect
from helpers.lab._connect import disconnect
from helpers.lab.story import START
from helpers.lab.widgets.live import live

Event = namedtuple("Event", "at who")
ONE_A_STEP = [Event(START + timedelta(minutes=15 * step), "<b>ada") for step in range(96)]


@pytest.fixture
def loop(monkeypatch):
    monkeypatch.setattr("helpers.lab.widgets.live.INTERVAL", 0)
    loop = asyncio.new_event_loop()
    yield loop
    loop.close()


def make(loop, r, events=ONE_A_STEP, **options):
    def record(r, label, batch):
        for event in batch:
            r.zincrby(label, 1, event.who)

    def read(r, label):
        top = r.zrange(label, 0, 4, desc=True, withscores=True)
        return {"orders": 1234, "visitors": 2, "top": top, "checkins": 3}

    async def cell():
        r.delete("day")
        return live(r, "day", events, record, read, **options)

    return loop.run_until_complete(cell())


def turn(loop, times):
    for _ in range(times):
        loop.call_soon(loop.stop)
        loop.run_forever()


def press(loop, panel, label, turns=1):
    next(button for button in panel.controls if button.description == label).click()
    turn(loop, turns)


def played(r):
    return r.zscore("day", "<b>ada") or 0


def test_it_opens_stopped_and_keeps_names_as_text(loop, embedded):
    panel = make(loop, embedded, opening_step=36)
    turn(loop, 10)
    assert played(embedded) == 36
    assert "Mon 02 Mar 2026, 09:00 UTC. Stopped." in panel.view.value
    assert "1,234" in panel.view.value
    assert "&lt;b&gt;ada" in panel.view.value
    assert "<b>ada" not in panel.view.value


def test_start_stop_and_step(loop, embedded):
    panel = make(loop, embedded)
    press(loop, panel, "Start", turns=5)
    assert "01:15 UTC. Playing." in panel.view.value
    press(loop, panel, "Stop", turns=10)
    assert played(embedded) == 5
    press(loop, panel, "One step", turns=10)
    assert played(embedded) == 6
    assert "01:30 UTC. Stopped." in panel.view.value


def test_starting_twice_does_not_double_the_speed(loop, embedded):
    panel = make(loop, embedded)
    press(loop, panel, "Start", turns=5)
    press(loop, panel, "Start", turns=5)
    assert played(embedded) == 10


@pytest.mark.parametrize("days", [1, 50_000])
def test_it_ends_having_played_every_event_once(loop, embedded, days):
    last = Event(START + timedelta(days=days, microseconds=-1), "<b>ada")
    panel = make(loop, embedded, [last, *ONE_A_STEP])
    press(loop, panel, "Start", turns=100)
    embedded.zincrby("day", 1, "late")
    press(loop, panel, "Start", turns=5)
    assert played(embedded) == 97
    assert "That was the last event." in panel.view.value
    assert ">late<" not in panel.view.value


def test_running_the_cell_again_stops_the_old_widget(loop, embedded):
    old = make(loop, embedded)
    press(loop, old, "Start", turns=5)
    make(loop, embedded)
    press(loop, old, "Start", turns=5)
    assert played(embedded) == 0
    assert "a newer widget took over" in old.view.value


def test_connecting_again_stops_it_before_it_writes(loop):
    try:
        panel = make(loop, connect())
        press(loop, panel, "Start", turns=5)
        fresh = connect()
        turn(loop, 5)
        assert fresh.keys() == []
        assert "the database was emptied" in panel.view.value
    finally:
        disconnect()


def test_an_error_stops_it_and_is_shown(loop, embedded):
    panel = make(loop, embedded)
    embedded.set("day", "not a sorted set")
    press(loop, panel, "Start", turns=5)
    assert "00:15 UTC. Stopped by ResponseError" in panel.view.value


def test_no_events_is_refused(loop, embedded):
    with pytest.raises(ValueError, match="events is empty"):
        make(loop, embedded, [])


def test_a_day_runs_from_the_zones_midnight_to_its_next(loop, embedded):
    # The evening of a day of 23 hours, when it is already Monday in UTC.
    evening = datetime.fromisoformat("2026-03-08 21:00-07:00").astimezone(ZoneInfo("US/Pacific"))
    panel = make(loop, embedded, [Event(evening, "<b>ada")])
    assert "Sun 08 Mar 2026, 00:00 PST." in panel.view.value
    press(loop, panel, "Start", turns=100)
    assert "Mon 09 Mar 2026, 00:00 PDT." in panel.view.value
    assert played(embedded) == 1
