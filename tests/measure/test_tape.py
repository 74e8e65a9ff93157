import re

import pytest

from robotrl.assembly.options import describe_bench
from robotrl.bench.corrections import typed_correction
from robotrl.errors import Fell, InputError, VoidTrial
from robotrl.gait.file import gait_text
from robotrl.gait.gait import Gait
from robotrl.hal.robot import Progress, Stage, Telemetry, Walk
from robotrl.measure.distances import Reading, ask_reading, parse_distance_m, parse_reading
from robotrl.measure.stopwatch import StopwatchSensor
from robotrl.workflows import walk as measuring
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
    ("text", "left_m"),
    [("42 left 5", 0.05), ("42cm, Right 5 cm", -0.05), ("0,42 m l 50mm", 0.05), ("42r5", -0.05)],
)
def test_the_sideways_distance_as_people_type_it(text, left_m):
    assert parse_reading(text) == pytest.approx(Reading(0.42, left_m))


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
        ahead, aside = super().ask(question).split(", ")
        return aside if "to the side" in question else ahead


@pytest.mark.parametrize("reader", [HonestReader, TwoAnswers])
def test_without_a_heading_the_sideways_distance_gives_the_veer(reader, tmp_path):
    space, gait = space_of("quad12-feetech"), tmp_path / "veering.yaml"
    gait.write_text(gait_text(Gait("veering", space.start | {"skew": -0.12}), "any", ""))
    tape, tracked = (
        measuring.walk(
            describe_bench(space.family.body, "ideal", measure=measure), str(gait), 1, reader()
        ).trials[0]
        for measure in ("tape", "twin")
    )
    assert tracked.turn_rad_s < -0.05
    assert tape.turn_rad_s == pytest.approx(tracked.turn_rad_s, rel=0.3)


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
    gait.write_text(gait_text(Gait("", space_of("quad12").start | {"forward": -1}), "quad12", ""))
    trial = measuring.walk(describe_bench(measure="tape"), str(gait), 1, person).trials[0]
    assert trial.speed_m_s < 0 and len(person.asked) == 2


def test_a_turn_on_the_spot_may_end_next_to_where_it_began(tmp_path):
    spin = space_of("quad12").start | {"forward": 0.0, "skew": 0.5}
    (file := tmp_path / "spin.yaml").write_text(gait_text(Gait("", spin), "quad12", ""))
    person = Typist(["0.2", "y"])
    measuring.walk(describe_bench(measure="tape", walk_s=1), str(file), 1, person)
    assert len(person.asked) == 1


def test_where_a_spin_ends_is_not_taken_for_its_turn(tmp_path):
    spin = space_of("quad12-feetech").start | {"forward": 0.0, "skew": 0.3}
    (file := tmp_path / "spin.yaml").write_text(gait_text(Gait("", spin), "any", ""))
    setup = describe_bench("quad12-feetech", measure="tape", walk_s=1)
    [trial] = measuring.walk(setup, str(file), 1, Typist(["2 right 3"])).trials
    assert (trial.outcome, trial.turn_rad_s) == ("walked", None)
    assert typed_correction(trial, "2 right 3").turn_rad_s is None
