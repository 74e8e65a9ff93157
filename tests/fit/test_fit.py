from dataclasses import replace

import numpy as np
import pytest

from robotrl.bench.operator import Operator
from robotrl.errors import InputError
from robotrl.gait.fit import fit_table
from robotrl.gait.period import find_steady_cycles
from robotrl.runs import walk as measuring
from robotrl.runs.fit import fit
from robotrl.runs.options import describe_bench
from tests.fit.tables import one_cycle_s, pronk, table_of, uneven_s
from tests.support import space_of


def random_gait(space, rng):
    while space.family.objection(space.gait(point := rng.uniform(0.03, 0.97, 12))):
        pass
    return space.as_played(space.gait(point))


def misses(space, fitted, gait):
    """As shares of each parameter's range."""
    apart = np.abs(space.point(fitted) - space.point(gait))
    return np.minimum(apart, np.where(np.equal(space.names, "rear_phase"), 1 - apart, apart))


@pytest.mark.parametrize("seed", range(6))
def test_recovers_any_gait_from_one_cycle_at_any_phase(seed):
    space, rng = space_of(("quad12", "bittle")[seed % 2]), np.random.default_rng(seed)
    gait = random_gait(space, rng)
    fitted = fit_table(table_of(space, gait, one_cycle_s(gait), rng.random()), space.family)
    assert misses(space, fitted.gait, gait).max() < 0.01
    assert fitted.rms_error_m < 1e-4 and not fitted.gait.waveform
    assert fitted.shortfall is None


@pytest.mark.parametrize(("seed", "cycles"), [(0, 1.3), (1, 2.5), (2, 5.4), (3, 40)])
def test_recovers_a_gait_from_noisy_unevenly_stamped_cycles(seed, cycles):
    space, rng = space_of("bittle"), np.random.default_rng(seed)
    gait = random_gait(space, rng) | {"stride_m": 0.05}
    times_s = uneven_s(cycles * gait["period_s"], rng)
    fitted = fit_table(table_of(space, gait, times_s, rng.random(), noise_deg=1), space.family)
    assert fitted.period_s == pytest.approx(gait["period_s"], rel=0.02 / cycles)
    assert fitted.gait["stride_m"] == pytest.approx(gait["stride_m"], rel=0.05)
    assert misses(space, fitted.gait, gait)[space.names.index("rear_phase")] < 0.02
    assert fitted.shortfall is None


def test_noise_is_told_from_misfit():
    space = space_of("quad12")
    times_s = uneven_s(6, np.random.default_rng(0))
    fitted = fit_table(table_of(space, space.start, times_s, noise_deg=3), space.family)
    assert fitted.rms_error_m > 0.005 and not fitted.gait.waveform
    assert fitted.scatter_m == pytest.approx(fitted.rms_error_m, rel=0.05)
    assert fitted.shortfall is None


@pytest.mark.parametrize("rear_phase", [0.01, 0.99])
def test_rear_phase_wraps(rear_phase):
    space = space_of("bittle")
    gait = space.start | {"rear_phase": rear_phase}
    fitted = fit_table(table_of(space, gait, one_cycle_s(gait), 0.37), space.family)
    assert fitted.gait["rear_phase"] == pytest.approx(rear_phase, abs=0.002)


@pytest.mark.parametrize("rows", [8, 12, 50])
@pytest.mark.parametrize("closed", [False, True])
def test_a_last_row_may_repeat_the_first_or_not(rows, closed):
    space = space_of("bittle")
    for phase in np.arange(10) / 10:
        times_s = np.arange(rows + closed) * space.start["period_s"] / rows
        strides = find_steady_cycles(table_of(space, space.start, times_s, phase))
        assert strides.period_s == pytest.approx(space.start["period_s"], rel=0.003)


@pytest.mark.parametrize("pause", [False, True], ids=["a sudden drop", "a pause"])
def test_one_cycle_has_the_same_period_whichever_row_is_first(pause):
    space, rows = space_of("quad12"), 40
    gait = space.start | {"rear_phase": 0.25, "duty": 0.75}

    def rise_and_drop(feet):
        raised = feet[..., 2] > feet[..., 2].min(axis=0) + 1e-6
        ahead = (feet[..., 0] - feet[..., 0].min(axis=0)) / np.ptp(feet[..., 0], axis=0)
        return feet + (0.02 * raised * ahead)[..., None] * [0, 0, 1]

    table = table_of(space, gait, one_cycle_s(gait, rows), warp=rise_and_drop)
    angles = table.angles_rad[
        np.r_[[0] * 10, np.arange(1, 31) * 39 // 30] if pause else slice(None)
    ]
    for turn in range(rows):
        strides = find_steady_cycles(replace(table, angles_rad=np.roll(angles, turn, axis=0)))
        # Beside a pause, a repeated row cannot be told from one that closes the cycle.
        assert strides.period_s == pytest.approx(gait["period_s"], rel=0.03 if pause else 1e-6)


def test_low_steps_backwards_are_not_taken_for_a_forward_gait():
    space = space_of("bittle")
    gait = space.start | {"front_lift_m": 0.003, "rear_lift_m": 0.003, "stride_m": 0.045}
    table = table_of(space, gait | {"duty": 0.55}, one_cycle_s(gait), warp=lambda feet: feet[::-1])
    assert "walk forwards" in fit_table(table, space.family).shortfall


def test_standing_and_ramps_in_a_log_are_left_out():
    space = space_of("bittle")
    times_s = np.arange(0, 14, 0.02)
    table = table_of(space, space.start, times_s, noise_deg=0.3)
    share = np.interp(times_s, [3, 4.5, 10, 11], [0, 1, 1, 0])[:, None]
    centre = table.angles_rad.mean(axis=0)
    log = replace(table, angles_rad=centre + share * (table.angles_rad - centre))
    assert misses(space, fit_table(log, space.family).gait, space.start).max() < 0.03


def test_a_break_in_a_log_is_left_out():
    space = space_of("bittle")
    times_s = np.r_[np.arange(0, 2, 0.02), np.arange(9.13, 12, 0.02)]
    strides = find_steady_cycles(table_of(space, space.start, times_s, noise_deg=1))
    assert strides.period_s == pytest.approx(space.start["period_s"], rel=0.005)


@pytest.mark.parametrize(
    ("changes", "warp", "cause"),
    [
        ({}, pronk, "half a cycle apart"),
        ({}, lambda feet: feet[::-1], "walk forwards"),
        ({"period_s": 3.0}, np.asarray, "period_s 3 (bounds"),
    ],
)
def test_says_why_a_gait_cannot_be_expressed(changes, warp, cause):
    space = space_of("quad12")
    gait = space.start | changes
    fitted = fit_table(table_of(space, gait, one_cycle_s(gait), warp=warp), space.family)
    assert cause in fitted.shortfall
    space.family.cycle(space.family.domain.checked(fitted.gait))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda t, q: (t, q * 0 + q[0]), "no joint moves"),
        (lambda t, q: (t[:22], q[:22]), "at least one whole cycle"),
        (lambda t, q: (t * 1000, q), "Check the unit of time"),
        (lambda t, q: (t, np.degrees(q)), "the column's unit"),
    ],
)
def test_refuses_a_table_that_holds_no_gait(change, cause):
    space = space_of("bittle")
    table = table_of(space, space.start, one_cycle_s(space.start))
    times_s, angles = change(table.times_s, table.angles_rad)
    with pytest.raises(InputError, match=cause):
        fit_table(replace(table, times_s=times_s, angles_rad=angles), space.family)


@pytest.mark.parametrize("name", ["trot", "walk"])
def test_bittles_factory_gaits(name, shared_data, tmp_path):
    table, out = shared_data / "petoi-gaits" / f"{name}.csv", tmp_path / "gait.yaml"
    setup = describe_bench("bittle", "ideal")
    fitted = fit(setup.family.body, table, out)
    assert fitted.rms_error_m < 0.003
    assert fitted.shortfall is None
    run = measuring.compare(setup, (str(table), str(out)), 2, Operator())
    factory_m_s, fitted_m_s = run.comparison.speeds_m_s
    assert fitted_m_s == pytest.approx(factory_m_s, rel=0.15)


@pytest.mark.parametrize(
    ("robot", "warp"),
    [
        ("hexapod", lambda feet: feet + 0.015 * np.sign(feet) * [0, 1, 0]),
        ("quad12", lambda feet: feet + (feet - feet.mean(axis=0))[..., :1] * [0, 0, 0.4]),
    ],
    ids=["a wide stance", "a sloping push"],
)
def test_a_waveform_holds_what_the_parameters_cannot(robot, warp):
    space = space_of(robot)
    gait = space.start.gentler(0.7)
    table = table_of(space, gait, one_cycle_s(gait), 0.3, warp=warp)
    fitted = fit_table(table, space.family)
    assert fitted.shortfall is None and fitted.gait.waveform
    assert fitted.rms_error_m < 0.001
    assert fitted.gait.stride_m == pytest.approx(gait.stride_m, rel=0.1)
