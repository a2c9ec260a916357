"""Start the course with nothing but Python.

python start.py          install everything into .venv and open the first lesson
python start.py test     run the tests; further arguments go to pytest
python start.py --help   everything else that the keeping-score command does
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

OLDEST_PYTHON = (3, 11)
ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(SCRIPTS / ("python.exe" if os.name == "nt" else "python"))
STAMP = VENV / "keeping-score.stamp"


def wanted_stamp() -> str:
    """Changes when the dependencies change, or when this folder is moved."""
    inputs = [(ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml")]
    return hashlib.sha256(b"\0".join([*inputs, os.fsencode(ROOT)])).hexdigest()


def succeeds(*command: str) -> bool:
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


def step(*command: str, advice: str) -> None:
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr).returncode != 0:
        sys.exit(f"\n{advice}\nThen run this command again.")


def install() -> None:
    """Make or update .venv. Packages that were added to it by hand are left there."""
    usable = succeeds(PYTHON, "-c", f"import sys; sys.exit(sys.version_info < {OLDEST_PYTHON})")
    if usable and STAMP.is_file() and STAMP.read_text(encoding="utf-8") == wanted_stamp():
        return
    print("Installing the course into .venv. This can take a few minutes.", file=sys.stderr)
    uv = shutil.which("uv")
    no_venv = "Could not make .venv. On Debian or Ubuntu: sudo apt install python3-venv"
    if not usable:
        without_pip = ["--without-pip"] if uv else []
        step(sys.executable, "-m", "venv", "--clear", *without_pip, str(VENV), advice=no_venv)
    if uv:
        installer = [uv, "pip", "install", "--python", PYTHON]
    else:
        if not succeeds(PYTHON, "-m", "pip", "--version"):
            step(sys.executable, "-m", "venv", str(VENV), advice=no_venv)
        installer = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check"]
    failed = "The install failed for the reason above. Check the network and the free disk space."
    step(*installer, "--quiet", "-r", "requirements.txt", advice=failed)
    STAMP.write_text(wanted_stamp(), encoding="utf-8")


def hand_over(*command: str) -> None:
    """Let the command have this terminal, its Ctrl+C and its exit code."""
    if os.name != "nt":
        os.execv(command[0], command)
    # Windows has no true exec. Its console sends Ctrl+C to the command as well as to us.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.run(command).returncode)


def main() -> None:
    if sys.version_info < OLDEST_PYTHON:
        found = sys.version.split()[0]
        sys.exit(f"The course needs Python 3.11 or newer, not {found}: see python.org/downloads")
    try:
        install()
    except KeyboardInterrupt:
        sys.exit("\nStopped. Run this command again to finish installing.")
    os.environ["PATH"] = os.pathsep.join([str(SCRIPTS), os.environ.get("PATH", os.defpath)])
    arguments = sys.argv[1:]
    if arguments[:1] == ["test"]:
        os.chdir(ROOT)
        # Tests start hundreds of processes, and each would compile every library anew.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        hand_over(PYTHON, "-m", "pytest", "-n", "logical", "--dist", "worksteal", *arguments[1:])
    else:
        hand_over(str(SCRIPTS / "keeping-score"), *arguments)


if __name__ == "__main__":
    main()
