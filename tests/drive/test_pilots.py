import math
from contextlib import closing
from queue import SimpleQueue

import pytest

from robotrl.driving.control.driver import QUICK_STOP_S, Quit
from robotrl.driving.control.script import Script, read_script
from robotrl.driving.ui.gamepad import Gamepad, load_sdl
from robotrl.driving.ui.keys import Keys
from robotrl.errors import InputError
from robotrl.ui.live.keys import LEFT, UP

HEADER = "duration_s,forward_m_s,turn_deg_s\n"


def test_held_keys_drive_and_it_stands_within_a_second_of_the_last(gait_set):
    pressed, now = SimpleQueue(), [0.0]
    keys = Keys(pressed, gait_set, lambda: now[0])

    def after(seconds, *typed):
        for _ in range(round(seconds / 0.02)):
            now[0] += 0.02
            keys()
        for key in typed:
            pressed.put(key)
        return keys()

    assert after(0, UP) is None  # typed before the robot was ready
    ahead = after(0.1, "5", "W")
    assert ahead == (gait_set.forward_limits_m_s[1], 0)
    assert after(0.66) == ahead  # a terminal may wait this long before it repeats
    curve = after(0, ",")
    assert curve.forward_m_s == ahead.forward_m_s and curve.turn_rad_s > 0
    assert after(0.1, LEFT).forward_m_s == 0  # the earlier key may have been released
    assert after(0.98 - QUICK_STOP_S) is None
    assert after(0, "d").forward_m_s == 0 and after(0, " ") is None
    with pytest.raises(Quit):
        after(0, "q")


def test_a_gamepad_drives_until_it_is_lost(gait_set):
    sdl, said = load_sdl(), []
    sdl.SDL_InitSubSystem(sdl.SDL_INIT_GAMECONTROLLER)
    if sdl.SDL_NumJoysticks():
        pytest.skip("unplug the gamepad")
    with pytest.raises(InputError, match="none is connected"):
        Gamepad(gait_set, said.append)

    def plug_in():
        number = sdl.SDL_JoystickAttachVirtual(sdl.SDL_JOYSTICK_TYPE_GAMECONTROLLER, 6, 15, 0)
        return sdl.SDL_JoystickOpen(number)

    def push(stick, **axes):
        for name, value in axes.items():
            sdl.SDL_JoystickSetVirtualAxis(
                stick, getattr(sdl, f"SDL_CONTROLLER_AXIS_{name}"), value
            )
        return pad()

    stick = plug_in()
    with closing(Gamepad(gait_set, said.append)) as pad:
        assert push(stick, LEFTY=-3000) == (0, 0)
        assert push(stick, LEFTY=-32768, RIGHTX=32767) == gait_set.at_shares(1, -1)
        sdl.SDL_JoystickDetachVirtual(0)
        assert pad() is None and "lost" in said[0]
        stick = plug_in()
        assert push(stick, LEFTY=-32768) is None  # until the stick has been let go
        assert push(stick, LEFTY=0) == (0, 0)
        sdl.SDL_JoystickSetVirtualButton(stick, sdl.SDL_CONTROLLER_BUTTON_B, 1)
        with pytest.raises(Quit):
            pad()
    sdl.SDL_Quit()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (f"{HEADER}1.5,0.05,-30\n", "utf-8-sig"),
        (
            "My lap\r\nTurn (°/s);Duration [ms];Forward (cm/s);Note\r\n−30;1500;5,0;bend\r\n",
            "utf-16",
        ),
        (f"{HEADER[:-1]},lap\n1.5,0.05,-30,2\n", "utf-8"),
        ("duration_ms;forward_cm_s;turn_deg_s;lap\n1500;5;-30;2\n", "utf-8"),
        (f"# duration_s\tforward_m_s\tturn_rad_s\n\n1,5\t0,05\t{-math.pi / 6}\n# done\n", "utf-8"),
    ],
)
def test_a_script_is_read_as_spreadsheets_save_it(tmp_path, text, encoding):
    (path := tmp_path / "lap.csv").write_bytes(text.encode(encoding))
    [row] = read_script(path).rows
    assert (row.duration_s, *row.command) == pytest.approx((1.5, 0.05, -math.pi / 6))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{HEADER}1,0.1,0\n1,nan,0\n", "line 3, forward_m_s.*finite"),
        (f"{HEADER}1,0.1\n", "line 2, turn_deg_s.*empty"),
        (f"{HEADER}1,0,05,0\n", "line 2.*decimal commas"),
        (f"{HEADER[:-1]},note\n3,0,1,30\n", "line 2.*ambiguous"),
        (f"{HEADER[:-1]},lap,note\n3,0,-1,5,\n", "line 2.*ambiguous"),
        (f"{HEADER}0,0.1,0\n", "line 2, duration_s.*above 0"),
        (f"{HEADER}1e9,0.1,0\n", "line 2.*limit"),
        (f"{HEADER}1,0.05,0\n1,10,0\n", "line 3.*Check the units"),
        ("duration_s,forward,turn_deg_s\n1,1,1\n", "line 1.*forward_m_s"),
        (HEADER, "no row"),
    ],
)
def test_a_bad_script_is_refused_by_its_place(gait_set, tmp_path, text, cause):
    (path := tmp_path / "lap.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_script(path).shortfall(gait_set)


def test_a_script_says_how_far_it_goes_and_what_is_too_much(gait_set, tmp_path):
    (path := tmp_path / "lap.csv").write_text(f"{HEADER}10,0.03,0\n9,0,10\n2,0.2,0\n")
    script = read_script(path)
    capped = Script(path, [row._replace(command=row.motion(gait_set)) for row in script.rows])
    assert script.reach_m(gait_set) == pytest.approx(capped.reach_m(gait_set))
    assert 0.35 < script.reach_m(gait_set) < script.reach_m(gait_set, keeps_heading=False) < 0.8
    assert script.most_turns(gait_set) == pytest.approx(0.25)
    assert "line 4: asks more" in script.shortfall(gait_set)
