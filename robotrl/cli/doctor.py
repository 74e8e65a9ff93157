"""`robotrl ports` and `robotrl doctor`. Neither moves anything."""

from dataclasses import asdict
from typing import Annotated

from typer import Exit, Option

from robotrl.cli import options, output
from robotrl.errors import InputError, RobotError

_NO_PORT = (
    "No USB serial port was found. Plug the robot in with a cable that carries data. Boards "
    "with a CH340 or CP210x chip may need its driver on Windows and macOS."
)


def ports(as_json: options.Json = False) -> None:
    """List the serial ports, likeliest robot first."""
    from robotrl.hal.ports import serial_ports

    found = serial_ports()
    likely = [port for port in found if port.likely]
    lines = [f"{port.device}  {port.description} ({port.hint})" for port in likely]
    if others := [port.device for port in found if not port.likely]:
        lines.append(f"Not USB, so less likely: {', '.join(others)}")
    lines.append(f"Next: robotrl doctor --port {likely[0].device}" if likely else _NO_PORT)
    output.print_result(as_json, {"ports": [asdict(port) for port in found]}, lines)


def doctor(
    robot: options.Robot = "quad12",
    port: Annotated[
        str | None, Option(metavar="URL", help="Without it, only the robot file is checked.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Check the robot file, link, sensors and battery. Nothing moves."""
    from robotrl.body.description import load_body
    from robotrl.setup.doctor import check_file, check_robot
    from robotrl.twin.start import cautious_start

    body = load_body(robot)
    of_file = list(check_file(body, port, lambda family: cautious_start(family).required()))
    of_robot = list(check_robot(body, port)) if port is not None else []
    findings = of_file + of_robot
    problems = [finding for finding in findings if finding.remedy is not None]
    facts = {"problems": len(problems), "checks": [asdict(finding) for finding in findings]}
    lines = [f"PROBLEM {each.topic}: {each.detail}\n{each.remedy}\n" for each in problems]
    # The file's many details would push a problem off the screen.
    details = of_robot if problems else findings
    lines += [f"ok {each.topic}: {each.detail}" for each in details if each.remedy is None]
    count = len(problems)
    lines.append(f"{count or 'No'} problem{'' if count == 1 else 's'}. Nothing was moved.")
    if port is None:
        lines.append("To check the robot too, give --port. `robotrl ports` finds it.")
    output.print_result(as_json, facts, lines)
    if problems:
        in_robot = any(finding.remedy is not None for finding in of_robot)
        raise Exit(RobotError.exit_status if in_robot else InputError.exit_status)
