import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from robotrl.gait.opencat import BIBOARD, NYBOARD
from robotrl.hal.guard import tilt_rad
from robotrl.hal.petoi import protocol
from robotrl.hal.robot import Telemetry

FRAMES = [[30, 40, 30, 40, 20, -10, 20, -10], [40, 30, 40, 30, -10, 20, -10, 20]]


@pytest.mark.parametrize(
    ("command", "from_petois_client"),
    [
        (protocol.pose([0] * 8 + [30] * 8), "4C 00000000 00000000 1E1E1E1E 1E1E1E1E 7E"),
        (
            protocol.upload([[2, 0, 0, 1], *FRAMES]),
            "4B 02000001 1E281E28 14F614F6 281E281E F614F614 7E",
        ),
        (protocol.skill("balance"), "6B 62 61 6C 61 6E 63 65 0A"),
        (protocol.REST, "64 0A"),
    ],
)
def test_commands_match_petois_client(command, from_petois_client):
    assert command.data == bytes.fromhex(from_petois_client)


@pytest.mark.parametrize("value", [126, -126, 200])
def test_a_value_that_could_end_a_command_is_never_sent(value):
    with pytest.raises(ValueError, match="125"):
        protocol.pose([value] + [0] * 15)


@pytest.mark.parametrize(
    ("lines", "board", "reports_voltage"),
    [
        (["G", "Bittle", "N_250224", "?"], NYBOARD, False),
        (["p", "Bittle X", "B02_250611", "?"], BIBOARD, False),
        (["Bittle X", "B10_260717", "?"], BIBOARD, True),
    ],
)
def test_boards_are_told_apart_by_their_version(lines, board, reports_voltage):
    identity = protocol.find_identity(lines)
    assert (identity.board, identity.reports_voltage) == (board, reports_voltage)


@given(
    st.tuples(*[st.integers(-1999, 1999)] * 3),
    st.tuples(st.integers(-9000, 9000), st.integers(-899, 899), st.integers(-1799, 1799)),
    st.sampled_from(["6.1f", "6.2f"]),
)
def test_attitude_is_read_even_where_fields_touch(accelerations, angles, style):
    line = "ICM:" + "".join(f"{value / 100:{style}}" for value in accelerations)
    line += "".join(f"{value / 10:7.1f}" for value in angles)
    expected = [math.radians(value / 10) for value in reversed(angles)]
    assert protocol.parse_attitude(line) == pytest.approx(expected)


@pytest.mark.parametrize(
    "line", ["180.00000\t170.00000", "MCU:  0.00  1.70 -9.65   12.0 -178.0  170.0"]
)
def test_a_robot_on_its_back_is_not_taken_for_level(line):
    tilt = tilt_rad(Telemetry(0, *protocol.parse_attitude(line)))
    assert math.degrees(tilt) == pytest.approx(170, abs=1)


@pytest.mark.parametrize("line", ["MCU:  0.00  1.70 -9.65   12.0", "=0\t1\t2", "34,\t-84,", ""])
def test_other_lines_are_no_attitude(line):
    assert protocol.parse_attitude(line) is None
