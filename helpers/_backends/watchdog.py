"""Run as ``watchdog.py PID FOLDER``: ends a throw-away server whose owner has died.

The owner holds this program's standard input open. The system closes it however the owner ends.
"""

import os
import shutil
import signal
import sys
import time
from contextlib import suppress

if __name__ == "__main__" and not sys.stdin.buffer.read(1):
    with suppress(OSError):
        # A server in an endless script ignores SIGTERM. On Windows, that signal is the hard one.
        os.kill(int(sys.argv[1]), getattr(signal, "SIGKILL", signal.SIGTERM))
    time.sleep(0.2)  # Windows cannot delete the log until the server has let go of it.
    shutil.rmtree(sys.argv[2], ignore_errors=True)
