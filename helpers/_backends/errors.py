"""Errors whose message says all there is to say, so that a notebook shows no traceback."""

from redis.exceptions import ResponseError


class _Brief(Exception):
    def _render_traceback_(self) -> list[str]:
        """IPython prints these lines in place of a traceback."""
        return [f"{type(self).__name__}: {self}"]


class BackendError(_Brief, RuntimeError):
    """The backend that COURSE_REDIS names cannot be used."""


class RefusedCommand(_Brief, ResponseError):
    """A command that could harm someone else's data. It was not sent."""
