"""The program that a student's code runs in. It holds no check, no seed and no verdict.

It reads one JSON request a line and answers each. Student code can tamper with all of it, so
no reply from it can earn a point.
"""

import __future__

import ast
import builtins
import importlib
import inspect
import json
import linecache
import os
import queue
import sys
import tempfile
import threading
import types
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TextIO

import helpers.practice
from helpers.classroom._marking import flags
from helpers.practice._judge import answer

MAX_FILE_BYTES = 100_000_000
_CELL = "<code cell "
_MAGICS = ("env", "file", "run", "set_env", "writefile")


# The first use of these is slow. Doing it here means that forked processes need not.
inspect.getblock(["def f(): ...\n"])
"localhost".encode("idna")


def _nothing(*args: object, **kwargs: object) -> None:
    """Replaces display(), check() and the like, which grading does not need."""


class _Shell:
    """``get_ipython()``. Magics that an answer may need go to IPython. The others do nothing."""

    def __init__(self, module: types.ModuleType) -> None:
        self._module = module

    def run_line_magic(self, name: str, line: str) -> Any:
        return self._real.run_line_magic(name, line) if name in _MAGICS else None

    def run_cell_magic(self, name: str, line: str, cell: str) -> Any:
        return self._real.run_cell_magic(name, line, cell) if name in _MAGICS else None

    @cached_property
    def _real(self) -> Any:
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config

        names = vars(self._module)
        before = dict(names)
        shell = InteractiveShell.instance(
            config=Config(HistoryManager={"enabled": False}),
            ipython_dir=tempfile.mkdtemp(),
            user_module=self._module,
        )
        names.clear()  # IPython has put its own get_ipython there, which would run anything.
        names.update(before)
        return shell

    def __getattr__(self, name: str) -> Any:
        return _nothing


class _Namespace:
    def __init__(self, sources: dict[str, str], names: list[str]) -> None:
        self._sources, self._names = sources, names
        self._trees: dict[str, ast.Module] = {}
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._shown: list[Any] = []
        self._as_checked: dict[str, dict[str, Any]] = {}
        self._as_finished: dict[str, Any] | None = None
        self._module = sys.modules["__main__"] = types.ModuleType("__main__")
        self._globals = vars(self._module)
        self._selected: Any = None
        self._out: dict[int, Any] = {}
        self._globals["Out"] = self._out
        shell = _Shell(self._module)
        vars(builtins).update(get_ipython=lambda: shell, display=_nothing, __IPYTHON__=True)
        # As in a kernel: modules come from the notebook's folder too, and calls may nest deeper.
        sys.path.append(str(Path.cwd()))
        sys.setrecursionlimit(3000)
        for name in helpers.practice.__all__:
            self._globals[name] = _nothing
            setattr(helpers.practice, name, _nothing)

    def run(self, cell: str, index: int, count: int) -> list[str] | None:
        """Run one statement. Return the name and text of what it raised."""
        source, filename = self._sources[cell], f"{_CELL}{cell}>"
        if cell not in self._trees:
            linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
            self._trees[cell] = ast.parse(source)
        body = self._trees[cell].body
        node = body[index]
        try:
            if node is body[-1] and isinstance(node, ast.Expr):
                self._show(self._run(ast.Expression(node.value), filename, "eval"), count)
            else:
                self._run(ast.Module([node], []), filename, "exec")
        except BaseException as error:
            return [type(error).__name__[:60], str(error)[:200]]
        return None

    def _run(self, tree: ast.Module | ast.Expression, filename: str, mode: str) -> Any:
        importlib.invalidate_caches()  # The notebook may have written a module a moment ago.
        code = compile(tree, filename, mode, self._flags)
        self._flags |= code.co_flags & __future__.annotations.compiler_flag
        result = eval(code, self._globals)
        if code.co_flags & inspect.CO_COROUTINE:
            return self._loop.run_until_complete(result)
        return result

    @cached_property
    def _loop(self) -> Any:
        import asyncio

        return asyncio.new_event_loop()

    def _show(self, value: Any, count: int) -> None:
        """IPython keeps each result in ``Out``, and the last three in ``_`` until that is set."""
        if value is not None:
            self._out[count] = self._globals[f"_{count}"] = value
        names = ("_", "__", "___")
        pairs = zip(names, [*self._shown, None, None, None], strict=False)
        if value is not None and all(self._globals.get(name) is old for name, old in pairs):
            self._shown = [value, *self._shown[:2]]
            self._globals.update(zip(names, self._shown, strict=False))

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

    def select(self, expression: str) -> bool:
        """Choose the function to answer with. Return whether it is one."""
        self._selected = None
        with suppress(Exception):
            self._selected = eval(expression, self._globals)
        return callable(self._selected)

    def restore(self, name: str) -> bool:
        """Select ``name``, with the globals that ``finish`` saved for it."""
        self._as_finished = self._as_finished or dict(self._globals)
        checked = self._as_checked.get(name, self._as_finished)
        self._globals.update({**self._as_finished, **checked})
        # A later cell's `sum = 0` must not take the built-in away from this answer.
        for later in (self._globals.keys() - checked.keys()) & vars(builtins).keys():
            if not callable(self._globals[later]):
                del self._globals[later]
        return self.select(name)

    def answer(self, address: Any) -> None:
        with suppress(Exception):  # The judge reports that the answer did not connect.
            answer(address, self._selected)


class _ImportWatcher:
    """Notices imports and files whose names the notebook works out as it runs."""

    def __init__(self, replies: TextIO) -> None:
        self._replies = replies
        self._reported: set[str] = set()

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        frame: types.FrameType | None = sys._getframe(1)
        while frame and "importlib" in frame.f_code.co_filename:
            frame = frame.f_back
        if frame and frame.f_code.co_filename.startswith((_CELL, "<string>")):
            self._report(flags.for_import(name))

    def audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "open":
            self._report(flags.for_file(str(args[0])))

    def _report(self, flag: str | None) -> None:
        if flag and flag not in self._reported:
            self._reported.add(flag)
            print(json.dumps({"flag": flag}), file=self._replies, flush=True)


def _limit_resources(cpu_seconds: int) -> None:
    """These hold even if the grader, which watches time and memory, is killed."""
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


def main() -> None:
    pipe = os.fdopen(os.dup(0), encoding="utf-8")
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    # From here on input() meets the end of a file, and output of any size goes nowhere.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    sources, names, cpu_seconds = json.loads(pipe.readline())
    _limit_resources(cpu_seconds)
    notebook, watcher = _Namespace(sources, names), _ImportWatcher(replies)
    sys.meta_path.insert(0, watcher)
    sys.addaudithook(watcher.audit)
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, requests), daemon=True).start()
    reply = None
    while True:
        print(json.dumps({"reply": reply}), file=replies, flush=True)
        method, *args = json.loads(requests.get())
        reply = getattr(notebook, method)(*args)


if __name__ == "__main__":
    main()
