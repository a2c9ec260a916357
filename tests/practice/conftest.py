import pytest

from helpers.practice._judge import GradingJudge, Judge
from tests.support.programs import need_server


@pytest.fixture(scope="session")
def judge():
    # Patient, because a loaded test machine must not turn a verdict into a time-out.
    with Judge(timeout=20) as judge:
        yield judge


@pytest.fixture(scope="session")
def real_judge(pytestconfig):
    need_server(pytestconfig)
    with GradingJudge(timeout=20) as judge:
        assert judge._port(), "the real server did not start"
        yield judge


@pytest.fixture(params=["judge", pytest.param("real_judge", marks=pytest.mark.thorough)])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def notebook_api(judge, monkeypatch, tmp_path):
    """The learner's functions, as in a new kernel whose folder is tmp_path."""
    from helpers.practice._learner import checking, progress_file

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(checking, "_judge", judge)
    monkeypatch.setattr(checking, "_own_masters", {})
    for part in ("exercises", "drills"):
        monkeypatch.setitem(progress_file.unsaved, part, {})
    monkeypatch.setattr(checking, "_cells", checking.CellHistory(None))
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
    # Print, even if another test has left an IPython shell in this process.
    monkeypatch.setattr("IPython.get_ipython", lambda: None)
    return checking
