"""A served twin, driven with the file of another robot."""

import pytest

import robotrl
from robotrl.body.description import Body, load_body
from robotrl.cli.calibrate import calibrate
from robotrl.errors import RobotError
from robotrl.hal.marker import TwinMarker
from robotrl.hal.mismatch import twin_mismatch
from robotrl.setup.doctor import check_robot
from robotrl.twin.ports import publish
from tests.setup.workshop import miswired, served
from tests.support import Script, short_run

ONE_OF_EACH = ["quad12", "bittle", "quad12-feetech", "quad12-dynamixel"]


def changed(name, change):
    content = load_body(name).plain() | {"name": "mine"}
    change(content)
    return Body.model_validate(content)


def heavier(content):
    content["torso"]["mass_kg"] *= 1.2


def longer_shank(content):
    content["legs"][2]["foot_m"][2] -= 0.005


@pytest.mark.parametrize("name", ONE_OF_EACH)
@pytest.mark.parametrize(("change", "words"), [(heavier, "kg against"), (longer_shank, "legs of")])
def test_doctor_names_another_build_on_every_protocol(name, change, words, tmp_path):
    with publish(link := tmp_path / "link", load_body(name)):
        finding = next(check_robot(changed(name, change), str(link)))
    assert f"is {name}, whose build differs from the file of mine" in finding.detail
    assert words in finding.detail
    assert "the same --robot" in finding.remedy


@pytest.mark.parametrize("shift", [1, 2, 3])
@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_another_protocol_is_refused_before_a_byte_is_sent(name, shift, tmp_path):
    twin, body = load_body(name), load_body(ONE_OF_EACH[ONE_OF_EACH.index(name) - shift])
    with publish(link := tmp_path / "link", twin) as port:
        (finding,) = check_robot(body, str(link))
        assert port.read(0) == b""
    assert f"speaks {twin.driver}, but {body.name} uses the {body.driver}" in finding.detail
    assert finding.remedy


def test_wiring_names_and_what_calibrate_finds_are_no_mismatch(tmp_path):
    def calibrated(content):
        content["servo"]["speed_rad_s"] = 7
        content["legs"][0]["joints"][0]["max_deg"] -= 5
        content["legs"].reverse()

    with publish(link := tmp_path / "link", miswired()):
        assert twin_mismatch(changed("quad12", calibrated), str(link)) is None


def test_a_killed_twin_is_not_compared_with(tmp_path):
    TwinMarker(link := tmp_path / "link").write("socket://127.0.0.1:1", load_body("bittle"))
    assert twin_mismatch(load_body("quad12"), str(link)) is None


@pytest.mark.usefixtures("formula_start")
def test_a_run_names_the_mismatch_and_walks_if_it_can(tmp_path):
    how = {"measure": "range", "yes": True}
    with served(load_body("quad12"), tmp_path, on_stand=False) as (rig, port):
        with (
            pytest.raises(RobotError, match=r"(?s)4 legs against 6.*no PCA9685"),
            robotrl.connect("hexapod", port=port, **how),
        ):
            pass
        stop = Script(orders={1: KeyboardInterrupt()})
        with pytest.raises(KeyboardInterrupt):
            short_run(stop, robot=changed("quad12", heavier), port=port, **how)
    assert any("is quad12, whose build differs" in line for line in stop.said)
    assert rig.walk_count


def test_calibrate_refuses_another_protocol(robot, tmp_path):
    with (
        publish(link := tmp_path / "link", load_body("bittle")),
        pytest.raises(RobotError, match="is bittle, which speaks petoi"),
    ):
        calibrate(str(robot), str(link))
