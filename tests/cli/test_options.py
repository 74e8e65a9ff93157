"""One declaration makes an option's flag, its keyword and its range."""

import re
from dataclasses import dataclass
from inspect import signature
from typing import Annotated

import pytest
import typer

import robotrl
from robotrl.bench.objectives import METRICS, OBJECTIVES
from robotrl.cli.main import app
from robotrl.errors import InputError
from robotrl.runs.bench_options import BenchOptions
from robotrl.runs.option import Option, options_of
from robotrl.tuning.options import TuneOptions

DECLARED = options_of(TuneOptions) | options_of(BenchOptions)


def test_every_option_is_a_flag_and_a_keyword_with_its_default():
    flags = {each.name: each for each in typer.main.get_command(app).commands["tune"].params}
    keywords = signature(robotrl.tune).parameters
    assert set(flags) - {"as_json"} == set(keywords) == set(DECLARED)
    assert list(keywords)[:3] == ["robot", "world", "seed"]
    for name, option in DECLARED.items():
        assert keywords[name].default == option.default
        assert flags[name].default == (None if option.default == () else option.default)


@pytest.mark.parametrize(("option", "names"), [("objective", OBJECTIVES), ("require", METRICS)])
def test_the_help_lists_every_name_that_it_is_too_slow_to_import(option, names):
    assert set(names) <= set(re.findall(r"\w+", DECLARED[option].help))


@pytest.mark.parametrize("name", [name for name, option in DECLARED.items() if option.within])
def test_a_value_beyond_a_declared_range_is_refused(name):
    option = DECLARED[name]
    measure = "stopwatch" if name == "lines_m" else None
    with pytest.raises(InputError, match=f"{option.flag}: .* is out of range"):
        robotrl.tune(measure=measure, **{name: option.within[1] + 1})


def test_a_plain_option_takes_its_flag_and_kind_from_its_field():
    @dataclass
    class Declaring:
        warm_up: Annotated[int | None, Option("N", "Walks to warm up with.")] = None

    option = options_of(Declaring)["warm_up"]
    assert (option.flag, option.kind.wanted) == ("--warm-up", "a whole number")
