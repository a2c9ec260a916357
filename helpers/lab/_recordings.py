"""Speed and memory figures, recorded on a real server and saved with where they came from."""

import json
import os
import pkgutil
import platform
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from helpers._backends import LocalServer, find_server
from helpers._core import checks
from helpers._core.client import Client
from helpers.lab import _measurements

if TYPE_CHECKING:
    import pandas as pd

FOLDER = Path(__file__).parent / "recordings"


def recorded(name: str) -> "pd.DataFrame":
    """The saved measurement ``name`` as a table. Prints the server and hardware it came from."""
    checks.one_of("name", name, sorted(path.stem for path in FOLDER.glob("*.json")))
    return _as_table(load(name), "Recorded")


def remeasure(name: str, scale: float = 1.0) -> "pd.DataFrame | None":
    """Repeat the measurement ``name`` on this computer. A ``scale`` below 1 does less work.

    It runs on a throw-away server from PATH, never on your database: some measurements take
    hundreds of megabytes and block the server for seconds.
    """
    checks.one_of("name", name, measurement_names())
    checks.positive("scale", scale)
    program = find_server()
    if program is None:
        print("Measuring needs a real server. Run `keeping-score get-redis`.")
        return None
    with LocalServer(program) as server, server.client(socket_timeout=600) as r:
        return _as_table(take(measurement(name), r, scale), "Measured")


def measurement_names() -> list[str]:
    found = pkgutil.iter_modules(_measurements.__path__)
    return sorted(module.name for module in found if not module.name.startswith("_"))


def measurement(name: str) -> ModuleType:
    return import_module(f"{_measurements.__name__}.{name}")


def load(name: str) -> dict[str, Any]:
    recording: dict[str, Any] = json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))
    return recording


def take(module: ModuleType, r: Client, scale: float) -> dict[str, Any]:
    """Run a module's ``measure`` and label its rows."""
    info = r.info("server")
    product = "Valkey" if "valkey_version" in info else "Redis"
    return {
        "server": f"{product} {info.get('valkey_version', info['redis_version'])}",
        "hardware": f"{_processor()}, {os.cpu_count()} cores, {platform.system()}",
        "date": f"{datetime.now(UTC):%Y-%m-%d}",
        "scale": scale,
        "rows": module.measure(r, scale),
    }


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    if cpuinfo.exists():
        for line in cpuinfo.read_text(encoding="utf-8").splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def _as_table(recording: dict[str, Any], verb: str) -> "pd.DataFrame":
    import pandas as pd

    print(f"{verb} on {recording['server']} ({recording['hardware']})")
    return pd.DataFrame(recording["rows"])
