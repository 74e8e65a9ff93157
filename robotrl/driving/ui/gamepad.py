"""Turns a gamepad's sticks into commands, through SDL, which knows most pads' layouts."""

import math
import warnings
from collections.abc import Callable
from typing import Any

from robotrl.driving.control.driver import Quit
from robotrl.errors import InputError
from robotrl.gait.gait_set import Command, GaitSet

_DEAD_ZONE = 0.2  # sticks do not quite return to the middle
_FULL = 32767


def load_sdl() -> Any:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # it announces which binaries it has found
            import sdl2
    except ImportError as error:
        raise InputError(
            "--gamepad: needs SDL. Install robotrl with its `gamepad` extra, or run "
            "`pip install pysdl2 pysdl2-dll`."
        ) from error
    return sdl2


class Gamepad:
    """The first pad. The left stick drives, either stick turns, and B ends the drive."""

    def __init__(self, gait_set: GaitSet, say: Callable[[str], None]) -> None:
        sdl = load_sdl()
        self._gait_set, self._say, self._sdl = gait_set, say, sdl
        sdl.SDL_SetHint(sdl.SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, b"1")  # it has no window
        sdl.SDL_SetHint(sdl.SDL_HINT_NO_SIGNAL_HANDLERS, b"1")  # Ctrl-C must lay the robot down
        if sdl.SDL_InitSubSystem(sdl.SDL_INIT_GAMECONTROLLER) < 0:
            raise InputError(f"--gamepad: {sdl.SDL_GetError().decode()}. Drive by keys instead.")
        self._pad: Any = None
        self._was_centred = False
        if not self._open():
            self.close()
            raise InputError("--gamepad: none is connected. Plug it in or pair it, and wake it.")

    def __call__(self) -> Command | None:
        """The command, or None without a pad. Raises `Quit`."""
        sdl = self._sdl
        sdl.SDL_PumpEvents()
        sdl.SDL_FlushEvents(sdl.SDL_FIRSTEVENT, sdl.SDL_LASTEVENT)
        if self._pad and not sdl.SDL_GameControllerGetAttached(self._pad):
            sdl.SDL_GameControllerClose(self._pad)
            self._pad, self._was_centred = None, False
            self._say("The gamepad is lost. Connect it again, with its sticks in the middle.")
        if not (self._pad or self._open()):
            return None
        if sdl.SDL_GameControllerGetButton(self._pad, sdl.SDL_CONTROLLER_BUTTON_B):
            raise Quit
        # SDL counts downwards and to the right.
        forward = -self._axis(sdl.SDL_CONTROLLER_AXIS_LEFTY)
        turn = -self._axis(sdl.SDL_CONTROLLER_AXIS_RIGHTX) or -self._axis(
            sdl.SDL_CONTROLLER_AXIS_LEFTX
        )
        self._was_centred |= not (forward or turn)
        return self._gait_set.at_shares(forward, turn) if self._was_centred else None

    def close(self) -> None:
        if self._pad:
            self._sdl.SDL_GameControllerClose(self._pad)
        self._sdl.SDL_QuitSubSystem(self._sdl.SDL_INIT_GAMECONTROLLER)

    def _open(self) -> bool:
        sdl = self._sdl
        for number in filter(sdl.SDL_IsGameController, range(sdl.SDL_NumJoysticks())):
            if pad := sdl.SDL_GameControllerOpen(number):
                self._pad = pad
                sdl.SDL_GameControllerUpdate()
                return True
        return False

    def _axis(self, axis: int) -> float:
        place = self._sdl.SDL_GameControllerGetAxis(self._pad, axis) / _FULL
        return math.copysign(min(max(abs(place) - _DEAD_ZONE, 0) / (1 - _DEAD_ZONE), 1), place)
