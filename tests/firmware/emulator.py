"""An emulated Uno, or a modelled ESP32, running any sketch, wired as docs/hardware.md says."""

import ctypes
import math
import weakref
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_int, c_uint8, c_uint64, c_void_p
from functools import cache

from tests.firmware import esp32
from tests.firmware.parts import Pca9685
from tests.firmware.toolchain import HERE, build_for_host

CLOCK_HZ = 16_000_000
RAM_BYTES = 2048
_DDRD, _PORTD, _FIRST_RAM, _UNTOUCHED = 0x2A, 0x2B, 0x100, b"\xa5"
_ECHO_PIN, _OUTPUT_ENABLE_PIN = 2, 7
_DIVIDER = 5
_SOUND_M_S = 343
_NO_ECHO_US = 38_000

_Transfer = CFUNCTYPE(c_int, c_int, c_void_p, c_int)
_Ping = CFUNCTYPE(c_int)


@cache
def _library():
    flags = ("-O2", "-shared", "-fPIC", "-isystem/usr/include/simavr")
    path = build_for_host("atmega.so", *flags, HERE / "atmega.cpp", "-lsimavr", "-lelf")
    library = ctypes.CDLL(path)
    for name, result in {
        "chip_open": c_void_p,
        "chip_run_until": c_bool,
        "chip_last_sent": c_uint64,
        "chip_memory": POINTER(c_uint8),
    }.items():
        getattr(library, name).restype = result
    return library


@cache
def _esp32_library():
    library = ctypes.CDLL(esp32.chip_library())
    library.chip_open.restype = c_void_p
    for name in ("chip_run_until", "chip_enables_outputs", "chip_ever_enabled_outputs"):
        getattr(library, name).restype = c_bool
    return library


class Emulator:
    """Time passes only in `run`. Parts may be added to `i2c`, or taken out, at any moment."""

    def __init__(self, elf, chips=1):
        self.chips = [Pca9685() for _ in range(chips)]
        self.i2c = dict(enumerate(self.chips, 0x40))
        self.output_enable_wired = True
        self.time_s = 0.0
        self._measure_range_m = None
        self._callbacks = _Transfer(self._transfer), _Ping(self._ping)
        self.is_esp32 = elf.suffix == ".so"
        self.reboot_s = esp32.BOOT_S if self.is_esp32 else 0  # the first boot takes no time
        self._c = _esp32_library() if self.is_esp32 else _library()
        self._chip = c_void_p(self._c.chip_open(c_char_p(bytes(elf)), *self._callbacks))
        assert self._chip, f"simavr cannot load {elf}"
        self._memory = None if self.is_esp32 else self._c.chip_memory(self._chip)
        weakref.finalize(self, self._c.chip_close, self._chip)

    def run(self, seconds):
        """Returns what the sketch sent meanwhile."""
        self.time_s += seconds
        alive = self._c.chip_run_until(self._chip, c_uint64(round(self.time_s * CLOCK_HZ)))
        assert alive, "the sketch crashed"
        sent = ctypes.create_string_buffer(round(seconds * 12_000) + 64)
        length = self._c.chip_take(self._chip, sent, len(sent))
        return sent.raw[:length]

    def send(self, data):
        """The bytes arrive at the line's rate, as time passes."""
        self._c.chip_send(self._chip, data, len(data))

    @property
    def last_sent_s(self):
        return self._c.chip_last_sent(self._chip) / CLOCK_HZ

    def pulses_us(self):
        """By channel, what reaches the servos. OE is pulled up unless the sketch drives it low."""
        on_pins = {}
        if self.is_esp32:
            enabled = self._c.chip_enables_outputs(self._chip)
            pulses_ns = (self._c.chip_pulse_ns(self._chip, channel) for channel in range(16))
            on_pins = {channel: ns / 1000 for channel, ns in enumerate(pulses_ns) if ns}
        else:
            enabled = (self._memory[_DDRD] & ~self._memory[_PORTD]) >> _OUTPUT_ENABLE_PIN & 1
        if self.output_enable_wired and not enabled:
            return {}
        return on_pins | {
            16 * number + output: pulse_us
            for number, chip in enumerate(self.chips)
            for output, pulse_us in chip.pulses_us().items()
        }

    def ever_enabled_outputs(self):
        """Whether an ESP32 has had OE low, even for a moment."""
        return self._c.chip_ever_enabled_outputs(self._chip)

    def drive_pin(self, pin, level):
        """Hold an input, by its Arduino number. Left alone, it follows its pull-up."""
        self._c.chip_drive(self._chip, pin, bool(level))

    def set_battery(self, volts):
        self._c.chip_set_analog(self._chip, round(1000 * volts / _DIVIDER))

    def fit_sonar(self, measure_range_m):
        """The function is called at each ping, and gives NaN for no echo."""
        self._measure_range_m = measure_range_m
        self.drive_pin(_ECHO_PIN, False)

    def reset(self):
        """The processor alone: the other parts keep their state."""
        self._c.chip_reset(self._chip)
        if self._measure_range_m:
            self.drive_pin(_ECHO_PIN, False)

    def hang(self):
        self._c.chip_hang(self._chip)

    def jam_i2c(self, clocks=-1):
        """Hold the bus until SCL has been pulsed so often, or for ever. 0 frees it."""
        self._c.chip_jam_i2c(self._chip, clocks)

    def untouched_ram_bytes(self):
        """The gap that the stack has never reached."""
        ram = bytes(self._memory[_FIRST_RAM : _FIRST_RAM + RAM_BYTES])
        return max(n for n in range(RAM_BYTES) if _UNTOUCHED * n in ram)

    def _transfer(self, address_byte, data, length):
        part = self.i2c.get(address_byte >> 1)
        if part is not None and length:
            if address_byte & 1:
                ctypes.memmove(data, bytes(part.read()).ljust(length), length)
            else:
                part.write(ctypes.string_at(data, length))
        return part is not None

    def _ping(self):
        if self._measure_range_m is None:
            return 0
        range_m = self._measure_range_m()
        return _NO_ECHO_US if math.isnan(range_m) else round(2e6 * range_m / _SOUND_M_S)
