import pytest
from hypothesis import given
from hypothesis import strategies as st

from robotrl.body.description import find_robot_file, load_body
from robotrl.errors import InputError
from robotrl.files.sheet import csv_text
from robotrl.files.text import parse_number, write_new
from robotrl.twin.world import load_world

CLEAN = find_robot_file("quad12").read_text()
BOMB = "a: &a [x,x,x,x,x,x,x,x,x]\n" + "".join(
    f"{new}: &{new} [{','.join([f'*{old}'] * 9)}]\n"
    for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)


def load(tmp_path, content):
    path = tmp_path / "robot.yaml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return load_body(path)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CLEAN.replace("mass_kg: 0.27", "mas_kg: 0.27"), ["torso.mas_kg", "mean 'mass_kg'"]),
        (CLEAN + "name: again\n", ["name", "repeated"]),
        (CLEAN.replace("mass_kg: 0.27", "mass_kg:"), ["line 13", "torso.mass_kg", "missing"]),
        (CLEAN.replace("  low_v: 6.8", "  # low_v"), ["battery.low_v", "missing"]),
        (CLEAN.replace("mass_kg: 0.27", "mass_kg: .nan"), ["torso.mass_kg", "not a finite"]),
        (CLEAN.replace("mass_kg: 0.27", "mass_kg: 270"), ["torso.mass_kg", "out of range"]),
        (CLEAN.replace("  mass_kg: 0.27", "\tmass_kg: 0.27"), ["line 13", "tab"]),
        (CLEAN.replace("model: mg90s", "model: mg90"), ["servo.model", "mean 'mg90s'"]),
        (CLEAN.replace("channel: 1,", "channel: 0,"), ["channel 0 is repeated"]),
        (CLEAN.replace("format_version: 1", "format_version: 2"), ["Upgrade"]),
        ("format_version: 1\nrobot: a\nparameters: {}", ["right kind of file", "legs"]),
        ("", ["empty"]),
        (CLEAN + "#" * 300_000, ["limit of 256 KiB"]),
        (BOMB, ["aliases"]),
        ("a: " + "[" * 5000, ["nested"]),
        (CLEAN.replace("zero_us: 1500", "zero_us: '1,500'"), ["zero_us", "ambiguous"]),
        (CLEAN.replace("zero_us: 1500", "zero_us: 1.500"), ["zero_us", "ambiguous"]),
        (CLEAN.replace("zero_us: 1500", "zero_steps: 2.000"), ["zero_steps", "ambiguous"]),
        (CLEAN.replace("mass_kg: 0.27", f"mass_kg: {'7' * 100_000}x"), ["mass_kg", "too long"]),
        (CLEAN.replace("baud: 115200", f"baud: {'7' * 100_000}"), ["baud", "out of range"]),
    ],
    ids=range(20),
)
def test_a_bad_file_is_refused_with_its_place_and_cause(tmp_path, content, words):
    with pytest.raises(InputError) as refusal:
        load(tmp_path, content)
    for word in ["robot.yaml", *words]:
        assert word in str(refusal.value)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        ("# 20 °C\n" + CLEAN).encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("mass_kg: 0.27", "Mass_KG: 0,27"),
        CLEAN.replace("mass_kg: 0.006", "mass_kg: 6e-3"),
        CLEAN.replace(": ", ":\u00a0"),
    ],
    ids=range(8),
)
def test_a_file_as_people_save_it_gives_the_same_robot(tmp_path, content):
    assert load(tmp_path, content) == load_body("quad12")


@given(st.integers(0, len(CLEAN)), st.integers(0, 30), st.text(max_size=6))
def test_any_edit_loads_or_is_refused_cleanly(tmp_path, at, cut, insert):
    try:
        body = load(tmp_path, CLEAN[:at] + insert + CLEAN[at + cut :])
    except InputError as refusal:
        assert "robot.yaml" in str(refusal)
    else:
        assert body.mass_kg > 0


@given(st.floats(-1e9, 1e9).filter(lambda value: value == 0 or abs(value) > 1e-90))
def test_numbers_survive_a_decimal_comma(value):
    assert parse_number(repr(value).replace(".", ",")) == value


def test_a_near_miss_world_is_suggested():
    with pytest.raises(InputError, match="mean 'worn'"):
        load_world("wron")


def test_a_users_file_is_never_overwritten(tmp_path):
    write_new(tmp_path / "a", "mine")
    with pytest.raises(InputError, match="already exists"):
        write_new(tmp_path / "a", "other")
    assert (tmp_path / "a").read_text() == "mine"


def test_formulas_stay_text_in_csv_but_numbers_stay_numbers():
    assert csv_text([["=1+1", "@x", -0.5, "a,b"]]) == "'=1+1,'@x,-0.5,\"a,b\"\n"
