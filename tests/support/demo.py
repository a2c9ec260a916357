"""Running `keeping-score demo` as a person would."""

import re
import signal
import subprocess
import sys

import psutil
import pytest

from helpers._backends import wait_until
from helpers._system import kill_tree
from helpers.lab import web
from tests.support.command import PROGRAM


def run_demo(*flags):
    """See shares counted, press Ctrl+C, check that it all ends, and return what it printed."""
    if sys.platform == "win32":
        pytest.skip("Windows cannot send Ctrl+C to one process")
    command = [*PROGRAM, "demo", "--no-browser", *flags]
    demo = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    try:
        said = ""
        while not (url := re.search(r"The boards are at (\S+)", said)):
            line = demo.stdout.readline()
            assert line, said
            said += line
        wait_until(lambda: web.get(url[1] + "figures").json()["counted"] >= 20, "shares", 60)
        tops = [web.get(f"{url[1]}trending/{w}").json()["top"] for w in (300, 3600, 86400)]
        five_minutes, hour, day = (sum(row["shares"] for row in top) for top in tops)
        assert 0 < five_minutes < hour < day
        assert "Last five minutes" in web.get(url[1]).text

        children = psutil.Process(demo.pid).children(recursive=True)
        demo.send_signal(signal.SIGINT)
        said += demo.communicate(timeout=60)[0]
        assert demo.returncode == 0, said
        assert re.search(r"Sent [\d,]+ shares: [\d,]+ counted", said)
        assert "Traceback" not in said
        assert not [child for child in children if child.is_running()]
        return said
    finally:
        kill_tree(demo)
