import numpy as np
import pytest

from robotrl.bench.influence import attribute, influence, probes
from robotrl.bench.journal.records import BatteryChange, StoredProposal
from robotrl.bench.journal.run import Run
from tests.report.runs import add_trial, made_up_header
from tests.support import space_of

_START, _END = np.full(12, 0.35), np.linspace(0.45, 0.75, 12)


def search(speed_of, seed, trials=60):
    """Noisy trials along the way from start to end, and the true parts."""
    rng = np.random.default_rng(seed)
    points = np.linspace(_START, _END, trials) + rng.uniform(-0.15, 0.15, (trials, 12))
    speeds_m_s = speed_of(points) + rng.normal(0, 0.01, trials)
    changed, unchanged = np.split(speed_of(probes(_START, _END)), 2)
    return attribute(space_of("quad12"), points, speeds_m_s, _START, _END), changed - unchanged


def test_intervals_hold_the_truth_and_single_out_what_mattered():
    def speed_of(points):
        return 0.1 + 0.5 * points[:, 9] * points[:, 2] - 0.8 * (points[:, 7] - 0.35) ** 2

    searches = [search(speed_of, seed) for seed in range(15)]
    held = [np.abs(found.gains - true) <= found.margins for found, true in searches]
    assert np.mean(held) >= 0.9
    shares = np.mean([found.is_clear for found, _ in searches], axis=0)
    assert shares[[2, 7, 9]].min() >= 0.9
    assert np.delete(shares, [2, 7, 9]).mean() <= 0.05


def test_noise_alone_names_next_to_nothing():
    found = [search(lambda points: np.full(len(points), 0.1), seed)[0] for seed in range(15)]
    assert np.mean([one.is_clear for one in found]) <= 0.02


@pytest.mark.parametrize("fresh_m_s", [0.12, 0.1])
def test_a_fresh_battery_is_no_parameters_doing(fresh_m_s):
    run, rng = Run(made_up_header()), np.random.default_rng(0)
    start = run.space.point(run.header.start)
    for speed_m_s, centre in ((0.1, start), (fresh_m_s, start + 0.3 * np.eye(12)[9])):
        run.apply(BatteryChange(cause="swap"))
        for _ in range(3):
            add_trial(run, "reference", speed_m_s=speed_m_s)
        for point in centre + rng.uniform(-0.05, 0.05, (20, 12)):
            proposal = StoredProposal(iteration=1, point=point.tolist(), centre=centre.tolist())
            measured_m_s = speed_m_s + rng.normal(0, 0.002)
            gait = run.space.gait(point)
            add_trial(run, "search", gait, speed_m_s=measured_m_s, proposal=proposal)
    found = influence(run)
    assert np.abs(found.gains).max() < 0.003
    assert not any(found.is_clear)
