import pytest

from robotrl.bench.measure.distances import parse_distance_m
from robotrl.cli.main import app
from robotrl.files.text import parse_number


@pytest.mark.parametrize(
    ("text", "value"),
    [("0,125", 0.125), ("1,5", 1.5), ("1,5000", 1.5), ("1500,125", 1500.125), ("1.500", 1.5)],
)
def test_a_mark_that_cannot_separate_thousands_is_decimal(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize(
    ("text", "advice"), [("1,500", "1500 .* 1.5$"), (" -12,345", "-12345 .* -12.345$")]
)
def test_a_comma_that_may_separate_thousands_is_refused_with_both_readings(text, advice):
    with pytest.raises(ValueError, match=f"ambiguous. Write {advice}"):
        parse_number(text)


def test_a_taped_distance_in_metres_may_have_three_decimals():
    assert parse_distance_m("1,250 m") == 1.25


def test_every_flag_that_takes_a_fraction_takes_a_decimal_comma():
    parsers = {
        (command.callback.__name__, name): hint.__metadata__[0].parser
        for command in app.registered_commands
        for name, hint in command.callback.__annotations__.items()
        if getattr(hint, "__origin__", None) in (float, float | None)
    }
    assert {("tune", "epsilon"), ("walk", "runway_m"), ("init", "mass_kg")} <= parsers.keys()
    assert [flag for flag, parse in parsers.items() if not parse or parse("0,1") != 0.1] == []
