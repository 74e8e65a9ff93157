import csv
import io
import math
import re
from pathlib import Path

import numpy as np
import pytest
import yaml
from pytest import approx

from robotrl.body.description import load_body
from robotrl.body.linkage import FourBar, Transfer
from robotrl.driving.export import header, table
from robotrl.errors import InputError
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.table import read_table
from robotrl.hal.bridge.pulses import Pulses
from tests.linkage.robots import BARS, linked
from tests.support import space_of

BELL_CRANK = {"frame_m": 0.035, "horn_m": 0.035, "rod_m": 0.038, "arm_m": 0.04, "arm_deg": 120}


def start_cycle():
    space = space_of("quad12")
    return space.family.cycle(space.start)


def test_a_puppers_knee_servo_gets_the_thigh_and_the_knee():
    body = linked()
    assert np.degrees(body.shafts.angles(body.stand_rad))[:3] == approx([0, 40, -40])
    assert Pulses(body).to_us(body.stand_rad)[2] == approx(2360 - 40 * 11.1)


@pytest.mark.parametrize("arm_deg", [100, -80, 260])
@pytest.mark.parametrize("crossed", [False, True])
def test_a_four_bars_rod_keeps_its_length(arm_deg, crossed):
    bars = FourBar(frame_m=0.05, horn_m=0.012, rod_m=0.056, arm_m=0.015, arm_deg=arm_deg)
    transfer, zero = (
        Transfer(bars.model_copy(update={"crossed": crossed}), 0),
        math.radians(arm_deg),
    )
    turns = np.linspace(*transfer.reach_rad, 30)
    assert np.ptp(turns) > 1
    horns = 0.012 * np.exp(1j * (-1 if crossed else 1) * (zero + transfer.horn(turns)))
    arms = 0.05 + 0.015 * np.exp(1j * (zero + turns))
    assert np.abs(arms - horns) == approx(0.056, abs=1e-6)


def test_a_parallelogram_changes_nothing():
    body = linked(plus=None, four_bar=BARS | {"horn_m": 0.012, "rod_m": 0.055})
    poses = np.linspace(body.min_rad, body.max_rad, 9)
    assert body.shafts.angles(poses) == approx(poses)


def test_the_map_inverts_and_has_the_jacobian_that_it_says():
    body = linked(four_bar=BARS, ratio=0.8, servo_four_bar=BELL_CRANK)
    shafts, poses = body.shafts, start_cycle().angles_rad[::6]
    assert shafts.pose(shafts.angles(poses)) == approx(poses)
    nudged = shafts.angles(poses[:, None] + 1e-5 * np.eye(12)) - shafts.angles(poses)[:, None]
    assert shafts.jacobian(poses) == approx(nudged.swapaxes(1, 2) / 1e-5, abs=2e-3)


def test_a_coupled_thigh_servo_bears_only_the_knees_offset():
    """Each servo bears the load times its own link's reach, if both are fixed to the torso."""
    body = linked()
    at_joints = GaitFamily(body).kinematics.holding_torques(body.stand_rad, np.ones(4))
    reach_m = 0.055 * math.sin(math.radians(40))
    assert body.shafts.torques(body.stand_rad, at_joints)[1:3] == approx([reach_m, -reach_m])
    direct, coupled = (
        GaitFamily(b).demand.effort(start_cycle()) for b in (load_body("quad12"), body)
    )
    assert coupled.heat[1] > 1.3 * direct.heat[1]


def test_a_servos_own_limits_bind_where_its_joints_do_not():
    body = linked(min_deg=-66, max_deg=-35)
    with pytest.raises(Unwalkable, match=r"the servo of \w+_knee would reach -?\d+\.\d deg"):
        GaitFamily(body).playable(start_cycle())
    limits = Pulses(body).limits()[2]
    assert (limits.min_us, limits.max_us) == approx((2360 - 66 * 11.1, 2360 - 35 * 11.1))
    held = body.shafts.clipped(np.radians([0, 130, -80] * 4))
    assert np.degrees(held[:3]) == approx([0, 110, -145])


@pytest.mark.parametrize(
    ("linkage", "words"),
    [
        ({"plus": "right_front_shoulder"}, "not a joint above it.*Write left_front_shoulder"),
        ({"plus": "left_front_knee"}, "not a joint above it"),
        ({"ratio": 1}, "plus: the key is missing"),
        ({"plus": "left_front_shoulder", "ratio": 0}, "next to nothing"),
        ({"plus": "left_front_shoulder", "min_deg": -50}, "at rest_deg, the servo"),
        ({"four_bar": BARS | {"rod_m": 0.09}}, "do not meet"),
        ({"four_bar": BARS | {"arm_deg": 130}}, r"works only from -\d+ to \d+ deg"),
    ],
)
def test_a_linkage_that_cannot_work_is_refused_with_its_line(tmp_path, linkage, words):
    content = load_body("quad12").plain()
    content["legs"][0]["joints"][2]["linkage"] = linkage
    (path := tmp_path / "robot.yaml").write_text(yaml.safe_dump(content))
    with pytest.raises(InputError, match=f"line .*{words}"):
        load_body(path)


def test_exports_give_what_the_servos_need(tmp_path):
    body, path = linked(min_deg=-100, max_deg=20), tmp_path / "gait.csv"
    cycle = Cycle(np.radians([[0, 30, -70] * 4, [0, 50, -85] * 4] * 2), 1.0)
    path.write_text(text := table.export(body, cycle, path).files[path])
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [float(row["left_back_knee_servo_deg"]) for row in rows[:2]] == [-40, -35]
    assert read_table(path, body).angles_rad == approx(cycle.angles_rad)
    text = header.export(body, cycle, Path("gait.h")).files[Path("gait.h")]
    assert "{ -100.0f, 20.0f, -65.0f, -37.500f, 2360.0f, 11.1f, 2 }" in text
    assert re.findall(r"\{ 0, (\d+), (-\d+),", text)[:2] == [("1500", "-2000"), ("2500", "-1750")]
