"""`robotrl calibrate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from robotrl.cli import options, output
from robotrl.errors import InputError
from robotrl.ui.text import printable


def calibrate(
    robot: options.Robot = "quad12",
    port: Annotated[str | None, Option(metavar="URL", help="The robot's serial port.")] = None,
    joint: Annotated[
        list[str] | None, Option(metavar="NAME", help="Do only this joint. May be repeated.")
    ] = None,
    everything: Annotated[
        bool, Option("--all", help="Redo the joints that are calibrated, too.")
    ] = False,
    speed: Annotated[
        bool, Option("--speed", help="Also estimate the servos' real speed, for the twin.")
    ] = False,
    imu: Annotated[
        bool, Option("--imu", help="Only find which way the IMU is mounted. No servo moves.")
    ] = False,
    yes: Annotated[
        bool, Option("--yes", help="Do not wait for a go-ahead. Questions are still asked.")
    ] = False,
    theirs: Annotated[
        Path | None,
        Option(
            "--from",
            metavar="FILE",
            help="Take the calibration from PiDog's, Freenove's or spotMicro's own file.",
        ),
    ] = None,
) -> None:
    """Calibrate the servos and the IMU, into your robot file."""
    from robotrl.body.description import find_robot_file, load_body
    from robotrl.body.editing import RobotFile
    from robotrl.hal.drivers import find_driver
    from robotrl.hal.marker import served_twin
    from robotrl.setup import calibration
    from robotrl.setup.guide import LineGuide
    from robotrl.setup.import_calibration import import_calibration

    if imu and (joint or everything or speed):
        raise InputError("--imu: does nothing else. Give --joint, --all or --speed separately.")
    if theirs and (joint or everything or speed or imu):
        raise InputError("--from: does nothing else. Give the other options separately.")
    if theirs:
        import_calibration(theirs, find_robot_file(robot), yes, stands_next=port is not None)
        if port is None:
            return
    advice = find_driver(load_body(robot)).calibrate
    if isinstance(advice, str):
        print(printable(advice))
        return
    practice = bool(port and served_twin(port))
    file = RobotFile(find_robot_file(robot), practice)
    joint_names = calibration.joints_to_do(file.body, joint or (), everything)
    if port is None:
        raise InputError("--port: is needed to calibrate. Run `robotrl ports` to find it.")
    guide = LineGuide(file)
    guide.tell(f"Each step is saved to {robot} as it is done. Backup: {file.back_up().name}")
    if practice:
        guide.tell("This is a twin, so what is done here must be done again on a real robot.")
    if imu:
        calibration.orient_imu(guide, port, yes)
    else:
        with_imu = calibration.imu_to_do(file.body, joint or (), everything)
        try:
            calibration.calibrate(guide, port, joint_names, with_imu, speed, file.path, yes)
        except KeyboardInterrupt:
            again = "starts afresh" if joint or everything else "carries on"
            output.print_stopped(f"Finished joints are saved. The same command {again}.")
            raise
