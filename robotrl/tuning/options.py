"""The options of `tune`. Each field is both a flag and a keyword of the Python API."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from robotrl.bench import FEWEST_PAIRS
from robotrl.errors import InputError
from robotrl.learn import DEFAULT_METHOD, DEFAULT_REHEARSAL, DEFAULT_TRIALS, METHODS, MOST_TRIALS
from robotrl.runs.option import PATH, Kind, Option, require_ranges, require_within
from robotrl.ui.text import LONGEST_LABEL

MOST_REHEARSED = 200_000
_REHEARSAL_VARIABLE = "ROBOTRL_REHEARSE"
_CODE = Kind(str, "a name, or your own function or class", (str, "collections.abc:Callable"))
_LIMITS = Kind(list[str], "a limit such as 'power_w<=4', or a list of them", (str, list, tuple))
_NAMES = Kind(list[str], "a parameter's name, or a list of them", (str, list, tuple))
_BOUNDS = Kind(list[str], "a dict of values, or of (low, high) pairs", (Mapping,))
_GAIT = Kind(str, "a path, or a gait as a dict", (str, Mapping))


@dataclass(frozen=True, kw_only=True)
class TuneOptions:
    """What the user asks of a new run, in the order of `--help`."""

    objective: Annotated[
        str | Callable[..., Any],
        Option(
            "NAME",
            "speed, efficiency, steadiness, left, right, backward, or your own FILE.py:NAME.",
            kind=_CODE,
        ),
    ] = "speed"
    require: Annotated[
        Sequence[str],
        Option(
            "'METRIC>=X'",
            "A limit, >= or <=, on speed_m_s, turn_deg_s, sway_deg, power_w or servo_heat. "
            "Repeatable.",
            kind=_LIMITS,
        ),
    ] = ()
    params: Annotated[
        Sequence[str] | Mapping[str, Any] | None,
        Option(
            "NAME=LOW:HIGH",
            "Bound a parameter, or fix it: NAME=X. Repeatable.",
            flag="--param",
            kind=_BOUNDS,
        ),
    ] = None
    only: Annotated[
        Sequence[str],
        Option("NAME", "Search this parameter, and fix the rest. Repeatable.", kind=_NAMES),
    ] = ()
    method: Annotated[
        str | Callable[..., Any],
        Option("NAME", f"{', '.join(METHODS)}, or FILE.py:NAME.", kind=_CODE),
    ] = DEFAULT_METHOD
    trials: Annotated[
        int | None,
        Option(
            "N",
            f"Search trials. By default until little is left to gain, or {DEFAULT_TRIALS}.",
            within=(1, MOST_TRIALS),
        ),
    ] = None
    start: Annotated[
        str | Path | Mapping[str, float],
        Option("GAIT", "A gait file, a joint table to fit, or an earlier run.", kind=_GAIT),
    ] = "start"
    against: Annotated[
        str | Path | Mapping[str, float] | None,
        Option(
            "GAIT", "Your existing gait, for the check to walk in place of the start.", kind=_GAIT
        ),
    ] = None
    angle_unit: Annotated[
        str | None, Option("UNIT", "deg, rad, us or servo, if a table names none.")
    ] = None
    rehearse: Annotated[
        int | None,
        Option(
            "N",
            f"Walks in twins, to design gaits first ({DEFAULT_REHEARSAL}; for a classic rule, 0).",
            within=(0, MOST_REHEARSED),
        ),
    ] = None
    # The caller makes a folder of this, since only the command line has a default.
    out: Annotated[
        str | Path | None, Option("RUN", "A new folder. By default, one under runs/.", kind=PATH)
    ] = None
    label: Annotated[
        str | None,
        Option(
            "TEXT",
            f"A name for the run and its report: one line, up to {LONGEST_LABEL} characters.",
        ),
    ] = None
    epsilon: Annotated[
        float | None,
        Option("SHARE", "Perturbation, as a share of each range.", within=(0.005, 0.5)),
    ] = None
    step: Annotated[
        float | None,
        Option(
            "SIZE",
            "Step size: eta, or for lecture, alpha times the start's nominal speed.",
            within=(0.0001, 1),
        ),
    ] = None
    check_pairs: Annotated[
        int | None,
        Option(
            "N",
            "Pairs of walks in the final check. By default 3 to 8, as it needs.",
            within=(FEWEST_PAIRS, 1000),
            zero_skips=True,
        ),
    ] = None

    def __post_init__(self) -> None:
        require_ranges(TuneOptions, vars(self))

    @property
    def named_gaits(self) -> list[str]:
        """Those that may say which robot is meant."""
        return [gait for gait in (self.start, self.against) if isinstance(gait, str)]


def usual_walks() -> int:
    """How many walks a design takes, unless `--rehearse` says."""
    usual = os.environ.get(_REHEARSAL_VARIABLE, str(DEFAULT_REHEARSAL))
    if not usual.isdecimal():
        raise InputError(f"{_REHEARSAL_VARIABLE}: '{usual}' is no count of walks. Set one, or 0.")
    require_within(_REHEARSAL_VARIABLE, int(usual), 0, MOST_REHEARSED)
    return int(usual)
