"""The speed sensors, by the name that `--measure` takes."""

from typing import NamedTuple


class Sensor(NamedTuple):
    mount: str  # from `SensorContext` to `MountedSensor`; by name, as some need heavy libraries
    by_hand: bool = False  # a person takes each reading
    watches_arena: bool = False  # it sees the edges, the heading and a fall


SENSORS = {
    "twin": Sensor("robotrl.twin.motion_capture:mount"),
    "tape": Sensor("robotrl.bench.measure.tape:mount", by_hand=True),
    "stopwatch": Sensor("robotrl.bench.measure.stopwatch:mount", by_hand=True),
    "range": Sensor("robotrl.bench.measure.range:mount"),
    "camera": Sensor("robotrl.runs.camera:mount", watches_arena=True),
}
