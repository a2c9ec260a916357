"""The ``build`` command of ``project.toml``, which runs once before any worker starts."""

import time

import click

from helpers.project._checker.answers import brief
from helpers.project._checker.workers import Worker
from helpers.project._result import CHECKER, Problem, Result
from helpers.project._stages import Stage

_TIMEOUTS_TO_BUILD = 15
_SHOWN_LOG_LINES = 40


def run_build(stage: Stage, command: str, folder: str, mark: str, timeout: float) -> Result | None:
    """The stage's result if the build fails."""
    process, seconds = Worker(CHECKER, command, folder, "", mark), _TIMEOUTS_TO_BUILD * timeout
    process.start()
    deadline = time.monotonic() + seconds
    while (code := process.exit_code) is None and time.monotonic() < deadline:
        time.sleep(0.05)
    process.kill()
    if code == 0:
        return None
    problem = f"ended with exit code {code}" if code else f"had not ended after {seconds:g} s"
    lines = process.log()[-_SHOWN_LOG_LINES:]
    return Result(
        stage.number,
        stage.title,
        passed=False,
        test="The service builds",
        kind=Problem.START,
        message=f"`{command}` {problem}.",
        log="\n".join(f"build | {brief(click.unstyle(line))}" for line in lines),
    )
