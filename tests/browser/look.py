"""See a notebook as a learner does: python -m tests.browser.look NOTEBOOK --out DIR"""

import tempfile
from pathlib import Path

import click

from helpers._system import write_atomically
from helpers.cli._notebooks import clear_outputs, notebook_bytes, read_notebook
from tests.browser.driver import find_chromium, jupyterlab
from tests.browser.widgets import unresponsive


@click.command()
@click.argument("path", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path))
@click.option("--dark", is_flag=True, help="Use JupyterLab's dark theme.")
@click.option("--move", is_flag=True, help="First use every widget.")
def look(path, out, dark, move):
    """Run the notebook at PATH in JupyterLab, and save all of it as screenshots."""
    if not find_chromium():
        raise click.ClickException("chromium is not installed.")
    name = (
        f"{'exercises' if path.resolve().parent.name == 'exercises' else 'notebooks'}/{path.name}"
    )
    content = read_notebook(path)
    clear_outputs(content)
    with tempfile.TemporaryDirectory() as scratch, jupyterlab(Path(scratch), dark) as lab:
        write_atomically(lab.server.folder / name, notebook_bytes(content))
        with lab.open(name) as notebook:
            notebook.run_all()
            still = unresponsive(notebook) if move else []
            for file in notebook.screenshots(out, path.stem + ("-dark" if dark else "")):
                click.echo(file)
            problems = notebook.problems() + [f"did not respond: {text}" for text in still]
    if problems:
        raise click.ClickException("\n".join(problems))


if __name__ == "__main__":
    look()
