"""What Wi-Fi does to a quick walk through a Pi's bridge, and which walks it makes void.

    python -m benchmarks.wifi

The real driver and bridge walk the twin, on modelled chips and a simulated network and clock.
"""

from contextlib import ExitStack, closing

import pytest

from robotrl.body.description import load_body
from robotrl.errors import VoidTrial
from robotrl.gait.family import GaitFamily
from robotrl.gait.gait import Gait
from robotrl.hal.bridge.driver import BridgeRobot
from robotrl.hal.guard import Guard
from robotrl.hal.robot import Walk
from robotrl.twin.rig import Rig
from robotrl.twin.simulation import Twin
from robotrl.twin.world import load_world
from tests.pi.device import Hardware, PiDevice
from tests.pi.network import PORT, Network, calibrated, wifi

BODY = calibrated(load_body("quad12"))
QUICK = Gait(
    {
        "period_s": 0.607,
        "duty": 0.482,
        "stride_m": 0.0648,
        "front_lift_m": 0.011,
        "rear_lift_m": 0.0066,
        "front_height_m": 0.0792,
        "rear_height_m": 0.0854,
        "front_offset_m": -0.0016,
        "rear_offset_m": -0.0161,
        "rear_phase": 0.589,
        "skew": -0.016,
        "lift_bias": -0.139,
    }
)
# The mean delay each way, the stalls in a second, and the length of each.
NETWORKS = [(0.01, 0.3, 0.06), (0.02, 0, 0), (0.01, 0.5, 0.12), (0.02, 1, 0.14), (0.01, 0.5, 0.19)]
SEEDS = range(100, 110)


def distance_m(delay_s):
    """How far the robot gets, or None if the walk is void."""
    cycle = GaitFamily(BODY).cycle(QUICK)
    with ExitStack() as cleanup:
        twin = cleanup.enter_context(closing(Twin(BODY, load_world("ideal"), seed=0)))
        device = PiDevice(Rig(twin), Hardware("pca9685", cleanup))
        network = Network(device, cleanup.enter_context(pytest.MonkeyPatch.context()))
        guard = Guard(cleanup.enter_context(closing(BridgeRobot(BODY, PORT))), BODY)
        guard.stand(cycle.centre_rad)
        network.delay_s, start_m = delay_s, twin.position_m[0]
        try:
            list(guard.walk(Walk(cycle, steady_cycles=5)))
        except VoidTrial:
            return None
        network.sleep(0.2)
        return twin.position_m[0] - start_m


def main():
    wired_m = distance_m(lambda _: 0.0)
    for mean_s, stalls_per_s, stall_s in NETWORKS:
        walks_m = [distance_m(wifi(seed, mean_s, stalls_per_s, stall_s)) for seed in SEEDS]
        errors = [abs(walk_m / wired_m - 1) for walk_m in walks_m if walk_m is not None]
        print(
            f"{1000 * mean_s:.0f} ms each way, {stalls_per_s:g} stalls of {1000 * stall_s:.0f} ms "
            f"a second: {walks_m.count(None)} of {len(SEEDS)} void"
            + (f", the rest within {max(errors):.1%}" if errors else "")
        )


if __name__ == "__main__":
    main()
