"""What goes with an exported gait: its heat, the battery correction and a bus servo's settings."""

import re
import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from robotrl.bench.control.turning import TurningCycles
from robotrl.body.description import load_body
from robotrl.body.motor import bearable_s
from robotrl.driving.export import header, standalone
from robotrl.driving.export.command import export
from robotrl.driving.export.standalone import Steered, most_frames
from robotrl.errors import InputError
from robotrl.files.text import write_all
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily
from robotrl.gait.reflex import Reflex
from robotrl.gait.rough_set import rough_set
from robotrl.hal.drivers import find_driver, open_robot
from robotrl.hal.streaming import TICK_S
from tests.contract.stations import Served
from tests.export.pilot import Tick, during, fly
from tests.export.robots import calibrate, robot_file
from tests.firmware.toolchain import NANO_FLASH_BYTES, build_sketch, require_toolchain

_RELEASED = Path(__file__).parents[1] / "released"
_HEAT = 6.0
_SCALE = 0.9
_REFLEX = Reflex.of(np.array([0.002, -0.03, -0.02, -0.004, 0.03, 0.004]))


def reads_high(content, joints):
    calibrate(content, joints)
    content["battery"]["reading_scale"] = _SCALE


@pytest.fixture(scope="module")
def robot(tmp_path_factory):
    return robot_file(tmp_path_factory.mktemp("robot") / "robot.yaml", reads_high)


@pytest.fixture(scope="module")
def family(robot):
    return GaitFamily(load_body(robot))


@pytest.fixture(scope="module")
def hot_sketches(family, tmp_path_factory):
    """A sketch of each kind, on servos that any stepping heats. The table is the largest."""
    body, cycle = family.body, family.cycle(family.start)
    kinds = {
        "table": (Cycle(cycle.sampled(most_frames(body)), 6.6), None),
        "reflex": (cycle, Steered(_REFLEX, TurningCycles(family, family.start))),
        "set": (cycle, rough_set(family, family.start, turns=(0.4,))),
    }

    def heat_of(each):
        return _HEAT if np.ptp(each.angles_rad, axis=0).any() else 0.0

    folders = {}
    for kind, (played, steering) in kinds.items():
        folder = tmp_path_factory.mktemp(kind)
        write_all(header.export(body, played, folder / "g.h", steering, heat_of).files, folder)
        folders[kind] = folder / "g_sketch"
    return folders


@pytest.mark.parametrize("kind", ["table", "reflex", "set"])
def test_every_sketch_rests_before_its_heat_runs_out_and_until_it_has_cooled(hot_sketches, kind):
    walks = during(40, "w;")
    flight = fly(
        hot_sketches[kind], [*walks, *during(20, "s;w;"), *during(90), Tick("s;w;"), *during(4)]
    )
    walked_s = TICK_S * (flight.statuses[: len(walks)] == "walking").sum()
    assert 0.7 * bearable_s(_HEAT) < walked_s < bearable_s(_HEAT)
    assert flight.statuses[len(walks) - 1] == "hot"
    assert not flight.powered[len(walks) - 1 : -201].any()
    assert flight.statuses[-1] == "walking"


def test_the_largest_table_fits_a_nano(hot_sketches):
    built = build_sketch(hot_sketches["table"] / "g_sketch.ino")
    assert not built.warnings and built.flash_bytes <= NANO_FLASH_BYTES


def test_a_robot_with_no_battery_limit_compiles_without_a_warning(family, tmp_path):
    body = family.body.model_copy(update={"battery": None})
    write_all(header.export(body, family.cycle(family.start), tmp_path / "g.h").files, tmp_path)
    assert not build_sketch(tmp_path / "g_sketch" / "g_sketch.ino").warnings


def test_a_reflex_would_fit_a_nano_even_if_its_tables_filled_their_room(
    family, tmp_path, monkeypatch
):
    def packed(body, cycles, room_bytes):
        tracks = pack(body, cycles, room_bytes)
        spare_bytes.append(room_bytes - tracks[0].size_bytes)
        return tracks

    spare_bytes, pack = [], standalone._packed
    monkeypatch.setattr(standalone, "_packed", packed)
    steered = Steered(_REFLEX, TurningCycles(family, family.start))
    result = header.export(family.body, family.cycle(family.start), tmp_path / "g.h", steered)
    write_all(result.files, tmp_path)
    built = build_sketch(tmp_path / "g_sketch" / "g_sketch.ino")
    assert built.flash_bytes + spare_bytes[0] <= NANO_FLASH_BYTES


@pytest.mark.parametrize("format_name", ["csv", "header"])
def test_a_hot_gait_is_exported_with_how_long_it_can_be_borne(format_name, tmp_path):
    notes = " ".join(export(_RELEASED / "rehearsed", format_name, tmp_path / "out", "quad12").notes)
    seconds, percent = map(int, re.search(r"bear it for (\d+) s.* (\d+)%", notes).groups())
    assert bearable_s(percent / 100) - 1 <= seconds <= bearable_s((percent - 1) / 100)
    assert (f"GAIT_BEARABLE_S {seconds} " in (tmp_path / "out").read_text()) == (
        format_name == "header"
    )


def test_a_cool_gait_has_no_time_limit(tmp_path):
    assert "can bear" not in " ".join(export("start", "header", tmp_path / "g.h").notes)
    assert "GAIT_BEARABLE_S" not in (tmp_path / "g.h").read_text()


def test_the_sketch_stops_at_the_true_low_voltage(hot_sketches, family):
    def stands(true_v):
        ticks = during(0.5, "u;", battery_v=true_v / _SCALE)
        return fly(hot_sketches["table"], ticks).powered.any()

    low_v = family.body.battery.low_v
    assert stands(low_v + 0.05) and not stands(low_v - 0.05)


def test_the_host_corrects_a_reading_once(robot, family, tmp_path):
    with Served(robot, tmp_path) as station:
        true_v = station.twin.battery_v()
        with closing(station.connect()) as corrected:
            assert corrected.read().battery_v == pytest.approx(true_v, rel=0.02)
        stock = family.body.model_copy(update={"battery": load_body("quad12").battery})
        with closing(open_robot(stock, station.port)) as uncorrected:
            assert uncorrected.read().battery_v == pytest.approx(true_v / _SCALE, rel=0.02)
        findings = find_driver(family.body).examine(family.body, station.port)
        [told] = [each.detail for each in findings if each.topic == "battery"]
    assert float(told.split()[0]) == pytest.approx(true_v, rel=0.02)


def test_a_correction_that_no_driver_would_use_is_refused(tmp_path):
    path = robot_file(
        tmp_path / "r.yaml", lambda c, _: c["battery"].update(reading_scale=0.9), "bittle"
    )
    with pytest.raises(InputError, match="reading_scale"):
        load_body(path)


@pytest.mark.parametrize(
    ("like", "address", "lifted"),
    [("quad12-feetech", 21, "{ 86, 1, 0 }"), ("quad12-dynamixel", 84, "{ 108, 4, 0 }")],
)
@pytest.mark.usefixtures("formula_start")
def test_header_and_message_name_a_bus_servos_gain_and_cap(like, address, lifted, tmp_path):
    def stiffen(content, joints):
        content["servo"]["p_gain"] = 48 if address == 21 else 900

    require_toolchain()
    robot = robot_file(tmp_path / "robot.yaml", stiffen, like)
    gain = load_body(robot).servo.p_gain
    for format_name in ("csv", "header"):
        notes = " ".join(export("start", format_name, tmp_path / format_name, robot).notes)
        assert f"gain, at address {address}: {gain}." in notes and "acceleration cap" in notes
    text = (tmp_path / "header").read_text()
    assert f"GAIT_P_GAINS {{ {f'{gain}, ' * 12}}}" in text and lifted in text
    uses = "int gains[GAIT_JOINTS] = GAIT_P_GAINS, writes[][3] = GAIT_FULL_SPEED_WRITES;\n"
    flags = "-std=c99", "-pedantic", "-Werror", "-fsyntax-only", "-xc", "-"
    subprocess.run(["gcc", *flags], input=text + uses, text=True, check=True)
