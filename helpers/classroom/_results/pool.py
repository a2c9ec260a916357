"""Marking work in parallel. Marks are saved at once, so that an interrupted run can continue."""

import json
import queue
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import click

from helpers._system import write_atomically
from helpers.classroom._marks import Grader, Limits, Marker, Marks, Outcome
from helpers.classroom._results.record import VERSION, digest_of


def conditions_of(grader: Grader, limits: Limits) -> str:
    """Work is marked again when this changes."""
    return f"{grader.fingerprint} {limits.seconds:g} {limits.megabytes}"


def mark(
    grader: Grader, folder: Path, limits: Limits, copies: list[str], jobs: int
) -> dict[str, Marks]:
    """Prove the solution, and then mark each copy. Threads are enough: processes do the work."""
    if not copies:
        return {}
    markers = [grader.marker(limits) for _ in range(jobs)]
    # The last one in is the first out, so a judge is started only when all others are busy.
    idle: queue.LifoQueue[Marker] = queue.LifoQueue()
    for marker in markers:
        idle.put(marker)

    def mark_and_save(copy: str) -> Marks:
        marker = idle.get()
        try:
            marks = marker.mark((folder / copy).read_bytes())
        except OSError as error:
            marks = Marks(Outcome.GRADER_FAILURE, f"Its copy cannot be read: {error}")
        finally:
            idle.put(marker)
        if marks.outcome is not Outcome.GRADER_FAILURE:
            path = _saved_path(folder, conditions_of(grader, limits), copy)
            write_atomically(path, json.dumps({"version": VERSION, **asdict(marks)}).encode())
        return marks

    threads, results = ThreadPoolExecutor(jobs), {}
    try:
        markers[-1].prove()
        # Two people may hand in the very same file.
        futures = {copy: threads.submit(mark_and_save, copy) for copy in dict.fromkeys(copies)}
        with click.progressbar(futures, label="Grading", show_pos=True, file=sys.stderr) as bar:
            for copy in bar:
                while not futures[copy].done():
                    wait([futures[copy]], 0.2)  # On Windows, Ctrl+C does not end a wait.
                results[copy] = futures[copy].result()
        return results
    finally:
        for marker in markers:
            marker.cancelled.set()
        threads.shutdown(cancel_futures=True)
        for marker in markers:
            marker.close()


def saved_marks(folder: Path, conditions: str, copies: list[str]) -> dict[str, Marks]:
    """The marks that an interrupted run gave to any of these copies."""
    found = {}
    for copy in copies:
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            data = json.loads(_saved_path(folder, conditions, copy).read_bytes())
            if data.pop("version") in (2, VERSION):
                found[copy] = Marks.from_dict(data)
    return found


def forget_saved_marks(folder: Path) -> None:
    for path in folder.glob("marks/*.saved.json"):
        path.unlink()


def _saved_path(folder: Path, conditions: str, copy: str) -> Path:
    return folder / "marks" / f"{digest_of(f'{conditions} {copy}'.encode())}.saved.json"
