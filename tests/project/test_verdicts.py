"""Right services pass whatever their design, and wrong ones are told what is wrong."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import redis

from helpers._backends import LocalServer, start_local
from helpers.project import STAGES, Checker, result_text
from tests.project.services import AWARD, SPEND, WRONG, checked, patched
from tests.support.command import keeping_score
from tests.support.programs import need, need_server

BY_NAME = {each.name: each for each in WRONG}


def failures_on_a_real_server(folder, stages, config):
    need_server(config)
    with Checker(folder, real=True) as checker:
        return [result_text(each) for each in map(checker.check, stages) if not each.passed]


def test_the_solution_passes_and_gets_a_report(tmp_path):
    keeping_score("project", "new", tmp_path, "--solution")
    said = keeping_score("project", "check", tmp_path)
    report = (tmp_path / "checker-report.md").read_text("utf-8")
    assert "All 19 stages passed" in said and "passed all 19 stages" in report
    counts = re.findall(r"^\| (?:A|Many|Redis) .* \| (\d+) \|$", report, re.MULTILINE)
    assert len(counts) == 7 and f"survived {sum(map(int, counts))} races and faults" in said
    assert "| 3. The top N, with shared ranks | GET /top: 2 commands (budget 10);" in report


def test_the_solution_without_its_ledger_passes_the_stages_before_it(tmp_path, pytestconfig):
    assert failures_on_a_real_server(patched(tmp_path), STAGES[:17], pytestconfig) == []


def test_a_ledger_that_stays_open_and_locked_is_no_fault(tmp_path, pytestconfig):
    locked = (
        "    with LOCK:\n"
        "        LOCK.execute('BEGIN IMMEDIATE')\n"
        "        checkpoint = int(CHECKPOINT_IF_WRITABLE([CHECKPOINT]))\n"
    )
    lock = "LOCK = sqlite3.connect(f'{PATH}.lock', 10, check_same_thread=False)\nBATCH = "
    edits = "    checkpoint = int(CHECKPOINT_IF_WRITABLE([CHECKPOINT]))\n", locked, "BATCH = ", lock
    folder = patched(tmp_path, *edits, ledger=True)
    assert failures_on_a_real_server(folder, [STAGES[13]], pytestconfig) == []


def test_another_design_in_node_passes(tmp_path, pytestconfig, monkeypatch):
    tools = Path(need(pytestconfig, os.environ.get("COURSE_TEST_NODE"), "Node (COURSE_TEST_NODE)"))
    monkeypatch.setenv("NODE_PATH", str(tools / "node_modules"))
    monkeypatch.setenv("PATH", str(tools / "bin"), prepend=os.pathsep)
    shutil.copy(Path(__file__).with_name("node") / "server.js", tmp_path)
    (tmp_path / "project.toml").write_text('start = "node server.js"')
    assert failures_on_a_real_server(tmp_path, STAGES[:16], pytestconfig) == []


def test_a_service_that_takes_a_lock_is_not_deadlocked_by_a_race(tmp_path):
    locked = (
        "        with r.lock('lock', timeout=30, sleep=0.001):\n"
        "            can_pay = (r.zscore(ALL_TIME, player) or 0) >= price\n"
        "            score = r.zincrby(ALL_TIME, -price, player) if can_pay else None\n"
    )
    result = checked(patched(tmp_path, SPEND, locked), 13)
    assert result.passed, result_text(result)


def test_routes_of_stages_that_were_not_assigned_are_skipped(tmp_path):
    folder = patched(tmp_path, "(boards, counting, chat, trending)", "(boards,)")
    result = checked(folder, 15)
    assert result.passed, result_text(result)


def test_a_service_with_no_routes_does_not_pass_by_skipping(tmp_path):
    folder = patched(tmp_path, "(boards, counting, chat, trending)", "()")
    assert "Does it have this route?" in checked(folder, 15, explain=False).advice


def test_a_service_that_hangs_up_is_told_the_least_timeout(tmp_path):
    # It closes the connection as a client with a short timeout does, but on every machine.
    hang_up = (
        "        link = r.connection_pool.get_connection()\n"
        "        link.send_command('EVAL', 'for i = 1, 3e7 do end', 0)\n"
        "        link.disconnect()\n"
        "        r.ping()\n"
        "        raise __import__('redis').TimeoutError\n"
    )
    result = checked(patched(tmp_path, AWARD, hang_up), 2)
    assert "closed its connection" in result.advice and "at least 5 seconds" in result.advice
    assert "at least 5 seconds" in (tmp_path / "README.md").read_text("utf-8")


def test_the_solution_refuses_a_broken_name_and_reports_a_full_redis(tmp_path, pytestconfig):
    need_server(pytestconfig)
    asking = r"""
from app import app
for name in ("\ud800", "ada"):
    body = {"id": "1", "player": name, "points": 5, "articles": [name]}
    for path in ("/awards", "/shares"):
        print(app.test_client().post(path, json=body).status_code)
print(app.test_client().get("/top").status_code)
"""
    with start_local(LocalServer, "COURSE_REDIS") as server:
        url = f"redis://127.0.0.1:{server.port}/0"
        with redis.from_url(url) as r:
            r.config_set("maxmemory", 1)
        env, folder = {**os.environ, "REDIS_URL": url}, patched(tmp_path, ledger=True)
        said = subprocess.check_output([sys.executable, "-c", asking], cwd=folder, env=env)
    assert said.split() == [b"400", b"400", b"503", b"503", b"200"]


def test_each_stage_has_two_wrong_services():
    counts = Counter(each.stage for each in WRONG)
    assert all(counts[stage.number] >= 2 for stage in STAGES)


@pytest.mark.thorough
@pytest.mark.parametrize("wrong", WRONG, ids=lambda each: f"{each.stage} {each.name}")
def test_a_wrong_service_is_told_why(wrong, tmp_path):
    result = checked(wrong.written(tmp_path), wrong.stage, explain=False)
    assert not result.passed
    assert wrong.told in f"{result.test} {result.message} {result.advice}", result_text(result)


def test_a_failure_is_cut_to_the_shortest_history(tmp_path):
    wrong = BY_NAME["ranks by position"]
    result = checked(wrong.written(tmp_path), wrong.stage)
    _, one, other, look = result.history
    assert one.reply == other.reply and one.sent.startswith("POST /awards")
    assert look.sent == "GET /top"
    assert result.message == "GET /top: players[1].rank is 2, and should be 1."
    assert any(step.sent.startswith("ZREVRANGE board:all") for step in result.commands)
    assert "GET /top HTTP/1.1" in result.log


def test_random_traffic_is_cut_to_the_steps_that_matter(tmp_path):
    result = checked(BY_NAME["a page's name is cut at a colon"].written(tmp_path), 19)
    _, visit, look = result.history
    assert visit.sent.startswith("POST /visits") and look.sent.startswith("GET /visitors")


def test_a_number_sent_as_text_is_not_blamed_on_the_design(tmp_path):
    right = 'player")\n    return {"score": int(score)}'
    result = checked(patched(tmp_path, right, right.replace("int", "str")), 2)
    assert result.message == "GET /players/{player}: score is text, and should be a number."
    assert "Convert them" in result.advice


def test_a_traceback_shows_the_learners_line(tmp_path):
    result = checked(patched(tmp_path, "r.ping()", "r.execute_command('PONG')"), 1)
    assert "r.execute_command('PONG')" in result.log and "ResponseError" in result.log
    assert "site-packages" not in result.log


def test_a_race_is_the_same_on_both_backends(tmp_path, pytestconfig):
    need_server(pytestconfig)
    wrong = BY_NAME["looks and then sets"]
    folder = wrong.written(tmp_path)
    embedded, real = (checked(folder, 6, real=real, explain=False) for real in (False, True))
    assert (embedded.history, embedded.commands) == (real.history, real.commands)
    assert [(step.client, step.sent.split()[0]) for step in real.commands[:3]] == [
        (0, "GETBIT"),
        (0, "MULTI"),
        (0, "SETBIT"),
    ]
    assert real.history[1].reply == "held before EXEC"
