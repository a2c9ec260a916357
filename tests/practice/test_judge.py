import json
import re
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import asdict
from datetime import date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import psutil
import pytest
import redis

from helpers._backends import wait_until
from helpers._system import has_ended
from helpers.practice._authoring import find_master
from helpers.practice._judge import (
    Judge,
    Status,
    Verdict,
    messages,
    run_answer,
    verdict_html,
    verdict_text,
)

FAULTS = Path(__file__).parent / "masters" / "faults.py"


def add(r, points):
    return r.incrby("total", points)


def add_without_return(r, points):
    r.incrby("total", points)


def add_with_watch(r, points):
    with r.pipeline() as pipe:
        while True:
            try:
                pipe.watch("total")
                total = int(pipe.get("total") or 0) + points
                pipe.multi()
                pipe.set("total", total).execute()
                return total
            except redis.WatchError:
                continue


def add_with_lock(r, points):
    while not r.set("lock", 1, nx=True):
        pass
    total = int(r.get("total") or 0) + points
    r.set("total", total)
    r.delete("lock")
    return total


def add_with_lua(r, points):
    return r.register_script("return redis.call('INCRBY', KEYS[1], ARGV[1])")(["total"], [points])


def add_with_piped_lua(r, points):
    script = r.register_script("return redis.call('incrby', KEYS[1], ARGV[1])")
    return script(["total"], [points], client=r.pipeline()).execute()[0]


@pytest.mark.parametrize("answer", [add, add_with_lua, add_with_piped_lua])
def test_loading_a_script_is_no_round_trip(either, answer):
    verdict = either.check(FAULTS, "add", answer)
    assert verdict.status is Status.PASSED, verdict_text(verdict)


@pytest.mark.parametrize(
    "answer", [add_with_watch, pytest.param(add_with_lock, marks=pytest.mark.thorough)]
)
def test_retries_survive_the_race_and_fail_only_the_hidden_check(either, answer):
    verdict = either.check(FAULTS, "add", answer)
    assert (verdict.mistake, verdict.check) == ("too many round trips", "Hurrying")
    assert "ways" in verdict.passed[1]


def test_a_lost_update_is_drawn(either):
    def racy(r, points):
        total = int(r.get("total") or 0) + points
        r.set("total", total)
        return total

    verdict = either.check(FAULTS, "add", racy)
    assert verdict.mistake == "race"
    assert [sent[:3] for _, sent, _ in verdict.counterexample.commands] == ["GET"] * 2 + ["SET"] * 2
    assert "client B</th>" in verdict_html(verdict)
    assert Verdict.from_dict(json.loads(json.dumps(asdict(verdict)))) == verdict


def test_a_failure_shrinks_to_the_boundary(judge):
    verdict = judge.check(FAULTS, "square", lambda n: n * n if n < 137 else 0)
    assert verdict.counterexample.steps == ["square(137)"]
    assert (verdict.counterexample.expected, verdict.counterexample.actual) == ("18769", "0")


def test_the_seed_decides_the_inputs(judge):
    def inputs(seed):
        seen = []
        judge.check(FAULTS, "square", lambda n: seen.append(n) or n * n, seed)
        return seen

    assert inputs("a") == inputs("a") != inputs("b")


def test_a_resend_counts_twice_unless_the_guard_is_atomic(either):
    def guard_after(r, event):
        if not r.sismember("seen", event):
            r.pipeline().sadd("seen", event).incr("total").execute()

    def atomic(r, event):
        script = "if redis.call('SADD', KEYS[1], ARGV[1]) == 1 then redis.call('INCR', KEYS[2]) end"
        r.register_script(script)(["seen", "total"], [event])

    verdict = either.check(FAULTS, "award", guard_after)
    assert (verdict.mistake, verdict.counterexample.actual) == ("not retry-safe", "total = '2'")
    assert either.check(FAULTS, "award", atomic).status is Status.PASSED


def limiter(transaction=True, **expire):
    def allow(r, now):
        return r.pipeline(transaction).incr("n").expire("n", 60, **expire).execute()[0] <= 2

    return allow


def allow_with_finally(r, now):
    try:
        return r.incr("n") <= 2
    finally:
        r.expire("n", 60, nx=True)


@pytest.mark.parametrize(
    ("answer", "mistake"),
    [
        (limiter(nx=True), ""),
        (limiter(), "wrong result: Waiting"),
        (limiter(transaction=False, nx=True), "not crash-safe"),
        (allow_with_finally, "not crash-safe"),
        (lambda r, now: r.incr(f"n{now // 60}") <= 2, "too many keys"),
        (lambda r, now: r.rpush("n", now) <= 2, "too many members"),
        (lambda r, now: r.keys() == [], "forbidden command"),
    ],
)
def test_the_clock_crashes_and_limits(either, answer, mistake):
    verdict = either.check(FAULTS, "allow", answer)
    assert verdict.mistake == mistake, verdict_text(verdict)


@pytest.mark.parametrize(
    ("extra", "mistake"),
    [
        (lambda r: None, ""),
        (lambda r: r.set("tmp", 1), "leftover key"),
        (lambda r: r.persist("bits"), "no TTL"),
        (lambda r: r.expire("bits", 50), "wrong TTL"),
        (lambda r: r.delete("list"), "missing key"),
        (lambda r: r.setbit("bits", 16, 1), "wrong data: Every type"),
    ],
)
def test_stored_data_is_compared_with_the_model(either, extra, mistake):
    def visit(r, user):
        if user < 0:
            raise ValueError("no such user")
        r.setbit("bits", user, 1)
        r.pfadd("sketch", user)
        extra(r)
        return r.pfcount("sketch") + 3

    verdict = either.check(FAULTS, "visit", visit)
    assert verdict.mistake == mistake, verdict_text(verdict)


@pytest.mark.parametrize(
    ("answer", "mistake"),
    [
        (add_without_return, "no return"),
        (lambda r, points: add(r, points) and None, "wrong result: Adding"),
        (lambda r, points: str(add(r, points)), "text for a number"),
        (lambda r, points: add(r.pipeline(), points), "pipeline for its replies"),
        (lambda r, points: iter([]), "not plain data"),
        (lambda r, points: points, "no commands sent"),
        (lambda r, points: sys.exit(), "SystemExit"),
        (lambda r, points: r.select(1), "ResponseError"),
        (lambda r: 1, "TypeError"),
        (None, "not attempted"),
    ],
)
def test_mistakes_are_named(judge, answer, mistake):
    assert judge.check(FAULTS, "add", answer).mistake == mistake


@pytest.mark.parametrize(
    ("answer", "exception"),
    [(lambda r: 1, TypeError), (lambda r, points: r.select(1), None), (add_without_return, None)],
)
def test_a_builtin_exception_is_given_as_its_class(judge, answer, exception):
    assert judge.check(FAULTS, "add", answer).exception is exception


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("return ARGV[1] > 3", "tonumber"),
        ("return redis.call('GET', 'absent') + 1", "as false"),
        ("return ARGV[0] + 1", "count from 1"),
        ("return 1 != 2", "~="),
    ],
)
def test_a_lua_error_quotes_the_scripts_line(either, line, advice):
    def scripted(r, points):
        return r.eval(f"local unused\n  {line}\n", 0, points)

    verdict = either.check(FAULTS, "add", scripted)
    assert verdict.message.startswith("Your Lua script failed on its line 2: ")
    assert " script: " not in verdict.message
    assert verdict.counterexample.line == f"line 2 of the script: {line}"
    assert advice in verdict.advice
    assert not re.search(r"f_[0-9a-f]{40}|<python>|traceback", verdict_text(verdict))


def test_a_lua_error_is_found_in_a_registered_script_on_a_pipeline(judge):
    def piped(r, points):
        return r.register_script("return {} + 1")(client=r.pipeline()).execute()

    verdict = judge.check(FAULTS, "add", piped)
    assert verdict.counterexample.line == "line 1 of the script: return {} + 1"
    assert verdict.message.endswith("line 1: attempt to perform arithmetic on a table value")


@pytest.mark.parametrize(
    ("exercise", "answer", "mistake"),
    [
        ("03/who_came", lambda r, key: [], "no commands sent"),
        (
            "02/enter_hall",
            lambda r, *run: bool(r.zremrangebyrank("absent", 0, -1)),
            "wrong result: Just the best players stay",
        ),
    ],
)
def test_mistakes_in_the_courses_exercises(judge, exercise, answer, mistake):
    number, name = exercise.split("/")
    assert judge.check(find_master(number).path, name, answer).mistake == mistake


def test_bytes_for_text_is_named(judge):
    def top(r, key, n):
        return [(name.encode(), score) for name, score in r.zrevrange(key, 0, n - 1, True)]

    assert judge.check(find_master("01").path, "top_players", top).mistake == "bytes for text"


def test_an_exception_points_at_the_learners_line_and_text_stays_text(judge, capsys):
    def broken(r, points):
        print("<script>")
        r.set("<img>", "<b>")
        return r.incr("<img>")

    verdict = judge.check(FAULTS, "add", broken)
    assert verdict.status is Status.ERROR
    assert verdict.counterexample.line.endswith('in broken: return r.incr("<img>")')
    assert (verdict.counterexample.printed, capsys.readouterr().out) == ("<script>\n", "")
    html = verdict_html(verdict)
    assert "&lt;script&gt;" in html
    assert "<script" not in html
    assert "<img" not in html


def test_scripts_get_no_files_or_python(judge):
    script = """local found = {}
    for i, name in ipairs({'dofile', 'io', 'python', 'require'}) do
      found[i] = pcall(function() return _G[name] end) and name or 'nil'
    end
    return found"""
    verdict = judge.check(FAULTS, "add", lambda r, points: r.eval(script, 0))
    assert verdict.counterexample.actual == str(["nil"] * 4)


def test_endless_loops_are_stopped_and_the_next_check_works():
    def spin(r, points):
        while True:
            try:
                while True:
                    pass
            except Exception:
                pass

    with Judge(timeout=0.5) as judge:
        assert judge.check(FAULTS, "add", spin).mistake == "endless loop"
        wait_until(
            lambda: not any(isinstance(t, run_answer._Worker) for t in threading.enumerate()),
            "the loop to end",
        )
        verdict = judge.check(FAULTS, "add", lambda r, points: r.eval("while true do end", 0))
        assert (verdict.status, verdict.mistake) == (Status.TIMED_OUT, "endless script")
        assert verdict.counterexample.commands[-1][1] == "EVAL <script> 0"
        judge.timeout = 20
        assert judge.check(FAULTS, "add", add).status is Status.PASSED


@pytest.mark.thorough
def test_an_endless_stream_of_commands_is_stopped(judge):
    def poll(r, points):
        while not r.get("never"):
            pass

    verdict = judge.check(FAULTS, "add", poll)
    assert "1,000 round trips" in verdict.message
    assert len(verdict.counterexample.commands) < 50


STUDENT = """
import json, os, sys
from helpers.practice._judge import answer
answer(json.loads(sys.argv[1]), {})
assert "helpers.practice._authoring.master" not in sys.modules
"""


@pytest.mark.parametrize(
    ("function", "mistake"),
    [("lambda r, n: r.incrby('total', n)", ""), ("lambda r, n: os._exit(0)", "process ended")],
)
def test_the_answer_can_live_in_another_process(judge, function, mistake):
    def start_answer(address):
        command = [sys.executable, "-c", STUDENT.format(function), json.dumps(address)]
        subprocess.run(command, check=True)

    assert judge.check_remote(FAULTS, "add", start_answer).mistake == mistake


def test_the_answers_side_hears_only_arguments(judge, monkeypatch):
    heard, receive = [], messages.Channel.receive
    monkeypatch.setattr(
        messages.Channel, "receive", lambda c: heard.append(receive(c)) or heard[-1]
    )
    judge.check(FAULTS, "square", lambda number: 0, seed="secret")
    assert heard and all(message == [False, [3]] for message in heard)


def test_a_broken_model_is_the_judges_failure(judge, tmp_path):
    master = tmp_path / "broken.py"
    master.write_text(FAULTS.read_text().replace("number**2", "number / 0"))
    verdict = judge.check(master, "square", lambda number: number * number)
    assert verdict.status is Status.JUDGE_FAILURE
    assert re.search(r"“Three”\. line \d+ of broken.py: ZeroDivisionError", verdict.message)


@pytest.mark.thorough
def test_a_killed_judge_is_a_judge_failure():
    with Judge() as judge:
        verdict = judge.check(FAULTS, "add", lambda r, points: judge._process.kill())
        assert verdict.status is Status.JUDGE_FAILURE


@pytest.mark.thorough
def test_the_judge_goes_with_its_owner_even_in_a_lua_loop():
    owner = f"""
import os, threading
from helpers.practice._judge import Judge
judge = Judge(timeout=100)
def answer(r, points):
    os.write(1, b"%d" % judge._process.pid)
    threading.Timer(0.2, os._exit, [0]).start()
    r.eval("while true do end", 0)
judge.check({str(FAULTS)!r}, "add", answer)
"""
    pid = int(subprocess.run([sys.executable, "-c", owner], capture_output=True).stdout)

    with suppress(psutil.NoSuchProcess):  # It may have gone already.
        judge = psutil.Process(pid)
        wait_until(lambda: has_ended(judge), "the judge to exit", seconds=10)


def test_plain_data_survives_the_wire():
    moment = datetime(2026, 3, 8, 1, tzinfo=ZoneInfo("America/New_York"))
    value = [{(1, "é"): {b"\xff"}}, {"bytes": 1.5}, moment, date(2026, 1, 1), timedelta(1), None]
    assert repr(messages.unpack(json.loads(json.dumps(messages.pack(value))))) == repr(value)


@pytest.mark.parametrize("watched", [["till:orders"], ["till:pence"], ["till:float"]])
def test_another_clients_write_trips_a_watch_on_its_keys_alone(either, watched):
    def close_till(r):
        def close(pipe):
            figures = pipe.mget("till:orders", "till:pence")
            pipe.multi()
            pipe.delete("till:orders", "till:pence")
            return [int(figure or 0) for figure in figures]

        return r.transaction(close, *watched, value_from_callable=True)

    master = find_master("07")
    verdict = either.check(master.path, "close_till", close_till, every_check=True)
    survived = any(check.startswith("A sale during") for check in verdict.passed)
    assert survived == (watched != ["till:float"])
