"""Reads its settings on stdin, and then checks each stage that it is asked for, or plays."""

import json
import os
import queue
import shutil
import sys
import threading
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import psutil

from helpers.practice._judge import Server
from helpers.project._checker.build import run_build
from helpers.project._checker.data_folder import DataFolder
from helpers.project._checker.history_run import Service
from helpers.project._checker.proxy import Proxy
from helpers.project._checker.stage_run import run_stage
from helpers.project._checker.workers import Worker, end_marked, strays
from helpers.project._play.game import LiveGame
from helpers.project._play.traffic import OPENING
from helpers.project._stages import STAGES

_MAX_MEMORY_BYTES = 1_000_000_000


def main() -> None:
    began, settings = time.time(), json.loads(sys.stdin.readline())
    mark, folder, build, timeout = (settings[key] for key in ("mark", "folder", "build", "timeout"))
    # Results get the pipe to themselves: a print in a script goes to stderr.
    pipe = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    wanted: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()

    def send(reply: dict[str, Any]) -> None:
        with suppress(OSError):  # If the owner has died, `listen` must have time to clean up.
            print(json.dumps(reply), file=pipe, flush=True)

    def listen() -> None:
        for line in sys.stdin:
            wanted.put(json.loads(line))
        end_marked(mark, began)  # The owner has died.
        shutil.rmtree(settings["home"], ignore_errors=True)
        os._exit(0)

    def watch_memory() -> None:
        while psutil.Process().memory_info().rss < _MAX_MEMORY_BYTES:
            time.sleep(0.2)
        print("The service filled the embedded Redis with over 1 GB.", file=sys.stderr, flush=True)
        os._exit(1)

    for job in (listen, watch_memory):
        threading.Thread(target=job, daemon=True).start()
    proxy, data = Proxy(Server(settings["port"])), DataFolder(Path(settings["home"]).resolve())
    workers = [
        Worker(at, settings["start"], folder, proxy.open(at), mark, str(data.path)) for at in (0, 1)
    ]
    service = Service(proxy, workers, data, timeout)
    while "stage" in (message := wanted.get()):
        stage = [OPENING, *STAGES][message["stage"]]
        result = run_build(stage, build, folder, mark, timeout) if build else None
        if not result:
            build, result = "", run_stage(stage, service, settings["explain"])
        send({"result": asdict(result), "strays": strays(mark, began), "build": build})
    LiveGame(service, wanted, send).run()


if __name__ == "__main__":
    main()
