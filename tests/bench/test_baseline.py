import pytest

import robotrl
from robotrl.bench.journal.records import Trial
from robotrl.body.description import Body
from robotrl.errors import DeadEnd
from robotrl.tuning.baseline import require_sound_baseline
from robotrl.twin.devices.bridge import BridgeDevice
from robotrl.twin.rig import Rig
from robotrl.twin.serve import serve_in_background
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.support import space_of

SPACE = space_of("quad12")


def changed(change):
    content = SPACE.family.body.plain()
    for leg in content["legs"]:
        for joint in leg["joints"]:
            change(joint)
    return Body.model_validate(content)


def reversed_about_standing(names):
    def reverse(joint):
        wiring = joint["wiring"]
        if any(name in joint["name"] for name in names) and "hip" not in joint["name"]:
            wiring["zero_us"] += 2 * wiring["direction"] * wiring["us_per_deg"] * joint["stand_deg"]
            wiring["direction"] *= -1

    return changed(reverse)


@pytest.mark.parametrize(
    ("names", "cause"), [(["right"], "lurches on the spot"), (["front"], "which end is the front")]
)
def test_a_miswired_robot_is_stopped_after_its_baseline(names, cause, tmp_path):
    rig = Rig(Twin(reversed_about_standing(names), load_world("lab"), seed=4))
    with (
        serve_in_background(BridgeDevice(rig, lock_step=True), tmp_path / "link") as port,
        pytest.raises(DeadEnd, match=cause),
    ):
        robotrl.tune(port=port, measure="range", yes=True, runway_m=1.5, trials=2, walk_s=1)
    rig.twin.close()
    assert rig.walk_count == 3


def test_a_soft_robot_that_shuffles_on_the_spot_is_still_tuned():
    def walks(speed_m_s, turn_rad_s=0.07):
        facts = {"phase": "baseline", "battery": 0, "battery_walks": 0, "outcome": "walked"}
        return [
            Trial(number=1, speed_m_s=speed_m_s, turn_rad_s=turn_rad_s, max_tilt_rad=0.22, **facts)
        ] * 3

    require_sound_baseline(walks(-0.008), SPACE.family, SPACE.start)
    with pytest.raises(DeadEnd, match="backwards"):
        require_sound_baseline(walks(-0.04), SPACE.family, SPACE.start)
    with pytest.raises(DeadEnd, match="turns right on the spot"):
        require_sound_baseline(walks(0.005, -0.3), SPACE.family, SPACE.start)


def test_a_dry_run_must_stand_up_from_its_crouch(formula_start):
    def lopsided(joint):
        if joint["name"].startswith("left") and "knee" in joint["name"]:
            joint["rest_deg"] = joint["max_deg"]
        elif joint["name"].startswith("left"):
            joint["rest_deg"] = -25 if "hip" in joint["name"] else 0

    with pytest.raises(DeadEnd, match="while standing up"):
        robotrl.tune(changed(lopsided), trials=2)
