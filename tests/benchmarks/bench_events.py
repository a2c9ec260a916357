"""Loading a million events, beside pandas

`load_events` and `read_csv` with `to_datetime` read the same file of `time,item`, and must agree.
Each runs three times, in a new process, and the least is kept. Time is the CPU time of the call.
Memory is the peak of the whole process, pandas' own modules included.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

PROGRAM = """
import json, re, sys, time
import pandas as pd
from helpers.lab import load_events
path, options = sys.argv[1], json.loads(sys.argv[2])
started = time.process_time()
if options is None:
    at = load_events(path)["at"]
else:
    table = pd.read_csv(path)
    at = pd.to_datetime(table["time"], utc=True, **options)
seconds = time.process_time() - started
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
print(json.dumps([seconds, peak / 1000, [len(at), str(at.min()), str(at.max())]]))
"""
RUNS = 3
# How a time is written, and what pandas must be told.
SPELLINGS = {
    "1704067200": (None, {"unit": "s"}),
    "2024-01-31": ("%Y-%m-%d", {}),
    "2024-01-31 21:30:00": ("%Y-%m-%d %H:%M:%S", {}),
    "31/01/2024 21:30": ("%d/%m/%Y %H:%M", {"format": "%d/%m/%Y %H:%M"}),
}


def best(path, options):
    command = [sys.executable, "-c", PROGRAM, path, json.dumps(options)]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(RUNS)]
    return [min(figures) for figures in zip(*runs, strict=True)]


def measure(r, scale=1.0):
    count, random = max(1_000, int(1_000_000 * scale)), np.random.default_rng(7)
    seconds = 1_704_067_200 + np.sort(random.integers(365 * 86_400, size=count))
    items = np.char.add("i", random.integers(100, size=count).astype(str))
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "events.csv"
        for example, (layout, options) in SPELLINGS.items():
            times = pd.to_datetime(seconds, unit="s").strftime(layout) if layout else seconds
            pd.DataFrame({"time": times, "item": items}).to_csv(path, index=False)
            ours, theirs = best(path, None), best(path, options)
            if ours[2] != theirs[2]:
                raise AssertionError(f"the two tables differ with times like {example}")
            rows.append(
                {
                    "Times like": example,
                    "Rows": count,
                    "load_events (s)": round(ours[0], 2),
                    "Times pandas' time": round(ours[0] / theirs[0], 1),
                    "load_events (MB)": round(ours[1]),
                    "Times pandas' memory": round(ours[1] / theirs[1], 1),
                }
            )
    return rows
