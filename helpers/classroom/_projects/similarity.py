"""Project files that are copies. Comments, layout and Python's names are ignored."""

import ast
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from pathlib import Path

from helpers.classroom._marking.program import parsing
from helpers.classroom._marking.similarity import phrases, tokens
from helpers.classroom._marks import Marks
from helpers.project import project_files

_MAX_FILE_BYTES = 200_000
#: Files with fewer tokens may be the same by chance.
_MIN_TOKENS = 150
_PHRASE_TOKENS = 8
#: A project that has this share of the phrases of one of the solution's files has copied it.
_COPIED_SHARE = 0.7
_COMMENT = re.compile(r"/\*[\s\S]*?\*/|(?:^|\s)(?://|#|--\s).*")
_NOT_CODE = (".md", ".json", ".lock", ".txt", ".yaml")


def read_code(folder: Path) -> dict[str, str]:
    """Each file's tokens, by its path. Deeper folders mostly hold libraries."""
    paths = sorted([*folder.glob("*"), *folder.glob("*/*")])
    small = [path for path in paths if path.is_file() and path.stat().st_size <= _MAX_FILE_BYTES]
    return _tokenize({path.relative_to(folder): path.read_bytes() for path in small})


def own_files(code: Mapping[str, str]) -> dict[str, str]:
    """Paths by digest, for the files that are long enough to compare with other students'."""
    given = {*_course_code(solution=False).values(), *_course_code(solution=True).values()}
    return {
        sha256(text.encode(errors="replace")).hexdigest(): path
        for path, text in code.items()
        if text.count(" ") >= _MIN_TOKENS and text not in given
    }


def to_solution(code: Mapping[str, str]) -> list[str]:
    written = phrases(*code.values(), length=_PHRASE_TOKENS)
    starter = phrases(*_course_code(solution=False).values(), length=_PHRASE_TOKENS)
    copied = []
    for path, text in _course_code(solution=True).items():
        solution = phrases(text, length=_PHRASE_TOKENS) - starter
        shared = solution & written
        if len(solution) >= _MIN_TOKENS and len(shared) >= _COPIED_SHARE * len(solution):
            copied.append(path)
    return [f"copies the worked solution: {', '.join(copied)}"] if copied else []


def to_each_other(marks: Mapping[str, Marks]) -> dict[str, list[str]]:
    owners = defaultdict(list)
    for name, each in marks.items():
        for mark in each.items.values():
            for digest, path in mark.detail.get("files", {}).items():
                owners[digest].append((name, path))
    flags = defaultdict(list)
    for sharers in owners.values():
        # A file that much of the class has is a library, or something that they were given.
        if 1 < len(sharers) <= max(3, len(marks) // 4):
            for name, path in sharers:
                others = ", ".join(other for other, _ in sharers if other != name)
                flags[name].append(f"{path} is the same as a file of {others}")
    return dict(flags)


@cache
def _course_code(solution: bool) -> dict[str, str]:
    return _tokenize(project_files(solution))


def _tokenize(files: Mapping[Path, bytes]) -> dict[str, str]:
    code = {}
    for path, content in files.items():
        if path.suffix in _NOT_CODE:
            continue
        try:
            with parsing():
                words = [*tokens(ast.parse(content))]
        except (SyntaxError, ValueError, RecursionError, MemoryError):  # It is not Python.
            words = re.findall(r"\w+|\S", _COMMENT.sub("", content.decode(errors="replace")))
        code[path.as_posix()] = " ".join(words)
    return code
