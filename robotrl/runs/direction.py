"""Refuses a walk that goes a way which the bench's sensor cannot follow."""

from robotrl.bench.measure.sensor import BLIND_TO
from robotrl.bench.trial import Bench
from robotrl.errors import InputError
from robotrl.gait.cycle import Cycle
from robotrl.gait.nominal_speed import foot_motion


def require_measurable(cycle: Cycle, bench: Bench) -> None:
    """Goes by the cycle's feet, so that it suits a joint table too."""
    feet = foot_motion(bench.family.kinematics, cycle)
    require_followed(bench, 0 if feet.spins else -1 if feet.forward_m_s < 0 else 1)


def require_followed(bench: Bench, forward: float) -> None:
    if (measure := bench.config.measure) in BLIND_TO.get(forward, ()):
        raise InputError(
            f"--measure {measure}: follows only a robot that goes forwards, and this one is to "
            f"{'go backwards' if forward else 'turn on the spot'}. Use --measure tape."
        )
