"""The final project: its contract, stages and checker. Use it through ``keeping-score project``."""

from typing import TYPE_CHECKING

from helpers._system import lazy_names

if TYPE_CHECKING:
    from helpers.project._check import Checker
    from helpers.project._folder import SETTINGS, ProjectError, project_files, write_project
    from helpers.project._play.traffic import OPENING
    from helpers.project._result import Problem, Result, report_markdown, result_html, result_text
    from helpers.project._stages import STAGES, Stage

__all__ = [
    "OPENING",
    "SETTINGS",
    "STAGES",
    "Checker",
    "Problem",
    "ProjectError",
    "Result",
    "Stage",
    "project_files",
    "report_markdown",
    "result_html",
    "result_text",
    "write_project",
]

__getattr__, __dir__ = lazy_names(__name__)
