"""Running a notebook in a fresh kernel of this environment, on the embedded backend."""

import os
import re
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from helpers._system import course_root

CELL_SECONDS = 120
_SETTINGS = ("COURSE_REDIS", "COURSE_DATABASE", "COURSE_KAFKA", "COURSE_CLUSTER", "COURSE_SERVER")
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")


class CellFailed(Exception):
    """Says which cell, shows its source, and gives the reason."""

    def __init__(self, notebook: NotebookNode, index: int, reason: str) -> None:
        number = sum(cell.cell_type == "code" for cell in notebook.cells[: index + 1])
        source = "\n".join(f"    {line}" for line in notebook.cells[index].source.splitlines())
        super().__init__(f"code cell {number}\n\n{source}\n\n{reason.rstrip()}")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A place to run a lesson, so that the files it writes litter nothing."""
    with tempfile.TemporaryDirectory(prefix="keeping-score-", ignore_cleanup_errors=True) as name:
        folder = Path(name) / "notebooks"
        data_only = shutil.ignore_patterns("*.ipynb", ".*")
        shutil.copytree(course_root() / "notebooks", folder, ignore=data_only)
        yield folder


def kernel_environment(folder: Path) -> dict[str, str]:
    """This process's environment without the settings that would change a lesson's output."""
    kept = {name: value for name, value in os.environ.items() if name not in _SETTINGS}
    kept.pop("MPLBACKEND", None)
    return {
        **kept,
        "IPYTHONDIR": str(folder.parent / "ipython"),
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), kept.get("PATH", os.defpath)]),
        "PYTHONUTF8": "1",
    }


def execute(notebook: NotebookNode) -> None:
    """Fill in the outputs of ``notebook``. Raises CellFailed."""
    started: list[int] = []
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=CELL_SECONDS,
        startup_timeout=120,
        record_timing=False,
        store_widget_state=False,
        on_cell_execute=lambda cell, cell_index: started.append(cell_index),
        extra_arguments=["--log-level=ERROR"],
    )
    # With no folders to search, "python3" can only mean the Python that is running now.
    client.create_kernel_manager().kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
    with scratch_folder() as folder:
        try:
            client.execute(cwd=str(folder), env=kernel_environment(folder))
        except CellExecutionError as error:
            outputs = notebook.cells[started[-1]].outputs
            lines = [line for output in outputs for line in output.get("traceback", [])]
            trace = _COLOURS.sub("", "\n".join(lines)) or f"{error.ename}: {error.evalue}"
            raise CellFailed(notebook, started[-1], f"raised an error:\n{trace}") from None
        except CellTimeoutError:
            raise CellFailed(notebook, started[-1], f"ran for over {CELL_SECONDS} s") from None
        except DeadKernelError:
            raise CellFailed(notebook, started[-1], "killed the kernel") from None


def machine_paths() -> list[str]:
    """Folders whose names would tie a saved output to this machine."""
    scratch = Path(tempfile.gettempdir())
    folders = [course_root(), Path(sys.prefix), Path(sys.base_prefix) / "lib", Path.home()]
    inside = [f"{folder}{os.sep}" for folder in folders if folder != folder.parent]
    return [*inside, str(scratch / "keeping-score-"), str(scratch / "ipykernel_")]
