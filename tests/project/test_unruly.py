"""Services that do not start, hang, flood or leave children get a message, and are cleared away."""

import os
import subprocess

import psutil
import pytest

from helpers._backends import wait_until
from helpers._system import has_ended
from helpers.project import STAGES, Checker, write_project
from helpers.project._checker.workers import end_marked
from tests.project.services import checked, patched
from tests.support.command import PROGRAM, keeping_score

# Notes each process that runs it.
SIGN_IN = "import os, time; open(f'{os.getpid()}.pid', 'w').close()\n"
SLEEP = SIGN_IN + "time.sleep(600)"


def service(folder, source):
    (folder / "project.toml").write_text('start = "python app.py"')
    (folder / "app.py").write_text(source)
    return folder


def survivors(folder):
    ids = [int(path.stem) for path in folder.glob("*.pid")]
    assert ids
    return [pid for pid in ids if psutil.pid_exists(pid) and not has_ended(psutil.Process(pid))]


def test_a_crash_at_the_start_shows_its_traceback(tmp_path):
    result = checked(service(tmp_path, "import no_such_module"), 1)
    assert result.message == "`python app.py` ended with exit code 1 before it listened."
    assert "No module named 'no_such_module'" in result.log


def test_a_failed_build_shows_its_output_and_starts_no_worker(tmp_path):
    (tmp_path / "project.toml").write_text('start = "python app.py"\nbuild = "python make.py"')
    (tmp_path / "app.py").write_text(SLEEP)
    (tmp_path / "make.py").write_text("raise SystemExit('line 3: no such type')")
    result = checked(tmp_path, 1)
    assert result.message == "`python make.py` ended with exit code 1."
    assert result.log == "build | line 3: no such type"
    assert not list(tmp_path.glob("*.pid"))


def test_the_build_runs_once_even_if_a_stage_fails(tmp_path):
    write_project(tmp_path)
    (tmp_path / "project.toml").write_text('start = "python built.py"\nbuild = "python make.py"')
    (tmp_path / "make.py").write_text("import os; os.rename('app.py', 'built.py')")
    with Checker(tmp_path, explain=False) as checker:
        assert [checker.check(STAGES[at]).passed for at in (1, 0)] == [False, True]


def test_a_service_that_never_listens(tmp_path):
    result = checked(service(tmp_path, SLEEP), 1, timeout=1)
    assert result.message == "`python app.py` was not listening after 3 s."
    assert survivors(tmp_path) == []


def test_a_service_that_never_answers(tmp_path):
    deaf = "import socket; door = socket.create_server(('127.0.0.1', int(os.environ['PORT'])))\n"
    result = checked(service(tmp_path, SIGN_IN + deaf + SLEEP), 1, timeout=3)
    assert result.message == "GET /health got no answer in 3 s."
    assert survivors(tmp_path) == []


def test_a_script_that_never_ends(tmp_path):
    folder = patched(tmp_path, "local receipt,", "while true do end local receipt,")
    result = checked(folder, 2, timeout=5)
    assert (result.kind, result.passed) == ("hang", False)
    assert "Lua script" in result.advice


def test_a_flood_of_output(tmp_path):
    result = checked(service(tmp_path, SIGN_IN + "while True: print('\\x1b[2J' * 999)"), 1)
    assert result.message == "The service printed more than 10 MB."
    assert len(result.log) < 10_000 and "\x1b" not in result.log
    assert survivors(tmp_path) == []


@pytest.mark.skipif(os.name != "posix", reason="it starts a session")
def test_children_that_were_cut_loose_are_ended(tmp_path):
    loose = (
        "import subprocess\n"
        "subprocess.run('sleep 600 & touch $!.pid', shell=True, start_new_session=True)\n"
        "app = Flask("
    )
    patched(tmp_path, "app = Flask(", loose)
    assert "left processes behind" in keeping_score("project", "check", tmp_path, "--stage", 1)
    assert survivors(tmp_path) == []


def test_nothing_outlives_a_checker_that_is_killed(tmp_path):
    service(tmp_path, SLEEP)
    with subprocess.Popen([*PROGRAM, "project", "check", tmp_path]) as owner:
        wait_until(lambda: len(list(tmp_path.glob("*.pid"))) == 2, "both workers", 120)
        owner.kill()
    wait_until(lambda: not survivors(tmp_path), "the workers to end", 60)


@pytest.mark.parametrize("error", [SystemError, OSError])
def test_a_process_whose_environment_cannot_be_read_is_passed_over(monkeypatch, error):
    asked = []

    def environ(process):
        asked.append(process)
        raise error

    monkeypatch.setattr(psutil.Process, "environ", environ)
    end_marked("no-such-mark", since=0)
    assert asked
