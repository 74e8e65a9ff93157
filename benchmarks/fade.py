"""Whether a fading battery fakes a gain or hides one: `python -m benchmarks.fade`."""

from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

import robotrl
from robotrl.bench.operator import Operator
from robotrl.gait.file import gait_text
from robotrl.gait.gait import Gait
from robotrl.gait.named import NamedGait
from robotrl.runs import walk as measuring
from robotrl.runs.options import describe_bench
from robotrl.twin.world import World, load_world

LAB = load_world("lab")
TUNING_SEEDS = range(200, 206)


def fading(walks: int) -> World:
    """Servos lose a fifth of their torque and speed over this many walks."""
    return LAB.model_copy(update={"battery_fade": 0.2, "battery_life_walks": walks})


def fresh_speed_m_s(gait: dict[str, float], seed: int) -> float:
    with robotrl.connect(world=LAB.model_copy(update={"measuring_sd": 0.0}), seed=seed) as bench:
        return fmean(bench.trial(gait).speed_m_s for _ in range(3))


def verdicts(first: Path, second: Path, world: World, checks: int) -> list[str]:
    gaits = str(first), str(second)
    runs = (
        measuring.compare(describe_bench(world=world, seed=seed), gaits, 6, Operator())
        for seed in range(checks)
    )
    return [run.comparison.verdict for run in runs]


def tuning() -> None:
    for name, world in (("steady", LAB), ("fading", fading(78))):
        runs = {seed: robotrl.tune(world=world, seed=seed) for seed in TUNING_SEEDS}
        speeds = [fresh_speed_m_s(run.gait, seed) for seed, run in runs.items()]
        proven = sum(run.check.verdict == "faster" for run in runs.values())
        print(f"tuned on a {name} battery: {median(speeds):.3f} m/s, {proven}/{len(runs)} proven")


def checking() -> None:
    quick = robotrl.tune(method="lecture", trials=32, check_pairs=0).gait
    slower = quick | {"period_s": 1.1 * quick["period_s"]}
    with robotrl.connect(world=fading(13).model_copy(update={"measuring_sd": 0.0})) as bench:
        speeds = [bench.trial(quick).speed_m_s for _ in range(12)]
    print(f"over 12 walks the quick gait fades from {speeds[0]:.3f} to {speeds[-1]:.3f} m/s")
    print(f"its true gain: {fresh_speed_m_s(quick, 0) / fresh_speed_m_s(slower, 0) - 1:.0%}")
    with TemporaryDirectory() as name:
        files = [Path(name, "quick.yaml"), Path(name, "slower.yaml")]
        for file, gait in zip(files, (quick, slower), strict=True):
            file.write_text(gait_text(NamedGait("", Gait(gait)), "quad12", ""))
        faked = 100 - verdicts(files[0], files[0], fading(13), 100).count("not proven")
        print(f"as it fades, it differs from itself in {faked} of 100 checks")
        for name, world in (("steady", LAB), ("fading", fading(13))):
            proven = verdicts(files[1], files[0], world, 20).count("faster")
            print(f"on a {name} battery its gain is proven in {proven} of 20")


if __name__ == "__main__":
    tuning()
    checking()
