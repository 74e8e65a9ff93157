"""Puts the camera's speed sensor and the homing together, for a real camera or for the twin."""

from contextlib import ExitStack
from dataclasses import replace

from robotrl.bench.control.homing import Homing
from robotrl.bench.measure.camera.arena import Arena
from robotrl.bench.measure.camera.pose_tracker import PoseTracker
from robotrl.bench.measure.camera.recording import RecordingSensor
from robotrl.bench.measure.camera.sensor import CameraSensor
from robotrl.bench.measure.camera.setup import TWIN, CameraSetup, load_setup
from robotrl.bench.measure.camera.sources import LiveSource, Source
from robotrl.bench.measure.sensor import MountedSensor, SensorContext
from robotrl.errors import InputError, NeedsHands, command
from robotrl.gait.family import GaitFamily
from robotrl.hal.guard import Guard
from robotrl.hal.robot import Robot
from robotrl.twin.start import cautious_start


def mount(context: SensorContext) -> MountedSensor:
    file, family, robot = context.camera_file, context.family, context.robot
    setup = load_setup(file) if file else None
    if setup and setup.is_recording:
        if not robot.simulated:
            raise InputError(
                f"{file}, source: a recording cannot watch a real robot walk. Name a webcam or a "
                f"stream, or measure the filmed walks with `{command('camera', camera=file)}`."
            )
        sensor = RecordingSensor(setup)
        return MountedSensor(
            sensor, None, f"Speeds are those of the walks filmed in {setup.source}."
        )
    if context.twin_m:
        return _watch_twin(setup, context)
    if robot.simulated:
        raise InputError(
            "--measure camera: no camera can see a twin that is served on a port. Leave out --port "
            "to practise on rendered frames, or use --measure tape, stopwatch or range."
        )
    if setup is None:
        raise InputError(
            "--measure camera: needs --camera FILE. Print the markers with `robotrl markers`, "
            "then write that file with `robotrl camera`."
        )
    if setup.source == TWIN:
        raise InputError(
            f"{file}, source: the twin's camera cannot watch a real robot. "
            "Name a webcam or a stream."
        )
    return watch_arena(LiveSource(setup.source), setup, family, robot, context.walks_home)


def watch_arena(
    source: Source, setup: CameraSetup, family: GaitFamily, robot: Robot, walks_home: bool = True
) -> MountedSensor:
    """Builds the sensor and homing on a source, which it then owns. Refuses an unsound view."""
    with ExitStack() as unless_ready:
        tracker = PoseTracker(source, setup)
        unless_ready.callback(tracker.close)
        arena = Arena.for_robot(setup, family.body)
        if problems := tracker.survey().problems:
            raise InputError(f"camera: {' '.join(problems)} `robotrl camera` shows the view.")
        sensor = CameraSensor(tracker, arena, family.kinematics)
        if not walks_home:
            mounted = MountedSensor(
                sensor, None, "Unwind its cable and put it back after each spin."
            )
        elif robot.can_steer:
            homing = Homing(tracker, arena, family, cautious_start(family).gait)
            mounted = MountedSensor(sensor, homing)
        else:
            notice = (
                f"{family.body.name} cannot steer while it walks, and each change of gait wears "
                "its memory, so it does not walk back by itself: carry it back between trials."
            )
            mounted = MountedSensor(sensor, None, notice)
        unless_ready.pop_all()
    return mounted


def _watch_twin(setup: CameraSetup | None, context: SensorContext) -> MountedSensor:
    from robotrl.twin.camera import practice_setup, twin_camera
    from robotrl.twin.robot import TwinRobot

    family, robot = context.family, context.robot
    assert isinstance(robot, TwinRobot)
    setup = setup or practice_setup(family.body)
    source = twin_camera(robot.twin, setup, context.seed)
    mounted = watch_arena(source, setup, family, robot, context.walks_home)
    if not (homing := mounted.homing):
        return mounted
    robot.carried_back = False

    def home_or_be_carried(guard: Guard) -> None:
        robot.stand(family.body.stand_rad)  # a fallen twin is only picked up as it stands
        try:
            homing(guard)
        except NeedsHands:
            robot.relax()  # a twin that is let go is stood on the start line again
            raise

    return replace(mounted, homing=home_or_be_carried)
