"""A robot that is far slower than its twins gets new designs."""

from statistics import median
from unittest.mock import patch

import pytest

from robotrl.bench.designs import designs_of
from robotrl.bench.journal.records import Correction
from robotrl.bench.journal.storage import Reader, reopen
from robotrl.bench.metric_priors import PATH_SPEED
from robotrl.bench.operator import Operator, Order
from robotrl.bench.trial_table import trial_rows
from robotrl.runs.options import describe_bench
from robotrl.runs.resume import resume
from robotrl.tuning import command as tuning
from robotrl.tuning.design import designer
from robotrl.tuning.options import TuneOptions
from tests.support import Script

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("small design")]


def tune(operator=None, folder=None):
    setup = describe_bench("bittle", "worn", seed=3, walk_s=1, runway_m=0.8)
    wishes = TuneOptions(rehearse=900, trials=1, check_pairs=0)
    return tuning.tune(setup, wishes, folder, operator or Operator())


def walks(run):
    return [(trial.phase, trial.gait, trial.speed_m_s) for trial in run.trials]


@pytest.fixture(scope="module", autouse=True)
def _long_enough_to_search():
    with patch("robotrl.tuning.designs._REDESIGN_SHARE", 1):
        yield


@pytest.fixture(scope="module")
def redesigned():
    return tune()


def test_the_new_twins_are_like_the_robot_and_a_new_design_is_walked(redesigned):
    first, now = redesigned.header.spec.designs, designs_of(redesigned)
    gentle = [each for each in first + now if each.name == "gentle"]
    before, after = (median(each.twins.metrics[PATH_SPEED][0]) for each in gentle)
    measured = redesigned.trials[3].speed_m_s
    assert abs(after - measured) < abs(before - measured) / 2
    assert redesigned.trials[redesigned.redesigned_after].gait == now[1].gait
    assert now[1].name.startswith("new ")
    assert {trial.gait for trial in redesigned.scored["design"]} <= {each.gait for each in now}
    assert sum("designed again" in text for text in redesigned.notices) == 1


def test_a_run_that_is_stopped_in_it_ends_as_an_unbroken_one(
    redesigned, tmp_path, monkeypatch, no_report
):
    designs = designer.Designer.designs

    def stopped(self):
        if self.first_walks:
            raise KeyboardInterrupt
        return designs(self)

    with monkeypatch.context() as stopping, pytest.raises(KeyboardInterrupt):
        stopping.setattr(designer.Designer, "designs", stopped)
        tune(folder=tmp_path)
    run = resume(tmp_path, Operator())
    assert (walks(run), run.notices) == (walks(redesigned), redesigned.notices)
    assert designs_of(Reader(tmp_path).run) == designs_of(redesigned)


def test_correcting_a_walk_that_it_rested_on_drops_the_new_designs(redesigned, tmp_path, no_report):
    with pytest.raises(KeyboardInterrupt):
        tune(Script(orders={redesigned.redesigned_after + 1: KeyboardInterrupt()}), tmp_path)
    with reopen(tmp_path) as journal:
        assert journal.run.redesigned_after
        for trial in list(journal.run.trials):
            journal.append(
                Correction(number=trial.number, outcome="walked", speed_m_s=2 * trial.speed_m_s)
            )
    run = resume(tmp_path, Operator())
    assert designs_of(run) == run.header.spec.designs and run.scored["search"]
    headings, *rows = trial_rows(run)
    assert rows[redesigned.redesigned_after][headings.index("gait")] == "design"


def test_the_operator_has_a_say_before_it_begins(redesigned):
    run = tune(Script(orders={redesigned.redesigned_after: Order.FINISH}))
    assert not run.redesigned_after and walks(run) == walks(redesigned)[: len(run.trials)]
    assert run.is_designed and not run.scored["search"]


def test_a_design_that_was_slowed_for_the_runway_is_no_sign_of_a_heavy_robot(redesigned):
    setup = describe_bench("bittle", "ideal", seed=3, walk_s=1, runway_m=0.3)
    run = tuning.tune(setup, TuneOptions(rehearse=900, trials=1, check_pairs=0), None, Operator())
    slowed, whole = run.trials[3], redesigned.header.spec.designs[1]
    assert slowed.speed_m_s < 0.75 * median(whole.twins.metrics[PATH_SPEED][0])
    assert not run.redesigned_after
