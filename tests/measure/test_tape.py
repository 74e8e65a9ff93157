import math
import re
from collections import deque

import pytest

from robotrl.bench.corrections import typed_correction
from robotrl.bench.measure.distances import Reading, ask_reading, parse_distance_m, parse_reading
from robotrl.bench.measure.stopwatch import StopwatchSensor
from robotrl.bench.measure.tape import TapeSensor
from robotrl.errors import Fell, InputError, VoidTrial
from robotrl.gait.file import gait_text
from robotrl.gait.named import NamedGait
from robotrl.hal.robot import Progress, Stage, Telemetry, Walk
from robotrl.runs import walk as measuring
from robotrl.runs.goal import Goal
from robotrl.runs.options import describe_bench
from tests.support import Script, space_of


class Typist(Script):
    can_help = True


def ahead_m(person, expected_m=None):
    return ask_reading(person, "How far", 1.0, expected_m).ahead_m


@pytest.mark.parametrize(
    "text", ["42 cm", "42cm", "0.42 m", "0,42 M", "420 mm", "16.535 in", '16.535"', " 42 ", ".42m"]
)
def test_distances_as_people_type_them(text):
    assert parse_distance_m(text) == pytest.approx(0.42, abs=1e-4)


@pytest.mark.parametrize("text", ["", "far", "nan", "inf m", "4 2", "42 kg", "1,200 mm", "1.2.3"])
def test_nonsense_is_asked_again(text):
    person = Typist([text, "-3"])
    assert ahead_m(person) == -0.03
    assert len(person.said) == 1


@pytest.mark.parametrize(
    ("answers", "distance_m"),
    [
        (["420", "42"], 0.42),
        (["420", "y"], 4.2),
        (["0.42", "0.42 m"], 0.42),
        (["420", "n", "0"], 0),
    ],
)
def test_an_implausible_distance_is_queried(answers, distance_m):
    person = Typist(answers)
    assert ahead_m(person) == pytest.approx(distance_m)
    assert person.asked[1].startswith("Keep")


@pytest.mark.parametrize(
    ("typed", "expected_m", "queried"),
    [("1.2", 1.22, True), ("74", 0.34, True), ("-34", 0.34, True), ("41", 0.34, False)],
)
def test_a_distance_far_from_the_expected_one_is_queried(typed, expected_m, queried):
    person = Typist([typed, "y"])
    assert ahead_m(person, expected_m) == pytest.approx(float(typed) / 100)
    assert (len(person.asked) == 2) == queried


def test_earlier_walks_set_what_is_expected():
    person = Typist(["15", "16", "34", "14"])
    run = measuring.walk(describe_bench(measure="tape"), "start", 3, person)
    assert "34 cm is far from the 16 cm" in " ".join(person.said)
    assert run.trials[2].speed_m_s * run.trials[2].stride_time_s == pytest.approx(0.14, abs=1e-4)


def test_a_gait_is_held_to_its_own_walks_and_to_those_of_like_gaits():
    space = space_of("quad12")
    quick = space.start | {"period_s": 0.7 * space.start["period_s"]}
    nudged = quick | {"stride_m": 1.02 * quick["stride_m"]}

    def is_queried(gait, typed):
        person.answers, person.said = deque([typed]), []
        sensor.start(Telemetry(0, heading_rad=0))
        sensor.observe(
            Progress(Telemetry(3), Stage.STEADY, 3, 3), Walk(space.family.cycle(gait), 9)
        )
        sensor.finish()
        return bool(person.said)

    sensor = TapeSensor(person := Script(), space.family.kinematics)
    walks = [(space.start, "34"), *[(quick, "12")] * 6, (space.start, "33")]
    assert not any(is_queried(*walk) for walk in walks)
    assert is_queried(space.start, "12") and is_queried(nudged, "34")


@pytest.mark.parametrize("answers", [["420", "41", "42"], ["4l", "41"], ["", "41"], ["0.4", "41"]])
def test_no_piped_answer_lands_on_the_wrong_walk(answers):
    with pytest.raises(InputError, match="not recorded"):
        ahead_m(Script(answers))


def test_a_piped_answer_stands_if_confirmed_or_merely_surprising():
    assert ahead_m(Script(["420", "y"])) == pytest.approx(4.2)
    piped = Script(["74", "35"])
    assert ahead_m(piped, 0.34) == 0.74
    assert list(piped.answers) == ["35"] and "correct that trial" in piped.said[0]


@pytest.mark.parametrize(
    ("text", "turn_deg"),
    [
        ("42 left 20 deg", 20),
        ("42cm, Right 20°", -20),
        ("0,42 m l 7,5 degrees", 7.5),
        ("42r200deg", -200),
        ("42.0 cm, turned 20 deg left", 20),
        ("42 20 deg right", -20),
        ("42 turned 20 deg right", -20),
        ("42 0 deg", 0),
        ("42 cm straight", 0),
    ],
)
def test_a_turn_as_people_type_it(text, turn_deg):
    assert parse_reading(text) == pytest.approx(Reading(0.42, math.radians(turn_deg)))


@pytest.mark.parametrize(
    "text",
    ["42 left 5", "42cm, Right 5 cm", "0,42 m l 50mm", "42r5", "42 left 0", '16.535" left 2"'],
)
def test_a_sideways_distance_is_no_turn(text):
    reading = parse_reading(text)
    assert (reading.ahead_m, reading.turn_rad) == (pytest.approx(0.42, abs=1e-4), None)


@pytest.mark.parametrize(
    "text", ["42 20 deg", "42 left", "left 20 deg", "20 deg", "42 left x deg", "42 left 1e9 deg"]
)
def test_a_turn_that_makes_no_sense_is_asked_again(text):
    assert ahead_m(Typist([text, "3"])) == 0.03


@pytest.mark.parametrize(("answer", "ending"), [("fell", Fell), ("REDO", VoidTrial)])
def test_a_fall_or_a_snag_can_be_typed(answer, ending):
    with pytest.raises(ending):
        ahead_m(Script([answer]))


class HonestReader(Script):
    def ask(self, question):
        return re.search(r"walked (.*)\.", self.said[-1])[1]


class TwoAnswers(HonestReader):
    can_help = True

    def ask(self, question):
        ahead, turn = super().ask(question).split(", ")
        return turn.removesuffix(" deg") if "did it turn" in question else ahead


def walked(reader, tmp_path, changes, world="ideal", measure="tape"):
    """One walk of a robot that has no IMU."""
    space, file = space_of("quad12-feetech"), tmp_path / "gait.yaml"
    file.write_text(gait_text(NamedGait("gait", space.start | changes), "any", ""))
    setup = describe_bench(space.family.body, world, measure=measure, walk_s=2)
    return measuring.walk(setup, str(file), 1, reader).trials[0]


@pytest.mark.parametrize("reader", [HonestReader, TwoAnswers])
@pytest.mark.parametrize("changes", [{"skew": -0.12}, {"forward": 0.0, "skew": -0.3}])
def test_without_an_imu_the_turn_is_asked_for(reader, changes, tmp_path):
    tape, tracked = (walked(reader(), tmp_path, changes, measure=m) for m in ("tape", "twin"))
    assert tracked.turn_rad_s < -0.05
    assert tape.turn_rad_s == pytest.approx(tracked.turn_rad_s, rel=0.2)


@pytest.mark.parametrize(
    "person", [Typist(["15", ""]), Typist(["15 left 9", ""]), Script(["15"]), Script(["15 left 9"])]
)
def test_a_turn_that_is_not_typed_is_unknown(person, tmp_path):
    trial = walked(person, tmp_path, {})
    assert (trial.outcome, trial.turn_rad_s, trial.heading_drift_rad) == ("walked", None, None)
    assert typed_correction(trial, "15 right 3").turn_rad_s is None
    corrected = typed_correction(trial, "15 right 30 deg").turn_rad_s
    assert corrected == pytest.approx(-math.radians(30) / trial.stride_time_s, abs=1e-5)


@pytest.mark.parametrize("walk_s", [1, 4])
def test_the_tapes_speed_allows_for_the_ramps(walk_s):
    tape, tracked = (
        measuring.walk(
            describe_bench(world="ideal", measure=measure, walk_s=seconds),
            "start",
            1,
            HonestReader(),
        ).trials[0]
        for measure, seconds in (("tape", walk_s), ("twin", 4))
    )
    assert tape.speed_m_s == pytest.approx(tracked.speed_m_s, rel=0.06)


def timed(marks_s, answers=()):
    space, person = space_of("quad12"), Script(answers)
    sensor, walk = (
        StopwatchSensor(person, space.family.kinematics, 0.3),
        Walk(space.family.cycle(space.start), 9),
    )
    sensor.start(Telemetry(0))
    for second in range(1, 7):
        person.marked = lambda second=second: second in marks_s
        sensor.observe(Progress(Telemetry(second), Stage.STEADY, second, second), walk)
    return sensor.finish().speed_m_s, walk.stopping


def test_the_stopwatch_times_between_two_keys_and_ends_the_walk():
    assert timed([1, 5]) == (pytest.approx(0.075), True)


def test_a_walk_that_misses_the_second_line_is_measured_by_tape():
    assert timed([2], ["30"]) == (pytest.approx(0.05), False)


def test_a_double_press_is_void():
    with pytest.raises(VoidTrial, match="once at each line"):
        timed([1, 2])


def test_a_backward_gait_is_expected_to_go_backwards(tmp_path):
    gait, person = tmp_path / "back.yaml", Typist(["22", "-22"])
    gait.write_text(
        gait_text(NamedGait("", space_of("quad12").start | {"forward": -1}), "quad12", "")
    )
    trial = measuring.walk(describe_bench(measure="tape"), str(gait), 1, person).trials[0]
    assert trial.speed_m_s < 0 and len(person.asked) == 2


def test_a_turn_on_the_spot_may_end_next_to_where_it_began(tmp_path):
    spin = space_of("quad12").start | {"forward": 0.0, "skew": 0.5}
    (file := tmp_path / "spin.yaml").write_text(gait_text(NamedGait("", spin), "quad12", ""))
    person = Typist(["0.2", "y"])
    measuring.walk(describe_bench(measure="tape", walk_s=1), str(file), 1, person)
    assert len(person.asked) == 1


def test_a_spot_turn_is_judged_by_its_typed_angle_and_walked_again_without_one(tmp_path):
    space, files = space_of("quad12-feetech"), (tmp_path / "a.yaml", tmp_path / "b.yaml")
    for file in files:
        file.write_text(
            gait_text(NamedGait("", space.start | {"forward": 0, "skew": 0.3}), "any", "")
        )
    person = Script(["1", "1 left 40 deg", "0 left 90 deg", "1 left 91 deg", "0 left 40 deg"])
    setup = describe_bench("quad12-feetech", measure="tape", walk_s=1)
    run = measuring.compare(setup, tuple(map(str, files)), 2, person, Goal.of("left"))
    assert [trial.outcome for trial in run.trials] == ["void", *["walked"] * 4]
    assert run.comparison.values[0] == pytest.approx(40 / run.trials[1].stride_time_s, rel=1e-3)
    assert run.comparison.verdict == "better"
