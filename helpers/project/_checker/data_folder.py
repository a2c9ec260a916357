"""The folder in which a service keeps its ledger. Each test starts with the same contents."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from helpers.project._checker.workers import Worker


class DataFolder:
    """Restarting the workers for every test would take minutes, so it is done only if needed."""

    def __init__(self, home: Path) -> None:
        self.path, self._initial = home / "data", home / "initial"
        self.path.mkdir()
        self._is_always_open = False

    @property
    def has_files(self) -> bool:
        return self.path.is_dir() and any(self.path.iterdir())

    def save_initial(self, workers: Sequence[Worker]) -> None:
        """The first time that workers have started, keep what they made, such as empty tables."""
        if self._initial.exists():
            return
        self._is_always_open = self._is_open(workers)
        if self._is_always_open:
            self._initial.mkdir()
        else:
            shutil.copytree(self.path, self._initial)

    def restore(self, workers: Sequence[Worker]) -> None:
        if not self.has_files:
            return
        # A worker would go on using a deleted file that it has open.
        if self._is_always_open or self._is_open(workers):
            for worker in workers:
                worker.kill()
        shutil.rmtree(self.path)
        shutil.copytree(self._initial, self.path)

    def _is_open(self, workers: Sequence[Worker]) -> bool:
        return self.has_files and any(worker.has_open_file_in(self.path) for worker in workers)
