"""Running the keeping-score command."""

import sys

from click.testing import CliRunner

from helpers.cli import main

# For a process of its own. A shell starts its background jobs with Ctrl+C ignored, and their
# children inherit that.
PROGRAM = [
    sys.executable,
    "-c",
    "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    "from helpers.cli import main; main()",
]


def keeping_score(*arguments, exit_code=0):
    """Run it in this process, check its exit code, and return what it printed."""
    result = CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result.output
