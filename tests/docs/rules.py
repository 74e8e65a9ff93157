"""Every way in which the tests depart from what a guide says, and what they type for its reader.

The slow tests shrink nothing but a study's number of seeds.
"""

import re
from pkgutil import resolve_name

from typer.main import get_command

from robotrl.cli.main import app
from robotrl.learn import METHODS

IS_FULL_SIZE = False

# Any other command in a guide's `sh` blocks must be robotrl or python, and is run.
NOT_RUN = {
    r"python3? -m venv |source \.venv/|git clone |cd robotrl$": "the tests are already installed",
    r"pip install |make (demo|install)$": "it downloads packages; .ci/newest tries the install",
    r"python3 -m (pip|uv) ": "it downloads another Python",
    r"make (test|lint)$": "it would run these tests again",
}
# Nor is the upload from the Arduino IDE done. It needs a board, and tests/firmware/ emulates one.

# Given to each command that has the flag, in place of the page's value or the default.
SMALL = {
    "--trials": 4,
    "--seeds": 1,
    "--repeats": 2,
    "--check-pairs": 2,
    "--walk-time": 1,
    "--rehearse": 0,
}
_PARAMETERS = 12

# What is typed at a question that ends so. Distances are read off the twin, and `calibrate` is
# answered by the person of tests/setup/workshop.py.
TYPED = {
    r"Enter to go.*": "",
    r"Which is it\?": "dog12",
    r"\[Enter: backward\]": "",
    r"through a rod.*": "n",
    r"to the back leg's, in mm:": "140",
    r"to the right leg's, in mm:": "60",
    r"to its thigh, in mm:": "22",
    r"from shaft to shaft, in mm:": "55",
    r"tip of the foot, in mm:": "62",
    r"with its battery, in g:": "440",
    r"fitted and wired.*": "y",
    r"Which does it have\?": "mg90s",
    r"\(y, or the right distance\):": "y",  # the reader types what the tape shows
}
WALKS_BEFORE_CTRL_C = 4  # in a run that the page's next command resumes

_COMMANDS = get_command(app).commands


def is_run(words):
    return not any(re.match(pattern, " ".join(words)) for pattern in NOT_RUN)


def value_of(flag, arguments, default=None):
    return arguments[arguments.index(flag) + 1] if flag in arguments else default


def with_value(arguments, flag, value):
    if flag not in arguments:
        return [*arguments, flag, str(value)]
    at = arguments.index(flag) + 1
    return [*arguments[:at], str(value), *arguments[at + 1 :]]


def adapted(arguments):
    """A robotrl command's arguments, as the tests give them. The port is swapped later."""
    name = arguments[0]
    arguments = [word for word in arguments if word != "--gui"]  # there may be no screen
    if name == "twin":
        return [*arguments, "--fast"]
    if IS_FULL_SIZE and name == "study":
        return with_value(arguments, "--seeds", SMALL["--seeds"])
    if IS_FULL_SIZE or name not in _COMMANDS:
        return arguments
    if name == "resume":  # whose --trials must be more than the run has had
        more = 2 * max(map(_fewest_trials, METHODS))
        return with_value(arguments, "--trials", more) if "--trials" in arguments else arguments
    flags = [flag for parameter in _COMMANDS[name].params for flag in parameter.opts]
    trials = max(SMALL["--trials"], *map(_fewest_trials, arguments))
    for flag, value in (SMALL | {"--trials": trials}).items():
        if flag in flags:
            arguments = with_value(arguments, flag, value)
    return arguments


def _fewest_trials(word):
    """A method needs enough for one iteration."""
    return resolve_name(METHODS[word]).fewest_trials(_PARAMETERS) if word in METHODS else 0
