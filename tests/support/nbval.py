"""Running one notebook under strict nbval."""

import shutil
import subprocess
import sys
from pathlib import Path

from helpers._system import kill_tree
from helpers.cli._execute import CELL_SECONDS, kernel_environment, scratch_folder

SANITIZE = Path(__file__).with_name("nbval_sanitize.cfg")
NOTEBOOK_SECONDS = 280
# jsonschema would spend two seconds on this optional import, which nbformat has no use for.
PYTEST = "import sys, pytest; sys.modules['rfc3987_syntax'] = None; sys.exit(pytest.main())"


def run_nbval(notebook, env=None, cell_seconds=CELL_SECONDS, python=sys.executable):
    """Fail, with nbval's report, unless every cell gives its saved output.

    `env` adds settings such as COURSE_REDIS. The notebook gets a pytest of its own, so its cells
    stay together and in order however xdist deals out the tests.
    """
    with scratch_folder() as folder:
        shutil.copy(notebook, folder)
        (folder / "pytest.ini").write_text("[pytest]\n", encoding="utf-8")
        inherited = kernel_environment(folder).items()
        environment = {name: value for name, value in inherited if not name.startswith("PYTEST_")}
        command = [
            *(python, "-c", PYTEST, notebook.name, "-q", "--maxfail=10", "--color=no"),
            *("-p", "nbval.plugin", "-p", "no:cacheprovider", "--nbval", "--nbval-current-env"),
            f"--nbval-cell-timeout={cell_seconds}",
            f"--nbval-sanitize-with={SANITIZE}",
        ]
        log = folder.parent / "nbval.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env={**environment, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            process.wait(NOTEBOOK_SECONDS)
        finally:
            if process.poll() is None:
                kill_tree(process)
        if process.returncode != 0:
            report = log.read_text(encoding="utf-8", errors="replace")
            raise AssertionError(f"{notebook.name} failed under nbval:\n{report}")
