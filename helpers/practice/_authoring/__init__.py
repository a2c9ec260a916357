"""What a master is made of: exercises, steps, seeded inputs and the model of a database."""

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
