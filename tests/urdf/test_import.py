import numpy as np
import pytest

import robotrl
from robotrl.body.description import load_body
from robotrl.body.kinematics import Kinematics
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.space import SearchSpace
from robotrl.hal.bridge.pulses import Pulses
from robotrl.twin.forecast import Forecast
from robotrl.twin.world import World
from tests.urdf.builder import BUILDS, LINK_KG, SHANK_M, TORSO_KG, Builder, X


def first_step(robot):
    with robotrl.connect(robot=robot) as bench:
        return bench.trial({p.name: p.start for p in bench.parameters})


@pytest.mark.parametrize("seed", range(1, 4))
@pytest.mark.parametrize("build", BUILDS)
def test_scrambling_a_file_changes_nothing_of_the_robot(build, seed, drafted, tmp_path):
    feet, unit_m = ("link", "mesh", "missing mesh")[seed % 3], (1, 0.001)[seed % 2]
    file = Builder(tmp_path, build, seed, unit_m, feet)
    body, _ = drafted(file.path)
    legs = {leg.joints[0].name: leg for leg in body.legs}
    assert sorted(legs) == sorted(names[0] for names in file.joint_names)
    # Only the dog's and the cat's knees tell front from back.
    facing = np.sign(legs[file.joint_names[0][0]].joints[0].origin_m[0])
    assert facing == 1 or build not in ("dog", "cat")
    flip = np.array([facing, facing, 1])
    for truth, names in zip(file.legs, file.joint_names, strict=True):
        leg = legs[names[0]]
        assert [joint.name for joint in leg.joints] == names
        points = flip * np.cumsum([*(j.origin_m for j in leg.joints), leg.foot_m], axis=0)
        assert points[:-1] == pytest.approx(np.array(truth.points[:-1]), abs=3e-4)
        # The centre of a foot lies a radius inside the end of a mesh.
        allowance_m = leg.foot_radius_m if feet == "mesh" else 0
        assert points[-1] == pytest.approx(truth.points[-1], abs=3e-4 + allowance_m)
        for joint, axis in zip(leg.joints, truth.axes, strict=True):
            assert flip * joint.axis == pytest.approx(file.signs[joint.name] * axis, abs=1e-3)
    assert body.mass_kg == pytest.approx(TORSO_KG + LINK_KG * len(body.joints))


@pytest.mark.parametrize("build", BUILDS)
def test_a_file_with_everything_wrong_walks_at_once(build, imported, out, tmp_path):
    file = Builder(tmp_path, build, seed=11, feet="missing mesh", masses="absurd", limits=False)
    body, guessed = imported(file.path)
    for flag in ("--forward", "--mass-kg", "--shank-m", "--legs", "min_deg", "linkage"):
        assert flag in guessed
    assert len(Pulses(body).limits()) == len(body.joints)
    assert "keeps the servos cool" in guessed
    result = first_step(out)  # which the heat forecast must allow
    assert not result.fell
    assert result.speed_m_s > 0.02


@pytest.mark.usefixtures("formula_start")
def test_each_flag_overrides_its_guess(imported, tmp_path):
    file = Builder(tmp_path, "dog", seed=3, feet="missing mesh", masses="none")
    body, guessed = imported(
        file.path,
        "sts3215",
        None,
        forward=file.flag(-X),
        legs=tuple(names[0].upper() for names in file.joint_names),
        knees="inward",
        mass_kg=0.9,
        shank_m=SHANK_M + 0.01,
        height_m=0.1,
        ignore_limits=True,
    )
    kinematics = Kinematics(body)
    knees_ahead = kinematics.knees(body.stand_rad)[:, 0] > kinematics.standing_feet[:, 0]
    assert body.legs[0].joints[0].name == file.joint_names[-1][0]
    assert knees_ahead.tolist() == [False, False, True, True]
    assert body.mass_kg == pytest.approx(0.9, abs=1e-3)
    assert np.linalg.norm(body.legs[0].foot_m) == pytest.approx(SHANK_M + 0.01, abs=1e-3)
    assert (kinematics.hips - kinematics.standing_feet)[:, 2] == pytest.approx(0.1, abs=1e-3)
    assert (body.driver, body.joints[0].wiring.channel) == ("feetech", 1)
    assert not any(flag in guessed for flag in ("--forward", "--mass-kg", "--shank-m"))


@pytest.mark.usefixtures("formula_start")
def test_a_stance_whose_start_is_hot_gives_way_to_the_next(imported, tmp_path, monkeypatch):
    judged = []

    class FirstIsHot(Forecast):
        def require_cool(self, cycle):
            judged.append(self._family.body)
            if judged[-1] is judged[0]:
                raise Unwalkable("a knee may overheat")

    monkeypatch.setattr("robotrl.setup.first_walk.Forecast", FirstIsHot)
    path = Builder(tmp_path, "cat").path
    body, said = imported(path)
    assert judged[0].joints[0].stand_deg != body.joints[0].stand_deg
    assert "keeps the servos cool" in said
    judged.clear()
    monkeypatch.setattr("robotrl.setup.first_walk._MOST_STANCES", 1)
    assert "too hard on the servos: a knee may overheat" in imported(path)[1]


@pytest.mark.usefixtures("formula_start")
def test_a_start_that_gets_nowhere_is_owned_up_to(imported, out, tmp_path, monkeypatch):
    ice = World.model_construct(format_version=1, name="ice", friction=0.001)
    monkeypatch.setattr("robotrl.setup.first_walk._FLOOR", ice)
    _, said = imported(Builder(tmp_path, "cat").path, height_m=0.1)
    assert "The starting gait gets nowhere" in said
    assert "The starting gait gets nowhere" in out.read_text()


@pytest.mark.usefixtures("formula_start")
def test_names_tell_the_front_and_stay_text(imported, tmp_path):
    file = Builder(tmp_path, "cat")
    text = file.path.read_text()
    names = ["RearRight: #1", "rear_left&#10;x", "null front right", "[FL]"]
    for (old, _), new in zip(file.joint_names, names, strict=True):
        text = text.replace(f'"{old}"', f'"{new}"')
    file.path.write_text(text)
    body, guessed = imported(file.path)
    hips = [leg.joints[0].name for leg in body.legs]
    assert hips == ["[fl]", "null front right", "rearright: #1", "rear_left_x"]
    assert "Forward is -x" in guessed


def test_feet_move_as_pybullet_moves_them_in_a_model_that_is_not_ours(drafted, pybullet_models):
    pybullet = pytest.importorskip("pybullet")
    path = pybullet_models / "laikago/laikago_toes_limits.urdf"  # y is up, and z forward
    body, _ = drafted(path)
    poses = np.random.default_rng(0).uniform(body.min_rad, body.max_rad, (5, len(body.joints)))
    client = pybullet.connect(pybullet.DIRECT)
    model = pybullet.loadURDF(str(path), physicsClientId=client)
    joints = [pybullet.getJointInfo(model, n, client)[1].decode().lower() for n in range(16)]
    toes, theirs = [joints.index(f"jtoe{leg}") for leg in ("fl", "fr", "rr", "rl")], []
    for pose in poses:
        for name, angle in zip(body.joint_names, pose, strict=True):
            pybullet.resetJointState(model, joints.index(name), angle, physicsClientId=client)
        states = pybullet.getLinkStates(model, toes, 0, 1, physicsClientId=client)
        theirs.append([np.roll(state[4], 1) for state in states])
    pybullet.disconnect(client)
    offsets = (Kinematics(body).feet(poses) - theirs).reshape(-1, 3)
    assert np.ptp(offsets, axis=0).max() < 5e-4


@pytest.mark.parametrize(
    ("model", "servo", "mass_kg", "leg_m"),
    [
        ("bittle_opencat_gym/bittle_esp32.urdf", "p1s", 0.269, 0.095),
        pytest.param(
            "mini_pupper_2/mini_pupper_2.urdf", "mg90s", 0.354, 0.106, marks=pytest.mark.slow
        ),
    ],
)
def test_public_models_come_out_right(shared_data, imported, out, model, servo, mass_kg, leg_m):
    body, guessed = imported(shared_data / "urdf" / model, servo, None)
    assert body.mass_kg == pytest.approx(mass_kg, abs=0.003)
    assert Kinematics(body).leg_length_m == pytest.approx(leg_m, abs=0.001)
    assert "Forward is +x" in guessed
    assert first_step(out).speed_m_s > 0.03


@pytest.mark.slow
def test_an_import_tunes_to_faster(inline_cli, no_report, tmp_path):
    file = Builder(tmp_path, "spider", seed=2, feet="mesh")
    done = inline_cli("init", "--urdf", file.path, "--servo", "XL-430", "--out", "spider.yaml")
    assert "4 sprawling legs of" in done.stdout, done.stderr
    tuned = robotrl.tune(robot=tmp_path / "spider.yaml", trials=10, walk_s=1, check_pairs=3)
    assert tuned.check.verdict == "faster"


def test_the_hexapod_starts_on_alternating_tripods():
    body = load_body("hexapod")
    space = SearchSpace(GaitFamily(body))
    heights = space.family.kinematics.feet(space.family.cycle(space.start).angles_rad)[..., 2]
    lifted = {
        frozenset(leg.name for leg, up in zip(body.legs, frame, strict=True) if up)
        for frame in heights > heights.min(axis=0) + 1e-4
    }
    assert lifted == {
        frozenset(),
        frozenset({"left_front", "right_middle", "left_back"}),
        frozenset({"right_front", "left_middle", "right_back"}),
    }
    assert first_step("hexapod").speed_m_s > 0.03
