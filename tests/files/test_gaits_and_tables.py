import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robotrl.errors import InputError
from robotrl.gait.file import gait_text, read_gait
from robotrl.gait.named import NamedGait
from robotrl.runs.gaits import GaitSource
from tests.support import space_of, table_text

SPACE = space_of("quad12")
CYCLE = SPACE.family.cycle(START := SPACE.start | {"period_s": 0.85})
TABLE = table_text(SPACE, CYCLE)
GAIT = gait_text(NamedGait("start", START | {"duty": 0.6}), "quad12", "a comment")


def load(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return GaitSource(tmp_path / name).load(SPACE.family)


@given(st.lists(st.floats(0, 1), min_size=12, max_size=12))
def test_any_gait_survives_its_file(tmp_path, point):
    gait = SPACE.gait(np.array(point))
    (tmp_path / "g.yaml").write_text(gait_text(NamedGait("g", gait), "<b>: #x", "two\nlines"))
    assert read_gait(tmp_path / "g.yaml", SPACE.family).parameters == gait


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("duty:", "dutty:", "line 6, parameters.dutty: unknown parameter. Did you mean 'duty'"),
        ("duty: 0.6", "duty: 6", "parameters.duty: 6.0 is out of range"),
        ("duty: 0.6", "duty:", "parameters.duty: the value is missing"),
        ("duty: 0.6", "duty: nan", "parameters.duty: 'nan' is not a finite number"),
        ("duty: 0.6", "", "missing duty"),
    ],
)
def test_a_bad_gait_names_the_key(tmp_path, old, new, words):
    with pytest.raises(InputError, match=words):
        load(tmp_path, "g.yaml", GAIT.replace(old, new))


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        table_text(SPACE, CYCLE, unit="rad"),
        table_text(SPACE, CYCLE, ";").replace(".", ","),
        table_text(SPACE, CYCLE, "\t").encode("utf-16"),
        table_text(SPACE, CYCLE, " "),
        TABLE + "# the end, at last\n",
        "Trot, time_s and angles\n,,\n" + TABLE.upper().replace("\n", ",,\r\n,,\r\n"),
        TABLE.replace("_deg", " (deg)").replace("time_s", "Time [s]"),
        TABLE + "0.85," + TABLE.splitlines()[1].split(",", 1)[1],
    ],
    ids=range(9),
)
def test_a_table_as_people_save_it_gives_the_same_cycle(tmp_path, content):
    table = load(tmp_path, "t.csv", content).table
    assert table.period_s == pytest.approx(CYCLE.period_s, abs=1e-5)
    assert np.allclose(table.angles_rad, CYCLE.angles_rad, atol=1e-4)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (
            TABLE.replace("left_back_knee", "tail"),
            "no column for left_back_knee. No joint of quad12 matches 'tail_deg'",
        ),
        (TABLE.replace("left_back_knee", "left_back_hip"), "left_back_hip has two columns"),
        (TABLE.replace(".", ","), "line 2: more values .* decimal commas"),
        (TABLE.replace("0.017708", "nan"), "line 3, time_s: 'nan' is not a finite"),
        (TABLE.replace("0.017708", "#DIV/0!"), "line 3, time_s: '#DIV/0!' is not a finite"),
        (TABLE.replace("0.017708", "0"), "line 3, time_s: not later"),
        (TABLE[:-11], "line 49, left_back_knee_deg: the value is missing"),
        (TABLE.replace("_deg", "_rad"), "outside its limits"),
        ("".join(TABLE.splitlines(keepends=True)[:19]), "would jump"),
        (TABLE.split("\n", 1)[1], "no header"),
    ],
    ids=range(10),
)
def test_a_bad_table_names_the_place_and_cause(tmp_path, content, words):
    with pytest.raises(InputError, match=words):
        load(tmp_path, "t.csv", content)
