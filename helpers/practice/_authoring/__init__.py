"""What a master is made of: exercises, steps, seeded inputs and the model of a database."""

from typing import TYPE_CHECKING

from helpers._system import lazy_names

if TYPE_CHECKING:
    from helpers.practice._authoring.compare import (
        Raises,
        clip,
        close_to,
        is_number,
        same,
        same_stored,
        show,
        show_key,
        within,
    )
    from helpers.practice._authoring.draw import PLAYERS, Draw, EdgeTracker, simpler_records, size
    from helpers.practice._authoring.exercise import Check, Exercise, Function, Question, YourTurn
    from helpers.practice._authoring.master import (
        Master,
        MasterError,
        find_master,
        load_master,
        master_paths,
        turn_masters,
    )
    from helpers.practice._authoring.model import START, Bits, Database, Sketch, Stream, ZSet
    from helpers.practice._authoring.mutants import Mutant, mutants_of
    from helpers.practice._authoring.source import globals_used, returns_a_value, same_code
    from helpers.practice._authoring.steps import (
        NOW,
        CallStep,
        FaultKind,
        GivenStep,
        Placeholder,
        Step,
        TogetherStep,
        WaitStep,
        call,
        crash,
        given,
        meanwhile,
        resend,
        together,
        wait,
    )

__all__ = [
    "NOW",
    "PLAYERS",
    "START",
    "Bits",
    "CallStep",
    "Check",
    "Database",
    "Draw",
    "EdgeTracker",
    "Exercise",
    "FaultKind",
    "Function",
    "GivenStep",
    "Master",
    "MasterError",
    "Mutant",
    "Placeholder",
    "Question",
    "Raises",
    "Sketch",
    "Step",
    "Stream",
    "TogetherStep",
    "WaitStep",
    "YourTurn",
    "ZSet",
    "call",
    "clip",
    "close_to",
    "crash",
    "find_master",
    "given",
    "globals_used",
    "is_number",
    "load_master",
    "master_paths",
    "meanwhile",
    "mutants_of",
    "resend",
    "returns_a_value",
    "same",
    "same_code",
    "same_stored",
    "show",
    "show_key",
    "simpler_records",
    "size",
    "together",
    "turn_masters",
    "wait",
    "within",
]

__getattr__, __dir__ = lazy_names(__name__)
