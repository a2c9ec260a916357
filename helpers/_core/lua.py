"""Runs the ``.lua`` files that sit beside the reference implementations."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from redis.exceptions import NoScriptError

from helpers._core.client import Client


class Script:
    """One script, joined from files in the folder of the module at ``beside``.

    A file that belongs to another package is given as the full ``Path`` which that one exports.
    """

    def __init__(self, beside: str, *files: str | Path) -> None:
        folder = Path(beside).parent
        self.source = "\n".join((folder / file).read_text(encoding="utf-8") for file in files)
        self.sha = hashlib.sha1(self.source.encode(), usedforsecurity=False).hexdigest()

    def __call__(self, r: Client, keys: Sequence[Any], args: Sequence[Any] = ()) -> Any:
        try:
            return r.execute_command("EVALSHA", self.sha, len(keys), *keys, *args)
        except NoScriptError:
            # Nothing ran. EVAL runs the script and caches it, on whichever node owns the keys.
            return r.execute_command("EVAL", self.source, len(keys), *keys, *args)
