"""The hidden robots of the benchmark."""

from pathlib import Path
from typing import NamedTuple

from robotrl.learn import DEFAULT_TRIALS
from robotrl.runs.options import describe_bench
from robotrl.tuning.study.design import Recipe

SEEDS = range(1801, 1811)


class Case(NamedTuple):
    """Designs are made in MuJoCo, and draw none of these worlds' effects."""

    robot: str
    world: str
    engine: str = "mujoco"
    runway_m: float = 1.5

    def recipe(self, name, options, checkpoints=None):
        world = Path(__file__).with_name("worlds") / f"{self.world}.yaml"
        setup = describe_bench(self.robot, world, engine=self.engine, runway_m=self.runway_m)
        checkpoints = checkpoints or [options.trials or DEFAULT_TRIALS]
        return Recipe(name, self.world, setup.family.body, setup.config, options, checkpoints)


CASES = {
    "quad12": Case("quad12", "tethered", "pybullet"),
    "bittle": Case("bittle", "carpet", runway_m=1.2),
    "hexapod": Case("hexapod", "sticky"),
    "feetech": Case("quad12-feetech", "bent"),
    "spotmicro": Case("spotmicro", "workshop", runway_m=2.0),
}
MISLED = {"misled": Case("quad12-feetech", "misleading"), "heavy": Case("quad12", "heavy")}
EVERY_CASE = CASES | MISLED
