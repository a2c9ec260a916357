"""Runs the ``.lua`` files that sit beside the reference implementations."""

import copy
import functools
import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from redis.exceptions import NoScriptError, ResponseError

from .client import Client
from .sending import send, send_async

_LINE_OF_SCRIPT = re.compile(r'(?:@?user_script|\[string "<python>"\]):(\d+)')
# After our own message, the server adds where the script stopped.
_OUR_ERROR = re.compile(r"(REFUSED|LOST) (.*?)(?: script: |$)", re.MULTILINE)

#: The prelude with which a script notices an evicted key.
EVICTION_LUA = Path(__file__).with_name("eviction.lua")


class KeyLost(ResponseError):
    """Redis has evicted a key that the call needs, or it was deleted. Nothing was counted."""


def our_error(error: ResponseError) -> Exception | None:
    """The exception that one of our scripts meant by this error, if it is theirs."""
    if found := _OUR_ERROR.search(str(error).rpartition(" of pipeline caused error: ")[2]):
        return KeyLost(found[2]) if found[1] == "LOST" else ValueError(found[2])
    return None


class Script:
    """One script: the last of ``files``, after the preludes whose functions it uses.

    The files are in the folder of the module at ``beside``, or are given as a full ``Path``.
    The script's first line may give Redis its flags:

    - ``#!lua flags=no-writes`` runs on a replica and on a full server, and may be sent again;
    - ``#!lua`` is refused by both before it starts;
    - ``#!lua flags=allow-oom`` runs on a full server, for a write that frees memory;
    - with none, a full server refuses its first write, but only if that one takes memory.

    A script that may write is sent once, unless it is ``repeatable``: a second run changes nothing
    and gives the same reply. The error ``REFUSED why`` is raised as ``ValueError(why)``, and
    ``LOST why`` as ``KeyLost(why)``.
    """

    def __init__(self, beside: str, *files: str | Path, repeatable: bool = False) -> None:
        paths = [Path(beside).parent / file for file in files]
        texts = [path.read_text(encoding="utf-8").splitlines() for path in paths]
        flags = texts[-1][:1] if texts[-1][0].startswith("#!") else []
        lines = [(paths[-1], 1, line) for line in flags] + [
            (path, number, line)
            for path, text in zip(paths, texts, strict=True)
            for number, line in enumerate(text, start=1)
            if not (number == 1 and line.startswith("#!"))
        ]
        self._places = [f"{path.parent.name}/{path.name}:{number}" for path, number, _ in lines]
        self._once = not (repeatable or any("no-writes" in line for line in flags))
        self.source = "".join(f"{line}\n" for _, _, line in lines)
        self.sha = _sha(self.source)

    @functools.cached_property
    def for_reading(self) -> "Script":
        """This script for a call whose arguments make it write nothing, so it may be sent again."""
        reader = copy.copy(self)
        reader._once = False
        return reader

    def for_a_full_server(self) -> "Script":
        """This script, which has no flags, allowed to write when the server is full."""
        script = copy.copy(self)
        script.source, script._places = f"#!lua flags=allow-oom\n{self.source}", ["", *self._places]
        script.sha = _sha(script.source)
        script.for_reading = self.for_reading  # A replica would refuse the flag.
        return script

    def __call__(
        self, r: Client, keys: Sequence[Any], args: Sequence[Any] = (), **options: Any
    ) -> Any:
        """Run the script. ``options`` are redis-py's for one command, such as ``NEVER_DECODE``."""
        words = (b"%d" % len(keys), *keys, *args)  # redis-py sends bytes quickest
        try:
            try:
                return send(r, "EVALSHA", self.sha.encode(), *words, once=self._once, **options)
            except NoScriptError:
                # Nothing ran. EVAL runs the script and caches it, on whichever node owns the keys.
                return send(r, "EVAL", self.source, *words, once=self._once, **options)
        except ResponseError as error:
            raise self.explained(error) from None

    async def call_async(self, r: Client, keys: Sequence[Any], args: Sequence[Any] = ()) -> Any:
        """The same call on an asyncio client."""
        words = (len(keys), *keys, *args)
        try:
            try:
                return await send_async(r, "EVALSHA", self.sha, *words, once=self._once)
            except NoScriptError:
                return await send_async(r, "EVAL", self.source, *words, once=self._once)
        except ResponseError as error:
            raise self.explained(error) from None

    def queue(self, pipeline: Any, keys: Sequence[Any], args: Sequence[Any] = ()) -> None:
        """The whole script is sent, because a pipeline cannot stop to load a missing one."""
        pipeline.execute_command("EVAL", self.source, len(keys), *keys, *args)

    def explained(self, error: ResponseError) -> Exception:
        """The error, with a file and its own line in place of each line of the joined text."""
        if ours := our_error(error):
            return ours
        error.args = (_LINE_OF_SCRIPT.sub(self._place, str(error)),)
        return error

    def _place(self, found: re.Match[str]) -> str:
        line = int(found[1])
        return self._places[line - 1] if 0 < line <= len(self._places) else found[0]


def _sha(source: str) -> str:
    return hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest()
