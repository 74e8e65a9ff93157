"""Gaits as owners have them: pulses, Petoi skills, loggers' headings and failed reads."""

import numpy as np
import pytest

from robotrl.body.description import Playback
from robotrl.driving.export.petoi import skill_file
from robotrl.errors import InputError
from robotrl.gait.period import find_steady_cycles
from robotrl.gait.table import read_table
from robotrl.hal.bridge.pulses import Pulses
from tests.support import space_of

DOG, BITTLE = (space_of(name).family for name in ("quad12", "bittle"))
CYCLE = DOG.cycle(DOG.start.timed(0.96))
ANGLES = np.tile(CYCLE.angles_rad, (3, 1))
TROT = BITTLE.cycle(BITTLE.start.timed(0.936))


def written(folder, values, heading="{}_deg", time="time_s", body=DOG.body, cells=()):
    rows = [[f"{0.02 * row:.2f}", *(f"{v:.4f}" for v in each)] for row, each in enumerate(values)]
    for row, joint, text in cells:
        rows[row][joint + 1] = text
    header = [time, *map(heading.format, body.joint_names)]
    (folder / "t.csv").write_text("\n".join(map(",".join, [header, *rows])))
    return folder / "t.csv"


@pytest.mark.parametrize("robot", ["quad12", "pidog"])
@pytest.mark.parametrize(
    ("heading", "unit"), [("{}_us", None), ("{} (µs)", None), ("{}", None), ("{}", "us")]
)
def test_pulses_are_read_through_the_wiring_and_linkages(tmp_path, robot, heading, unit):
    family = space_of(robot).family
    body, angles = family.body, family.cycle(family.start).angles_rad
    path = written(tmp_path, Pulses(body).to_us(angles), heading, body=body)
    assert read_table(path, body, unit).angles_rad == pytest.approx(angles, abs=1e-5)


def test_servo_write_means_544_to_2400_us_and_is_never_assumed(tmp_path):
    pulses_us = Pulses(DOG.body).to_us(ANGLES)
    values = (pulses_us - 544) / 1856 * 180
    values[:, 1] = pulses_us[:, 1]  # it takes these for pulses
    assert read_table(written(tmp_path, values, "{}_servo"), DOG.body).angles_rad == pytest.approx(
        ANGLES, abs=1e-5
    )
    bare = written(tmp_path, values, "{}")
    assert read_table(bare, DOG.body, "servo").angles_rad == pytest.approx(ANGLES, abs=1e-5)
    with pytest.raises(InputError, match=r"--angle-unit deg\|rad\|us\|servo"):
        read_table(bare, DOG.body)


def test_a_pulse_may_have_a_thousands_mark(tmp_path):
    cells = [(0, 0, "1.500"), (1, 0, '"1,500"')]
    path = written(tmp_path, Pulses(DOG.body).to_us(CYCLE.angles_rad), "{}_us", cells=cells)
    assert read_table(path, DOG.body).angles_rad == pytest.approx(CYCLE.angles_rad, abs=1e-5)


def test_pulses_are_refused_for_a_robot_that_takes_none(tmp_path):
    with pytest.raises(InputError, match="no pulse widths for its petoi driver"):
        read_table(
            written(tmp_path, 1500 + TROT.angles_rad, "{}_us", body=BITTLE.body), BITTLE.body
        )


@pytest.mark.parametrize(
    ("heading", "time", "scale"),
    [
        ("/joint_states/{}/position", "__time", 1),
        ("/dog/joint_states/{}/position", "__time", 1),
        ("{}.pos", "timestamp", 180 / np.pi),
        ("observation.state.{}.pos", "timestamp", 180 / np.pi),
    ],
)
def test_loggers_headings(tmp_path, heading, time, scale):
    table = read_table(written(tmp_path, scale * ANGLES, heading, time), DOG.body)
    assert table.angles_rad == pytest.approx(ANGLES, abs=1e-4)


@pytest.mark.parametrize("failure", ["-270", "0", "", "NaN", "65535"])
@pytest.mark.parametrize("rows", [(0, 70), (31, 32), (99, 143)])
def test_a_few_failed_reads_change_nothing(tmp_path, failure, rows):
    path = written(tmp_path, np.degrees(ANGLES), cells=[(row, 2, failure) for row in rows])
    table = read_table(path, DOG.body)
    assert table.angles_rad == pytest.approx(ANGLES, abs=np.radians(5))
    assert find_steady_cycles(table).period_s == pytest.approx(0.96, abs=0.002)
    places = "; ".join(f"line {row + 2}, left_front_knee_deg" for row in rows)
    assert table.notes == (f"Skipped as failed reads: {places}.",)


@pytest.mark.parametrize(
    ("values", "cells", "words"),
    [
        (CYCLE.angles_rad, [(5, 2, "-570")], "line 7, left_front_knee_deg: reaches -570"),
        (ANGLES, [(row, 2, "") for row in range(5, 40)], "line 7, .* missing"),
    ],
    ids=["one cycle", "many"],
)
def test_other_bad_readings_are_named(tmp_path, values, cells, words):
    with pytest.raises(InputError, match=words):
        read_table(written(tmp_path, np.degrees(values), cells=cells), DOG.body)


def skill(folder, text, name="skill.md"):
    (folder / name).write_text(text)
    return read_table(folder / name, BITTLE.body).as_cycle(BITTLE.body)


@pytest.mark.parametrize("name", ["skill.md", "skill.txt", "skill.h"])
@pytest.mark.parametrize("is_nyboard", [False, True])
def test_an_exported_skill_is_read_back_whatever_its_notes(tmp_path, name, is_nyboard):
    nyboard = Playback(frame_s=0.009, step_deg=1, max_frames=256)
    body = BITTLE.body.model_copy(update={"playback": nyboard} if is_nyboard else {})
    cycle = skill(tmp_path, "time_s: {1, 2} or {\n" + skill_file(body, TROT, "mine"), name)
    assert cycle.period_s == pytest.approx(0.936)
    errors_deg = np.degrees(np.abs(cycle.sampled(50) - TROT.sampled(50)))
    assert errors_deg.mean() < (1.5 if is_nyboard else 0.5)  # a NyBoard has only 16 key frames


def test_a_c_array_is_read_with_its_comments_and_ratio(tmp_path):
    halves = np.rint(np.degrees(TROT.sampled(40)) / 2).astype(int)
    rows = halves[:, np.argsort([joint.wiring.channel for joint in BITTLE.body.joints])]
    frames = "".join(f"{','.join(map(str, row))}, // a frame, {{}}\n" for row in rows)
    cycle = skill(tmp_path, f"const int8_t trF[] PROGMEM = {{ /* x */ 40, 0, 0, 2,\n{frames}}};")
    assert cycle.period_s == pytest.approx(0.48)
    assert np.degrees(cycle.angles_rad) == pytest.approx(2 * halves)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# Notes", "no Petoi skills"),
        (("{2,0,0,1" + ",30" * 16 + "}") * 2, "2 Petoi skills"),
        ("{1,0,0,1" + ",30" * 16 + "}", "posture"),
        ("{3,0,0,1" + ",30" * 16 + "}", "3 frames has 28 numbers.* This has 20"),
        ("{2,0,0,1,300" + ",30" * 15 + "}", "number 5 .*'300'"),
        ("{-2,0,0,1,0,0,0" + ",0" * 40 + "}", "no steady loop"),
    ],
    ids=range(6),
)
def test_what_is_no_walking_skill_is_refused(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        skill(tmp_path, text)
