"""Everything that a master imports. The page "Writing exercises" walks through it."""

from helpers.practice._authoring import (
    NOW,
    Bits,
    Database,
    Draw,
    Exercise,
    Question,
    Raises,
    Sketch,
    Stream,
    ZSet,
    call,
    close_to,
    crash,
    given,
    resend,
    together,
    wait,
)
from helpers.practice._judge import validate

__all__ = [
    "NOW",
    "Bits",
    "Database",
    "Draw",
    "Exercise",
    "Question",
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
