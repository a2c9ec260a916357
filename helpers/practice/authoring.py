"""Everything that a master imports. The page "Writing exercises" walks through it."""

from helpers.practice._compare import Raises, close_to
from helpers.practice._draw import Draw
from helpers.practice._exercise import Exercise
from helpers.practice._model import Bits, Database, Sketch, Stream, ZSet
from helpers.practice._steps import NOW, call, crash, given, resend, together, wait
from helpers.practice._validate import validate

__all__ = [
    "NOW",
    "Bits",
    "Database",
    "Draw",
    "Exercise",
    "Raises",
    "Sketch",
    "Stream",
    "ZSet",
    "call",
    "close_to",
    "crash",
    "given",
    "resend",
    "together",
    "validate",
    "wait",
]
