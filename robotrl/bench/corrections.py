"""Corrections of an earlier trial, made at the bench or by `robotrl correct`."""

from collections.abc import Mapping

from robotrl.bench.journal.records import Correction, Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.measure.distances import (
    FELL_WORDS,
    REDO_WORDS,
    Reading,
    ask_reading,
    parse_reading,
)
from robotrl.bench.measure.tape import furthest_m
from robotrl.bench.operator import Operator
from robotrl.errors import Fell, InputError, VoidTrial
from robotrl.gait.cycle import Cycle
from robotrl.gait.nominal_speed import foot_motion


def find_trial(run: Run, number: int) -> Trial:
    if not 1 <= number <= len(run.trials):
        known = f"Give 1 to {len(run.trials)}." if run.trials else "Nothing has walked yet."
        raise InputError(f"There is no trial {number}. {known}")
    trial = run.trials[number - 1]
    if not trial.stride_time_s:
        raise InputError(f"Trial {number} never set off, so there is no walk to correct.")
    return trial


def entry(trial: Trial) -> str:
    """A trial's result as the operator would type it: its distance, or else its outcome."""
    walked_cm = 100 * trial.speed_m_s * trial.stride_time_s
    return f"{walked_cm:.1f} cm" if trial.outcome == "walked" else trial.outcome


def reach_m(run: Run, trial: Trial, table: Cycle | None = None) -> float:
    """The furthest that a trial's steps could have taken the robot."""
    if trial.gait:
        pace = run.space.family.top_speed_m_s(trial.gait)
    else:
        table = run.compared_gaits[0].table or table
        pace = foot_motion(run.space.family.kinematics, table).top_m_s
    return furthest_m(pace, trial.stride_time_s)


def typed_correction(trial: Trial, value: str) -> Correction:
    """Makes a correction from a typed distance, `fell` or `redo`."""
    if (word := value.strip().lower()) in FELL_WORDS + REDO_WORDS:
        return Correction(number=trial.number, outcome="fell" if word in FELL_WORDS else "void")
    try:
        return _walked(trial, parse_reading(value))
    except ValueError as error:
        raise InputError(f"Trial {trial.number}: {error}, or fell, or redo.") from error


def ask_correction(
    operator: Operator, run: Run, tables: Mapping[int, Cycle | None]
) -> Correction | None:
    """Asks which trial, and what it should be. `tables` holds each side's joint table, if any."""
    trial = _ask_trial(operator, run)
    question = f"Trial {trial.number} is down as {entry(trial)}. Enter keeps that, or type how far"
    try:
        furthest = reach_m(run, trial, tables.get(trial.side))
        reading = ask_reading(operator, question, furthest, optional=True)
    except Fell:
        return typed_correction(trial, "fell")
    except VoidTrial:
        return typed_correction(trial, "redo")
    return reading and _walked(trial, reading)


def _ask_trial(operator: Operator, run: Run) -> Trial:
    latest = next(trial for trial in reversed(run.trials) if trial.stride_time_s)
    while answer := operator.ask(f"Correct which trial? (Enter for {latest.number})").strip():
        try:
            if not answer.isdecimal():
                raise InputError(f"'{answer[:40]}' is not a trial's number. Type one such as 3.")
            return find_trial(run, int(answer))
        except InputError as error:
            if not operator.can_help:  # the next piped answer was meant for another question
                raise
            operator.say(str(error))
    return latest


def _walked(trial: Trial, reading: Reading) -> Correction:
    ahead_m, turn_rad, time_s = *reading, trial.stride_time_s
    return Correction(
        number=trial.number,
        outcome="walked",
        speed_m_s=round(ahead_m / time_s, 6),
        turn_rad_s=None if turn_rad is None else round(turn_rad / time_s, 6),
    )
