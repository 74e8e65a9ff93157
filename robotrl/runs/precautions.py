"""Safety checks that a real robot's bench must pass, and a twin's need not."""

from robotrl.bench.journal.records import BenchConfig
from robotrl.bench.trial import Bench
from robotrl.errors import InputError
from robotrl.hal.guard import Guard
from robotrl.hal.robot import STAYS_POWERED


def require_runway(config: BenchConfig) -> None:
    if config.runway_m is None and not config.watches_arena:
        raise InputError(
            "--runway: a real robot needs it. Give the clear floor ahead of the robot's nose in "
            "metres, such as --runway 1.5. Some gaits veer or go backwards, so keep two thirds as "
            "much clear on each side and behind."
        )


def require_battery_limit(guard: Guard) -> None:
    robot, body = guard.robot, guard.body
    if body.battery is None and robot.read().battery_v is not None:
        raise InputError(
            f"{body.name}, battery: the robot reports its voltage, but its file sets no limit to "
            "stop at. Add a line such as `battery: {full_v: 8.4, low_v: 6.8}`."
        )


def require_safe(bench: Bench) -> None:
    robot = bench.guard.robot
    require_battery_limit(bench.guard)
    if bench.get_up and not bench.homing:
        raise InputError(
            "--getup: a robot that has got up faces anywhere, and on this bench it cannot walk "
            "back to the start. Drop it, or use --measure camera and a gait that does not spin."
        )
    if bench.asks_to_go or bench.homing:
        return
    # Typing a distance is as good as a go-ahead, since the prompt says to put the robot back first.
    if not bench.sensor.asks_afterwards or bench.sensor.ends_the_walk:
        raise InputError("--yes: the robot would set off before you had carried it back. Drop it.")
    if not robot.senses_tilt and not bench.operator.can_help:
        raise InputError(
            "--yes: this robot cannot sense a fall while it walks, so it does not run unattended "
            "without --measure camera. Use a terminal, or drop --yes."
        )


def fall_notice(bench: Bench) -> str | None:
    """What will not stop this robot's servos after a fall."""
    robot, notices = bench.guard.robot, []
    if not (robot.senses_tilt or bench.config.watches_arena):
        notices.append("Nothing senses a fall on this robot. If it falls, stop it and say so (f).")
    if not robot.can_relax:
        notices.append(f"This robot cannot go limp. {STAYS_POWERED}")
    return " ".join(notices) or None
