import csv
import errno
import os
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robotrl.bench.journal import storage
from robotrl.bench.journal.records import Comparison
from robotrl.body.description import load_body
from robotrl.driving.export import header, table
from robotrl.driving.export.command import export
from robotrl.driving.export.tracks import pack
from robotrl.errors import InputError
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily
from robotrl.gait.file import gait_text
from robotrl.gait.named import NamedGait
from robotrl.gait.reflex import Reflex
from robotrl.gait.rough_set import rough_set
from robotrl.gait.set_file import gait_set_text
from robotrl.gait.table import read_table
from robotrl.runs.gaits import GaitSource
from tests.export.robots import calibrate, name_awkwardly, robot_file
from tests.firmware.toolchain import require_toolchain
from tests.report.runs import made_up_header
from tests.support import space_of

_GAINS = 0, 300, -2000, 1500
_PRINT_HEADER = r"""
#include <stdio.h>
#include "gait.h"
int main(void) {
  const char* names[] = GAIT_JOINT_NAMES;
  puts(GAIT_ROBOT);
  for (int n = 0; n < GAIT_JOINTS; n++) {
    printf("%s\t%d\t%f\n", names[n], gait_joints[n].channel,
           (double)gait_angles[5][n] / GAIT_STEPS_PER_DEG);
  }
}
"""


def assert_same_cycle(cycle, expected):
    assert cycle.period_s == pytest.approx(expected.period_s, abs=1e-6)
    np.testing.assert_allclose(cycle.angles_rad, expected.angles_rad, atol=1e-5)


@pytest.mark.parametrize("robot", ["quad12", "bittle"])
def test_a_table_reads_back_as_the_same_cycle(robot, tmp_path):
    space = space_of(robot)
    export("start", "CSV", tmp_path / "gait.csv", robot)
    cycle = GaitSource(tmp_path / "gait.csv").load(space.family).cycle(space.family)
    assert_same_cycle(cycle, GaitSource("start").load(space.family).cycle(space.family))


@given(st.integers(4, 200), st.floats(0.11, 19), st.booleans())
def test_any_cycle_survives_a_table(tmp_path, frames, period_s, ends_as_it_began):
    body, path = load_body("quad12"), tmp_path / "gait.csv"
    phases = np.arange(frames)[:, None] * 2 * np.pi / frames + np.arange(12)
    angles = body.stand_rad + 0.05 * np.sin(phases)
    if ends_as_it_began:
        angles[-1] = angles[0]
    cycle = Cycle(angles, period_s)
    path.write_text(table.export(body, cycle, path).files[path])
    assert_same_cycle(read_table(path, body).as_cycle(body), cycle)


@pytest.mark.usefixtures("formula_start")
def test_awkward_names_are_no_formulas_and_still_read_back(tmp_path):
    robot = robot_file(tmp_path / "robot.yaml", name_awkwardly)
    export("start", "csv", tmp_path / "gait.csv", robot)
    headings = next(csv.reader((tmp_path / "gait.csv").read_text("utf-8").splitlines()))
    assert headings[1:4] == ["<b>x</b>_deg", "[red]_deg", "'=1+1_deg"]
    family = GaitFamily(load_body(robot))
    assert_same_cycle(
        GaitSource(tmp_path / "gait.csv").load(family).table, family.cycle(space_of("quad12").start)
    )


@pytest.mark.usefixtures("formula_start")
def test_the_header_is_plain_c_whatever_the_names(tmp_path):
    require_toolchain()
    robot = robot_file(tmp_path / "robot.yaml", name_awkwardly)
    export("start", "header", tmp_path / "gait.h", robot)
    (tmp_path / "print.c").write_text(_PRINT_HEADER)
    flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["gcc", *flags, "print.c", "-o", "print"], cwd=tmp_path, check=True)
    name, *lines = subprocess.check_output(tmp_path / "print", encoding="utf-8").splitlines()
    names, channels, angles_deg = zip(*(line.split("\t") for line in lines), strict=True)
    body, space = load_body(robot), space_of("quad12")
    assert (name, list(names)) == (body.name, body.joint_names)
    assert list(map(int, channels)) == [joint.wiring.channel for joint in body.joints]
    expected_deg = np.degrees(space.family.cycle(space.start).angles_rad[5])
    np.testing.assert_allclose(np.array(angles_deg, float), expected_deg, atol=0.011)


def test_a_dense_table_is_thinned_and_one_too_long_for_the_flash_is_refused(tmp_path):
    body, path = load_body("quad12"), tmp_path / "gait.h"
    angles = np.tile(body.stand_rad, (2000, 1))
    assert "GAIT_FRAMES 100 " in header.export(body, Cycle(angles, 2.0), path).files[path]
    files = header.export(body, Cycle(angles, 16.0), path).files
    assert "GAIT_FRAMES 800 " in files[path]
    assert "GAIT_FRAMES 330 " in files[tmp_path / "gait_sketch" / "gait.h"]
    with pytest.raises(InputError, match="has room for"):
        header.export(body, Cycle(angles, 20.0), path)


def test_the_command_exports_for_the_default_robot_and_says_that_it_will_not_walk(
    inline_cli, tmp_path
):
    done = inline_cli("export", "start", "--format", "header", "--out", "my gait.h")
    assert done.returncode == 0
    assert "never powers a servo" in done.stdout
    sketch = tmp_path / "my_gait_sketch"
    assert (sketch / "my_gait_sketch.ino").is_file()
    assert (sketch / "gait.h").read_text() == (tmp_path / "my gait.h").read_text()


@pytest.mark.parametrize(
    ("out", "sketch"),
    [("trot", "trot/trot.ino"), ("trot.ino", "trot/trot.ino"), ("a b", "a b/gait/gait.ino")],
)
def test_a_sketch_is_a_folder_that_the_ide_opens(out, sketch, inline_cli, tmp_path):
    done = inline_cli("export", "start", "--format", "sketch", "--out", out)
    assert done.returncode == 0
    assert (tmp_path / sketch).is_file() and (tmp_path / sketch).with_name("gait.h").is_file()
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize(
    ("robot", "why"), [("pidog", "robot-hat back end"), ("bittle", "Use --format petoi")]
)
@pytest.mark.usefixtures("formula_start")
def test_a_robot_that_can_have_no_sketch_is_told_why(robot, why, tmp_path):
    with pytest.raises(InputError, match=f"no sketch.*{why}"):
        export("start", "sketch", tmp_path / "trot", robot)
    assert not list(tmp_path.iterdir())


def test_a_run_is_exported_for_its_own_robot_and_timing(tmp_path):
    timed = load_body("bittle").playback.model_copy(update={"frame_s": 0.011})
    with storage.create(tmp_path / "run", made_up_header("bittle", playback=timed)):
        export(tmp_path / "run", "csv", tmp_path / "trot.csv")
    assert (tmp_path / "trot.csv").read_text().splitlines()[2].startswith("0.011,")
    export(tmp_path / "run", "petoi", tmp_path / "trot.md")
    assert "Model: Bittle" in (tmp_path / "trot.md").read_text()
    product = export(tmp_path / "run", "header", tmp_path / "trot.h")
    assert list(product.files) == [tmp_path / "trot.h"]
    assert "no sketch" in product.notes[-1]
    assert "zero_us" not in (tmp_path / "trot.h").read_text()


def test_doubts_about_a_runs_gait_are_passed_on(tmp_path):
    def notes(name):
        return " ".join(export(tmp_path / "run", "csv", tmp_path / name).notes[1:])

    def check(verdict):
        figures = {"speeds_m_s": (0.1, 0.1), "gain_interval_m_s": (0, 0)}
        figures |= {"values": (0.1, 0.1), "gain_interval": (0, 0)}
        written.append(Comparison(pairs=6, falls=(0, 0), verdict=verdict, **figures))

    with storage.create(tmp_path / "run", made_up_header()) as written:
        assert "unchecked" in notes("a.csv")
        check("faster")
        assert notes("b.csv") == "This gait has walked only in the twin."
        check("slower")
        assert "slower" in notes("d.csv")


def test_a_gait_file_is_exported_for_the_robot_that_it_names(tmp_path):
    def export_from(folder, name, robot):
        (folder / "gait.yaml").write_text(gait_text(NamedGait("", space_of(robot).start), name, ""))
        return export(folder / "gait.yaml", "csv", tmp_path / f"{folder.name}.csv").notes[0]

    with pytest.raises(InputError, match=r"made for rex\. Give that robot's file with --robot"):
        export_from(tmp_path, "rex", "quad12")
    assert export_from(tmp_path, "bittle", "bittle").endswith("for bittle.")
    rex = load_body("quad12").model_copy(update={"name": "rex"})
    with storage.create(tmp_path / "run", made_up_header().model_copy(update={"body": rex})):
        assert export_from(tmp_path / "run", "rex", "quad12").endswith("for rex.")


@pytest.mark.parametrize("reflex", [None, Reflex(heading_m_per_rad=-0.02)])
def test_a_reflex_is_said_to_be_left_out(reflex, tmp_path):
    gait = NamedGait("gait", space_of("quad12").start, reflex=reflex)
    (tmp_path / "gait.yaml").write_text(gait_text(gait, "quad12", ""))
    notes = export(tmp_path / "gait.yaml", "csv", tmp_path / "gait.csv").notes
    assert ("cannot carry the steering reflex" in notes[0]) == (reflex is not None)


def test_a_set_is_exported_for_the_robot_that_it_names_and_only_as_a_sketch(tmp_path):
    def export_set(name, format_name, robot=None):
        (tmp_path / "set.yaml").write_text(gait_set_text(gait_set, name, ""))
        return export(tmp_path / "set.yaml", format_name, tmp_path / "set.h", robot)

    family = space_of("quad12").family
    gait_set = rough_set(family, family.start, turns=(0.4,))
    with pytest.raises(InputError, match=r"made for rex\. Give that robot's file with --robot"):
        export_set("rex", "header")
    for format_name, robot in (("csv", None), ("header", "quad12-feetech")):
        with pytest.raises(InputError, match="only as a sketch"):
            export_set("quad12", format_name, robot)
    notes = export_set("quad12", "sketch").notes
    assert notes[0].startswith(f"A set of {len(gait_set.anchors)} gaits, for quad12.")


def test_an_imu_mounting_that_was_found_on_a_twin_is_no_calibration(tmp_path):
    def practise(content, joints):
        calibrate(content, joints)
        content["imu_mounting"] = {"forward": "+y", "up": "+z", "practised": True}

    robot = robot_file(tmp_path / "robot.yaml", practise)
    notes = export("start", "header", tmp_path / "gait.h", robot).notes
    assert "GAIT_CALIBRATED 0 " in (tmp_path / "gait.h").read_text()
    assert any("was calibrated on a twin" in note for note in notes)


def test_tracks_that_differ_by_a_shift_and_a_scale_share_a_shape_and_unpack_true():
    shapes = np.random.default_rng(0).uniform(-1, 1, (3, 20))
    curves = np.array(
        [9 * n + gain * np.roll(shape, n) for shape in shapes for n, gain in enumerate(_GAINS)]
    )
    packed = pack(curves, 10)
    assert len(packed.shapes) == 3
    unpacked = [m + g * np.roll(packed.shapes[s], -by) / 128 for s, by, m, g in packed.tracks]
    assert np.abs(unpacked - curves).max() <= 10
    np.testing.assert_allclose(packed.curves, unpacked)


@pytest.mark.parametrize("taken", ["gait.h", "gait_sketch"])
def test_nothing_is_overwritten(taken, tmp_path):
    (tmp_path / taken).write_text("mine")
    with pytest.raises(InputError, match="never overwritten"):
        export("start", "header", tmp_path / "gait.h")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_disk_that_fills_half_way_leaves_nothing(tmp_path, monkeypatch):
    def fsync(_descriptor):
        if (tmp_path / "gait_sketch" / "gait.h").exists():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(InputError, match="No space left"):
        export("start", "header", tmp_path / "gait.h")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("gait", "format_name", "wiring", "message"),
    [
        ("start", "heder", {}, "Did you mean 'header'"),
        ("start", "petoi", {}, "(?i)petoi"),
        ("skill:trF", "csv", {}, "stays in the robot's firmware"),
        ("start", "header", {"zero_us": 2700}, "its limits need pulses of"),
        ("start", "header", {"channel": 40}, "there is no channel 40"),
    ],
)
def test_refusals_write_nothing(gait, format_name, wiring, message, tmp_path):
    robot = robot_file(tmp_path / "robot.yaml", lambda _, js: js[0]["wiring"].update(wiring))
    with pytest.raises(InputError, match=message):
        export(gait, format_name, tmp_path / "out", robot)
    assert list(tmp_path.iterdir()) == [robot]


@pytest.mark.parametrize("robot", ["mini-pupper", "pidog", "freenove-dog"])
def test_a_pi_robot_gets_a_sketch_only_if_it_has_a_pca9685(robot, tmp_path):
    body = load_body(robot)
    product = header.export(body, Cycle(np.tile(body.stand_rad, (8, 1)), 1.0), tmp_path / "g.h")
    assert (len(product.files) > 1) == (robot == "freenove-dog")
    assert "zero_us" in product.files[tmp_path / "g.h"]
