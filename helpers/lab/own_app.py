"""Lesson 13's service, as files that the learner owns: copying, showing, serving and testing."""

import ast
import asyncio
import os
import re
import runpy
import socket
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn

from helpers._backends import LOOPBACK
from helpers._system import write_atomically
from helpers.lab._listing import Listing

__all__ = ["copy_app", "run_tests", "show", "start_app", "stop_app"]

FOLDER = Path("my_app")
_ORIGINALS = Path(__file__).with_name("_my_app")
_FILES = ("pytest.ini", "scoreboard.py", "test_scoreboard.py")
_OUTCOME = re.compile(r"^\S+::(.+?) (PASSED|SKIPPED)\b", re.MULTILINE)
_SECONDS_TO_TEST = 100


def copy_app() -> list[str]:
    """Put the service in ``my_app``, and name its files. One that is there is left as it is."""
    FOLDER.mkdir(exist_ok=True)
    for name in _FILES:
        if not os.path.lexists(FOLDER / name):
            write_atomically(FOLDER / name, (_ORIGINALS / name).read_bytes())
    return [(FOLDER / name).as_posix() for name in _FILES]


def show(file: str, *names: str) -> Listing:
    """These functions and classes, as they now stand in the learner's file."""
    source = (FOLDER / file).read_text(encoding="utf-8-sig")
    lines, found = source.split("\n"), {}
    for node in ast.parse(source, file).body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            first = min(part.lineno for part in [node, *node.decorator_list])
            found[node.name] = "\n".join(lines[first - 1 : node.end_lineno])
    return Listing("\n\n\n".join(found.get(name, f"# {file} has no {name}") for name in names))


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Hang up first, because a live board's response never ends by itself."""
        for connection in list(self.server_state.connections):
            connection.transport.close()
        await super().shutdown(sockets)


_running: list[tuple[_Server, threading.Thread]] = []


def start_app() -> str:
    """Serve ``scoreboard.py`` as it now is, in place of the last one. Returns its address."""
    stop_app()
    app = runpy.run_path(str(FOLDER / "scoreboard.py"))["create_app"]()
    server = _Server(uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=5))
    listener = socket.create_server((LOOPBACK, 0))  # Callers queue here until the server is up.
    address = f"http://{LOOPBACK}:{listener.getsockname()[1]}"

    def serve() -> None:
        with listener:
            asyncio.run(server.serve([listener]))

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    _running.append((server, thread))
    return address


def stop_app() -> None:
    """Stop what ``start_app`` started, if it is running."""
    while _running:
        server, thread = _running.pop()
        server.should_exit = True
        thread.join(10)


def run_tests(url: str = "") -> None:
    """Run pytest in ``my_app``, with ``url`` as TEST_REDIS_URL. A failure prints all its report."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    env |= {"TEST_REDIS_URL": url, "PYTHONUTF8": "1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    options = ["-v", "--color=no", "--tb=short", "--no-header", "-p", "no:cacheprovider"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *options],
        cwd=FOLDER,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        timeout=_SECONDS_TO_TEST,
    )
    if done.returncode == 0:
        report = "\n".join(f"{outcome:8}{test}" for test, outcome in _OUTCOME.findall(done.stdout))
    else:
        report = done.stdout
    password = urlsplit(url).password
    print(report.replace(password, "...") if password else report)
