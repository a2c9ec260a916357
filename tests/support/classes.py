"""Students' notebooks for the quiz in tests/classroom, and reading their grades."""

import csv
import io
import json
import zipfile
from pathlib import Path

QUIZ = Path(__file__).parents[1] / "classroom" / "quiz.py"
BUMP = "def bump(r, key, by):\n    return r.incrby(key, by)"
SQUARE = "def square(n):\n    return int(n) ** 2"
WRONG_BUMP = "def bump(r, key, by):\n    return r.incr(key)"


def notebook(*sources):
    """With no ids and no metadata, as the barest tools leave it."""
    cells = [{"cell_type": "code", "source": source} for source in sources]
    return json.dumps({"cells": cells}).encode()


def read_grades(results):
    with (results / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
