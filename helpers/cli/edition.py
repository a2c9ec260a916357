"""``keeping-score edition``: a folder of chosen lessons, for an instructor to edit and hand out."""

import json
import tempfile
from pathlib import Path

import click

from helpers import classroom
from helpers._system import EDITION_FILE, exercises, lessons, matching, write_atomically
from helpers.cli._edition import VERSION, prepared
from helpers.cli._work_folder import WorkFolder, course_files


@click.command("edition")
@click.argument("directory", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("parts", nargs=-1, required=True, metavar="LESSON...")
def command(directory: Path, parts: tuple[str, ...]) -> None:
    """Write your own edition of the course to DIR, or add to the one that is there.

    Each LESSON is a number, such as 02, and comes with its exercises. For exercises and written
    questions of your own, give a private master (quiz1.py) or a folder that assign wrote. Their
    solutions are left out. A lesson that is already in DIR is never replaced.
    """
    if str(directory).isdecimal() and not directory.exists():
        raise click.UsageError("Name the folder first, as in: keeping-score edition unit 00 01")
    _write(WorkFolder(directory), parts)
    click.echo(
        f'To edit the edition, run: keeping-score start "{directory}"\n'
        "Hand out the folder, or a zip of it. Students run: python start.py --edition DIR_OR_ZIP"
    )


def _write(folder: WorkFolder, parts: tuple[str, ...]) -> None:
    root = folder.root
    if root.exists() and any(root.iterdir()) and not (root / EDITION_FILE).is_file():
        raise ValueError(f"{root} is not empty, and is not an edition. Choose a new folder.")
    present = course_files(root)
    files: dict[str, bytes] = {}
    for part in parts:
        path = Path(part).expanduser()
        if path.suffix == ".py":
            with tempfile.TemporaryDirectory() as temporary:
                classroom.assign([part], Path(temporary), title=path.stem)
                files |= _handout(Path(temporary))
        elif (path / "handout").is_dir():
            files |= _handout(path)
        elif found := matching(part, lessons() + exercises()):
            for notebook in found:
                if (name := f"{notebook.parent.name}/{notebook.name}") not in present:
                    files[name] = notebook.read_bytes()
        else:
            raise ValueError(
                f"{part!r} is not a lesson, a master or an assignment's folder. "
                f"The lessons are: {', '.join(lesson.stem for lesson in lessons())}."
            )
    if not any(name.startswith("notebooks/") for name in [*present, *files]):
        raise ValueError("An edition needs at least one lesson. Add a number, such as 00.")

    if not (root / EDITION_FILE).exists():
        write_atomically(root / EDITION_FILE, json.dumps({"version": VERSION}).encode())
    for name, original in files.items():
        content = prepared(name, original, {*present, *files}, name.startswith("notebooks/"))
        if name not in present:
            click.echo(f"Added {name}")
        elif (old := present[name].read_bytes()) != content:
            write_atomically(folder.backup / name, old)
            click.echo(f"Replaced {name}. The old version is in {folder.backup}")
        write_atomically(root / name, content)


def _handout(assignment: Path) -> dict[str, bytes]:
    """Each handout gets its own folder, because two may have checks of the same name."""
    handout = assignment / "handout"
    notebooks = list(handout.glob("*.ipynb"))
    if len(notebooks) != 1:
        raise ValueError(f"{handout} must hold exactly one notebook. Hand out a project by itself.")
    return {
        f"exercises/{notebooks[0].stem}/{path.relative_to(handout).as_posix()}": path.read_bytes()
        for path in [*notebooks, *handout.glob("checks/*.py")]
    }
