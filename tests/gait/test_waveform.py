import copy
import json
import pickle

import numpy as np
import pytest

import robotrl
from robotrl.bench.journal import storage
from robotrl.errors import InputError
from robotrl.gait.family import Unwalkable
from robotrl.gait.file import gait_text, read_gait
from robotrl.gait.gait import Gait, GaitDict
from robotrl.gait.named import NamedGait
from robotrl.gait.nominal_speed import foot_motion
from robotrl.gait.rough_set import rough_set
from robotrl.gait.set_file import gait_set_text, read_gait_set
from robotrl.gait.waveform import Waveform
from robotrl.tuning.bounds import search_space
from tests.support import space_of

SPACE = space_of("quad12")
FAMILY, TIMES = SPACE.family, np.arange(200) / 200
START = FAMILY.start
seeded = pytest.mark.parametrize("seed", range(5))


def wavy(seed, size_m=0.004):
    numbers = np.random.default_rng(seed).uniform(-size_m, size_m, (2, 3, 5))
    return START.shaped(Waveform.of(numbers, START.stride_m))


def only(**row):
    return START.shaped(Waveform(stride_m=START.stride_m, rows=[row, row]))


def feet(gait, times=TIMES):
    return FAMILY.paths.feet(gait, times)


def added(gait, times=TIMES):
    return feet(gait, times) - feet(gait.shaped(None), times)


def leg(row, side):
    """Row 0 is the front, and side 1 the left."""
    x, y, _ = FAMILY.kinematics.standing_feet.T
    return int(np.argmax((1 - 2 * row) * x + side * y))


def test_the_numbers_mean_what_the_manual_says():
    gait = only(ahead={"sin1_m": 0.003}, outward={"mean_m": 0.005}, up={"cos2_m": 0.002})
    angles = 2 * np.pi * (FAMILY.paths.leg_phases(gait, TIMES) - gait["duty"] / 2)
    x, y, z = np.moveaxis(added(gait), -1, 0)
    assert np.allclose(x, 0.003 * np.sin(angles)) and np.allclose(z, 0.002 * np.cos(2 * angles))
    assert np.allclose(y, 0.005 * np.sign(FAMILY.kinematics.standing_feet[:, 1]))


@seeded
def test_right_mirrors_left_and_a_turn_either_way(seed):
    left, right = feet(wavy(seed).turned(0.4)), feet(wavy(seed).turned(-0.4), TIMES + 0.5)
    for row in 0, 1:
        assert np.allclose(left[:, leg(row, 1)] * [1, -1, 1], right[:, leg(row, -1)])


@seeded
def test_a_gait_with_no_stride_moves_no_foot_along_the_floor(seed):
    for still in wavy(seed).on_the_spot(), wavy(seed) | {"stride_m": 0.0}:
        assert np.ptp(feet(still)[..., :2], axis=0).max() < 1e-12


@seeded
def test_shorter_strides_shrink_the_path_and_keep_the_clearance(seed):
    gait = wavy(seed, 0.01) | {"rear_lift_m": 0.0}
    aloft = FAMILY.paths.leg_phases(gait, TIMES) > gait["duty"]

    def clearances_m(gait):
        heights_m = feet(gait)[..., 2]
        return heights_m.max(axis=0, where=aloft, initial=-1) - heights_m.mean(axis=0, where=~aloft)

    for share in 0.5, 0.0, -0.5, -1.0:
        sweeps_m = [np.ptp(feet(each)[..., :2], axis=0) for each in (gait.going(share), gait)]
        assert sweeps_m[0] == pytest.approx(abs(share) * sweeps_m[1], abs=1e-4)
        assert (clearances_m(gait.going(share)) > clearances_m(gait) - 0.001).all()


@seeded
def test_reversing_plays_the_path_backwards_and_mirroring_swaps_the_ends(seed):
    gait, front, rear = wavy(seed) | {"lift_bias": 0.0}, leg(0, 1), leg(1, 1)
    backwards = feet(gait.reversed(), gait["duty"] - TIMES)
    assert np.allclose(backwards[:, front], feet(gait)[:, front])
    image = added(gait.mirrored(0.0).reversed(), TIMES + gait["rear_phase"])
    assert np.allclose(image[:, rear] * [-1, 1, 1], added(gait)[:, front])
    assert gait.mirrored(0.0).mirrored(0.0) == gait
    assert gait.levelled(0.0).mirrored(0.0).waveform == gait.levelled(0.0).waveform


@seeded
def test_blending_slowing_and_gentling_treat_the_waveform(seed):
    first = wavy(seed)
    second = first.shaped(Waveform.of(wavy(seed + 9).waveform.numbers(), 0.03))
    for other in second, START:
        between = 0.75 * feet(first) + 0.25 * feet(other)
        assert np.allclose(feet(first.blended(other, 0.25)), between, atol=1e-5)
        assert (first.blended(other, 0), first.blended(other, 1)) == (first, other)
    assert np.array_equal(feet(first.slower(2)), feet(first))
    sweeps_m = [np.ptp(feet(each), axis=0) for each in (first.gentler(0.5), first)]
    assert np.allclose(sweeps_m[0], sweeps_m[1] / 2, atol=1e-5)


@pytest.mark.parametrize(
    ("row", "cause"),
    [({"outward": {"mean_m": -0.05}}, "would kick"), ({"up": {"mean_m": -0.04}}, "short of")],
)
def test_kicks_and_reach_are_checked_with_it(row, cause):
    with pytest.raises(Unwalkable, match=cause):
        FAMILY.cycle(only(**row))


def test_the_nominal_speed_sees_it():
    gait = only(ahead={"sin1_m": -0.006})
    speed_m_s, space = FAMILY.nominal_speed_m_s(gait), SPACE.around(gait)
    assert speed_m_s > 1.1 * FAMILY.nominal_speed_m_s(START)
    walked = foot_motion(FAMILY.kinematics, FAMILY.cycle(gait))
    assert speed_m_s == pytest.approx(walked.speed_m_s, rel=0.1)
    for each in space, space.with_waveform():
        assert each.nominal_speeds_m_s(each.point(gait)[None]) == pytest.approx(speed_m_s)


@seeded
def test_files_keep_it(seed, tmp_path):
    gait, path = wavy(seed, 0.001), tmp_path / "file.yaml"
    for each, version in (gait, 2), (START, 1):
        path.write_text(gait_text(NamedGait("", each), "quad12", ""))
        assert read_gait(path, FAMILY).parameters == each
        assert f"format_version: {version}" in path.read_text()


def test_a_sets_file_keeps_it(tmp_path):
    gait_set = rough_set(FAMILY, wavy(0, 0.001), [0.3], FAMILY.level_start)
    (path := tmp_path / "set.yaml").write_text(gait_set_text(gait_set, "quad12", ""))
    read, written = (
        [a.parameters for a in s.anchors] for s in (read_gait_set(path, FAMILY), gait_set)
    )
    assert read == written and any(gait.waveform for gait in read)
    assert "format_version: 2" in path.read_text()


@pytest.mark.parametrize(
    ("robot", "rows", "words"),
    [
        ("quad12", "[{}]", "has 2 rows of legs, and the waveform has 1"),
        ("hexapod", "[{}, {}]", "has 3 rows of legs"),
        ("bittle", "[{}, {outward: {mean_m: 0.001}}]", "`outward` in row 2 .* three joints"),
        ("quad12", "[{up: {cos1_m: 5}}, {}]", "`up` in row 1 .* longer than a leg"),
        ("quad12", "[{up: {cos3_m: 0}}, {}]", "cos3_m: unknown key"),
        ("quad12", "[{up: {cos1_m: .nan}}, {}]", "cos1_m"),
    ],
)
def test_a_wrong_waveform_is_refused_with_its_place(robot, rows, words, tmp_path):
    family, path = space_of(robot).family, tmp_path / "gait.yaml"
    text = gait_text(NamedGait("", family.start), robot, "").replace("version: 1", "version: 2")
    path.write_text(f"{text}waveform:\n  stride_m: 0.05\n  rows: {rows}\n")
    with pytest.raises(InputError, match=f"gait.yaml, line .*{words}"):
        read_gait(path, family)


@pytest.mark.parametrize(("robot", "count"), [("quad12", 30), ("bittle", 20), ("hexapod", 45)])
def test_a_space_searches_the_axes_that_the_legs_have_or_keeps_the_bases(robot, count):
    plain = space_of(robot)
    space = plain.with_waveform()
    point = np.random.default_rng(0).random(12 + count)
    gait = space.gait(point)
    assert len(gait) == 12 and plain.family.domain.checked(gait) == gait
    assert space.point(gait)[1:] == pytest.approx(point[1:], abs=1e-3)  # a board rounds the period
    assert space.gait(space.point(plain.start)).waveform is None
    assert len(space.lengths) == len(space.fall_log_odds) == len(point)
    assert plain.around(gait).gait(np.full(12, 0.5)).waveform == gait.waveform
    assert plain.around(gait).holds(gait) and not plain.holds(gait)


def test_wide_bounds_double_the_trim_and_leave_the_users_own():
    space = search_space(FAMILY, ["period_s=0.6:"], wide=True)
    bounds = {each.name: (each.low, each.high) for each in space.parameters}
    assert (bounds["duty"], bounds["skew"]) == ((0.2, 0.95), (-0.3, 0.3))
    assert bounds["rear_lift_m"][0] == 0 < bounds["stride_m"][0] and bounds["period_s"][0] == 0.6
    assert not any(FAMILY.domain.fault_in_bounds(*each) for each in bounds.items())
    assert len(space.hills()) == 4 and space.hills()[0] == space.start
    fixed = {name: (value, value) for name, value in space.start.items() if name != "duty"}
    assert len(space.within(fixed).hills()) == 3  # the two runs differ in nothing else


@pytest.mark.parametrize("robot", ["bittle", "hexapod", "spotmicro"])
def test_hills_beyond_the_legs_reach_are_drawn_in(robot):
    space = space_of(robot)
    hills = space.hills()
    assert len(hills) == 4 and not any(map(space.family.objection, hills))
    assert hills[3]["duty"] == pytest.approx(0.42)
    assert hills[3].stride_m > 1.2 * hills[0].stride_m


def test_a_scripts_gait_is_a_dict_that_carries_it():
    gait = GaitDict(wavy(0))
    copies = (
        gait.copy(),
        copy.deepcopy(gait),
        pickle.loads(pickle.dumps(gait)),
        gait | {},
        {} | gait,
    )
    assert all(each.waveform == wavy(0).waveform for each in copies)
    assert gait == json.loads(json.dumps(gait)) == dict(START)
    assert gait != START and len({Gait(gait), wavy(0), START}) == 2


def test_a_run_keeps_it_through_trials_files_and_a_resume(tmp_path, no_report):
    gait, out = wavy(0, 0.001), tmp_path / "run"
    robotrl.tune(start=gait, trials=1, check_pairs=0, walk_s=1, out=out)
    run = robotrl.resume(out, trials=2)
    stored = [trial.gait for trial in storage.Reader(out).run.trials]
    kept = read_gait(out / "gait.yaml", FAMILY).parameters
    assert {each.waveform for each in (run.gait, kept, *stored)} == {gait.waveform}
    run.gait["duty"] = 0.7
    with robotrl.connect(walk_s=1) as bench:
        assert bench.trial(run.gait | {"stride_m": 0.04}).gait.waveform == gait.waveform
