"""Errors whose message says all there is to say, so that a notebook shows no traceback."""

from redis.exceptions import ResponseError

from helpers._system import WithoutTraceback


class BackendError(WithoutTraceback, RuntimeError):
    """The backend that COURSE_REDIS names cannot be used."""


class RefusedCommand(WithoutTraceback, ResponseError):
    """A command that could harm someone else's data. It was not sent."""
