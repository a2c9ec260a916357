"""One exercise, as its master declares it."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from helpers._core import checks
from helpers.practice._authoring.compare import Comparison
from helpers.practice._authoring.draw import Draw
from helpers.practice._authoring.model import Database
from helpers.practice._authoring.steps import Step

Function = Callable[..., Any]


@dataclass
class Check:
    """One check. The fields after ``advice`` are the options of ``Exercise.check``."""

    generate: Callable[[Draw], Iterable[Step]]
    title: str
    advice: str
    hidden: bool = False
    cases: int = 20
    weight: float = 1
    round_trips: int | None = None
    max_commands: int | None = None
    max_fetched: int | None = None
    max_bytes: int | None = None
    fetch_only_result: bool = False
    max_keys: int | None = None
    max_members: int | None = None
    max_ttl: float | None = None
    forbid: Iterable[str] = ()
    inspect: Callable[[Database], str | None] | None = None

    def __post_init__(self) -> None:
        checks.whole("cases", self.cases, low=1)
        checks.positive("weight", self.weight)
        if isinstance(self.forbid, str):
            raise TypeError("forbid must be a list of command names, not one string")
        self.forbid = frozenset(command.upper() for command in self.forbid)


def _prose(name: str, text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"{name} must be a string, not {text!r}")
    return inspect.cleandoc(text)


class Question:
    """A question for an assignment, which students answer in prose and the instructor marks.

    ``prompt`` is Markdown. ``answer`` says what a good answer holds, and stays out of handouts.
    """

    def __init__(
        self, name: str, *, title: str, prompt: str, answer: str = "", points: int = 1
    ) -> None:
        if not checks.text("name", name).isidentifier():
            raise ValueError(f"name must be one word, such as 'why_lua', not {name!r}")
        self.name = name
        self.title = checks.text("title", title)
        self.prompt = _prose("prompt", prompt)
        if not self.prompt:
            raise ValueError("prompt must hold the question")
        self.answer = inspect.cleandoc(answer)
        self.points = checks.whole("points", points, low=1)


class Exercise:
    """A function for the learner to write, and all that is needed to judge it.

    ``name`` is the function's name. ``prompt`` and ``hints`` are Markdown, and ``example`` is a
    doctest in which ``r`` is an empty database. With ``layout="fixed"`` the server must hold just
    what the model holds after each call; with ``"free"`` the learner chooses the keys.
    ``compare(expected, actual)`` replaces equality for returned values.
    """

    def __init__(
        self,
        name: str,
        *,
        title: str = "",
        prompt: str = "",
        example: str = "",
        hints: Sequence[str] = (),
        points: int = 1,
        layout: str = "fixed",
        compare: Comparison | None = None,
    ) -> None:
        if not checks.text("name", name).isidentifier():
            raise ValueError(f"name must be the name of a Python function, not {name!r}")
        if isinstance(hints, str):
            raise TypeError("hints must be a list of strings, not one string")
        self.name = name
        self.title = checks.text("title", title or name)
        self.prompt = _prose("prompt", prompt)
        self.example = _prose("example", example)
        self.hints = [_prose("a hint", hint) for hint in hints]
        self.points = checks.whole("points", points, low=1)
        self.layout = checks.one_of("layout", layout, ("fixed", "free"))
        self.compare = compare
        self._starter: Function | None = None
        self._solution: Function | None = None
        self._model: Function | None = None
        self._model_is_hidden = False
        #: False if the model returns nothing. What an answer returns is then not judged.
        self._has_result = True
        self._also_right: list[Function] = []
        self._wrong: list[tuple[Function, str]] = []
        self._checks: list[Check] = []

    def starter(self, function: Function) -> Function:
        """Decorate the code that the learner starts from."""
        self._starter = function
        return function

    def solution(self, function: Function) -> Function:
        """Decorate the answer to show. Its docstring is the reasoning, in Markdown."""
        self._solution = function
        return function

    def also_right(self, function: Function) -> Function:
        """Decorate a correct answer that works in another way."""
        self._also_right.append(function)
        return function

    def wrong(self, message: str) -> Function:
        """Decorate a plausible wrong answer, whose verdict must contain ``message``."""
        checks.text("message", message)

        def register(function: Function) -> Function:
            self._wrong.append((function, message))
            return function

        return register

    def model(self, function: Function | None = None, *, hidden: bool = False) -> Function:
        """Decorate the answer in plain Python, which takes a ``Database`` in place of ``r``.

        A hidden model stays out of handouts, whose checks must then say ``call(..., returns=...)``.
        """

        def register(function: Function) -> Function:
            self._model, self._model_is_hidden = function, hidden
            return function

        return register(function) if function else register

    def check(self, function: Function | None = None, **options: Any) -> Function:
        """Decorate a generator that takes a ``Draw`` and yields the steps of one case.

        The docstring's first line names what is checked, and the rest is advice for whoever fails.
        The page "Writing exercises" lists the ``options``, such as ``round_trips=1``.
        """

        def register(function: Function) -> Function:
            title, _, advice = (function.__doc__ or "").strip().partition("\n")
            if not title:
                raise ValueError(
                    f"a check of {self.name} needs a docstring that says what it checks"
                )
            title, advice = title.rstrip("."), " ".join(advice.split())
            self._checks.append(Check(function, title, advice, **options))
            return function

        return register(function) if function else register

    @property
    def _takes_client(self) -> bool:
        assert self._starter is not None
        return list(inspect.signature(self._starter).parameters)[:1] == ["r"]


class YourTurn(Exercise):
    """A few lines to write inside a lesson. The lesson's own text is the prompt."""

    def __init__(
        self,
        name: str,
        *,
        hint: str,
        layout: str = "fixed",
        compare: Comparison | None = None,
    ) -> None:
        super().__init__(name, hints=[hint], layout=layout, compare=compare)
