"""A learner's file that Python would import in place of a package: their own ``redis.py``."""

import site
import sys
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path

_OUR_PACKAGE = Path(__file__).resolve().parents[1]


def shadows(root: Path) -> Iterator[str]:
    """A sentence for each such file in the folders of ``root`` from which notebooks run."""
    for folder in (root, root / "notebooks", root / "exercises"):
        packages = (path.parent for path in folder.glob("*/__init__.py"))
        for path in sorted([*folder.glob("*.py"), *packages]):
            name = path.name.removesuffix(".py")
            if _is_taken(name) and path.resolve() != _OUR_PACKAGE:
                yield (
                    f"{path} has the name of the module {name}, so imports can get the wrong one. "
                    f"Rename it, say to my_{path.name}, and restart the kernel."
                )


def _is_taken(name: str) -> bool:
    if name == _OUR_PACKAGE.name or name in sys.stdlib_module_names:
        return True
    installed = [*site.getsitepackages(), site.getusersitepackages()]
    spec = PathFinder.find_spec(name, installed) if name.isidentifier() else None
    return spec is not None and spec.origin is not None
