"""The program that a student's code runs in. It holds no check, no seed and no verdict.

It reads one JSON request a line and answers each. Student code can tamper with all of it, so
nothing that it says can earn a point.
"""

import __future__

import ast
import builtins
import json
import linecache
import os
import queue
import sys
import threading
import types
from contextlib import suppress
from typing import Any, TextIO

import helpers.practice
from helpers.classroom import _flags
from helpers.practice._judge import answer

MAX_FILE_BYTES = 100_000_000
_CELL = "<code cell "


def _nothing(*args: object, **kwargs: object) -> None:
    """Stands in for whatever would only show something, or run a magic or a shell line."""


class _NoShell:
    def __getattr__(self, name: str) -> Any:
        return _nothing


class _Notebook:
    def __init__(self, sources: dict[str, str], names: list[str]) -> None:
        self._sources, self._names = sources, names
        self._trees: dict[str, ast.Module] = {}
        self._future = 0
        self._as_checked: dict[str, dict[str, Any]] = {}
        self._as_finished: dict[str, Any] | None = None
        self._module = sys.modules["__main__"] = types.ModuleType("__main__")
        self._globals = vars(self._module)
        self._globals.update(get_ipython=_NoShell, display=_nothing)
        for name in helpers.practice.__all__:
            self._globals[name] = _nothing
            setattr(helpers.practice, name, _nothing)

    def run(self, cell: str, index: int) -> list[str] | None:
        """Run one statement. Return the name and text of what it raised."""
        source, filename = self._sources[cell], f"{_CELL}{cell}>"
        if cell not in self._trees:
            linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
            self._trees[cell] = ast.parse(source)
        try:
            statement = ast.Module([self._trees[cell].body[index]], [])
            code = compile(statement, filename, "exec", self._future)
            self._future |= code.co_flags & __future__.annotations.compiler_flag
            exec(code, self._globals)
        except BaseException as error:
            return [type(error).__name__[:60], str(error)[:200]]
        return None

    def finish(self, cell: str) -> None:
        """Remember the globals that each answer had when it was last defined or checked.

        Two answers may each have a constant called SCRIPT, and both have passed their checks.
        """
        for name in self._names:
            function = self._globals.get(name)
            is_new = function is not self._as_checked.get(name, {}).get(name)
            is_checked = any(f"/{name}{quote})" in self._sources[cell] for quote in "'\"")
            if callable(function) and (is_new or is_checked):
                self._as_checked[name] = dict(self._globals)

    def select(self, name: str) -> bool:
        """Put those globals back. Return whether there is such a function."""
        self._as_finished = self._as_finished or dict(self._globals)
        checked = self._as_checked.get(name, self._as_finished)
        self._globals.update({**self._as_finished, **checked})
        # A later cell's `sum = 0` must not take the built-in away from this answer.
        for later in (self._globals.keys() - checked.keys()) & vars(builtins).keys():
            if not callable(self._globals[later]):
                del self._globals[later]
        return callable(self._globals.get(name))

    def answer(self, name: str, ticket: Any) -> None:
        with suppress(Exception):  # The judge has seen the answer fail to arrive.
            answer(ticket, self._globals.get(name))


class _Lookout:
    """Notices imports and files whose names the notebook works out as it runs."""

    def __init__(self, replies: TextIO) -> None:
        self._replies = replies
        self._told: set[str] = set()

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        frame: types.FrameType | None = sys._getframe(1)
        while frame and "importlib" in frame.f_code.co_filename:
            frame = frame.f_back
        if frame and frame.f_code.co_filename.startswith((_CELL, "<string>")):
            self._tell(_flags.for_import(name))

    def audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "open":
            self._tell(_flags.for_file(str(args[0])))

    def _tell(self, flag: str | None) -> None:
        if flag and flag not in self._told:
            self._told.add(flag)
            print(json.dumps({"flag": flag}), file=self._replies, flush=True)


def _limit_resources(cpu_seconds: int) -> None:
    """A backstop for when the grader, which watches time and memory, is itself killed."""
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: MAX_FILE_BYTES}
        for kind, limit in {**limits, resource.RLIMIT_CPU: cpu_seconds}.items():
            with suppress(ValueError, OSError):  # It is lower already.
                resource.setrlimit(kind, (limit, limit))


def _listen(pipe: TextIO, requests: queue.SimpleQueue[str]) -> None:
    for line in pipe:
        requests.put(line)
    os._exit(0)  # The grader has gone.


def _serve() -> None:
    pipe = os.fdopen(os.dup(0), encoding="utf-8")
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    # From here on input() meets the end of a file, and output of any size goes nowhere.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    sources, names, cpu_seconds = json.loads(pipe.readline())
    _limit_resources(cpu_seconds)
    notebook, lookout = _Notebook(sources, names), _Lookout(replies)
    sys.meta_path.insert(0, lookout)
    sys.addaudithook(lookout.audit)
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, requests), daemon=True).start()
    reply = None
    while True:
        print(json.dumps({"reply": reply}), file=replies, flush=True)
        method, *args = json.loads(requests.get())
        reply = getattr(notebook, method)(*args)


if __name__ == "__main__":
    _serve()
