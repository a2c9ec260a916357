"""The judge: starting it, running an answer for it, and its verdicts.

``process/`` runs in a process of its own. The rest runs beside whoever asks, or beside the answer.
"""

from typing import TYPE_CHECKING

from helpers._system import lazy_names

if TYPE_CHECKING:
    from helpers.practice._judge.judge import GradingJudge, Judge, NotebookJudge
    from helpers.practice._judge.process.metering import Executed, MeteredSession, cost_of
    from helpers.practice._judge.process.server import Server
    from helpers.practice._judge.run_answer import JudgeAddress, answer
    from helpers.practice._judge.run_mutants import mutate
    from helpers.practice._judge.show_verdict import verdict_html, verdict_text
    from helpers.practice._judge.validate_master import advised_parts, validate
    from helpers.practice._judge.verdict import Status, Verdict, builtin_exception

__getattr__, __dir__ = lazy_names(__name__)
