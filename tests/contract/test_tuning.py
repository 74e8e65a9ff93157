"""A short tuning run through each driver, measured with a tape."""

import time

import pytest

import robotrl
from robotrl.bench import session
from robotrl.bench.operator import Operator
from robotrl.hal.drivers import DRIVERS
from robotrl.runs import bench
from robotrl.runs.options import describe_bench
from robotrl.tuning.command import tune
from robotrl.tuning.options import TuneOptions


class TapeHolder(Operator):
    """Reads off how far the served twin went."""

    def __init__(self, reports):
        self._reports, self.told_m = reports, []

    def ask(self, question):
        assert "distance" in question, question
        deadline = time.monotonic() + 5
        while len(self._reports) == len(self.told_m) and time.monotonic() < deadline:
            time.sleep(0.01)
        self.told_m.append(self._reports[len(self.told_m)].distance_m)
        return f"{100 * self.told_m[-1]:.1f} cm"


@pytest.mark.parametrize("kind", DRIVERS)
@pytest.mark.usefixtures("formula_start")
def test_a_short_run_records_what_the_tape_said(station, kind, monkeypatch):
    monkeypatch.setattr(session, "REST_S", 0.1)
    monkeypatch.setattr(bench, "open_robot", lambda body, port: station.connect())
    operator = TapeHolder(station.reports)
    setup = describe_bench(station.body, port=station.port, measure="tape", walk_s=1, yes=True)
    pairs = 2 if kind == "petoi" else 0  # the quickest driver: a check is the same through any
    run = tune(setup, TuneOptions(trials=1, check_pairs=pairs), None, operator)
    assert run.header.simulated and station.limp and len(run.scored["check"]) == 2 * pairs
    assert len(run.scored["search"]) == 1
    walked = [trial for trial in run.trials if trial.outcome != "rejected"]
    assert {trial.outcome for trial in walked} == {"walked"}
    distances_m = [trial.speed_m_s * trial.stride_time_s for trial in walked]
    assert distances_m == pytest.approx(operator.told_m, abs=0.001)
    assert min(distances_m) > 0.02
    if kind in ("feetech", "dynamixel"):
        with robotrl.connect(station.body, "ideal", walk_s=1) as dry:
            true_rad = dry.trial(walked[0].gait).tracking_rms_rad
        assert max(walked[0].tracking_rms_rad) == pytest.approx(max(true_rad), rel=0.15)
        assert all(trial.tracking_rms_rad for trial in walked)
