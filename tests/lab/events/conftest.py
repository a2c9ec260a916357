import pytest

from helpers.lab import load_events


@pytest.fixture
def load(tmp_path):
    """load(text or bytes, **options) saves a file and reads its events."""

    def save_and_load(content, name="events.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_events(path, **options)

    return save_and_load
