"""What starts again, besides the notebook itself, when a notebook is reset."""

from pathlib import Path

from helpers._system import number_of, predictions_file
from helpers.practice._learner.bookmark import Bookmark
from helpers.practice._learner.progress_file import ProgressFile


def forget_notebook(work_folder: Path, name: str) -> None:
    """Forget a lesson's predictions and finished sittings, or the hints taken in its exercises."""
    notebook = work_folder / name
    if notebook.parent.name == "notebooks":
        Bookmark(work_folder).forget(name)
        predictions_file(work_folder, notebook).unlink(missing_ok=True)
        return
    with ProgressFile(work_folder).editing() as saved:
        for exercise, record in saved["exercises"].items():
            if exercise.startswith(f"{number_of(notebook)}/"):
                record.pop("hints", None)
