"""The twins that a gait set is designed in."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial

from robotrl.driving.gaitset.design import SetDesign, TwinMotion
from robotrl.errors import InputError
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.gait_set import GaitSet
from robotrl.gait.named import NamedGait
from robotrl.gait.nominal_speed import foot_motion
from robotrl.runs.bench import BenchSetup
from robotrl.runs.fit import parametric_gait
from robotrl.runs.gaits import GaitSource
from robotrl.twin.population import Population, TwinSpec
from robotrl.twin.start import cautious_start
from robotrl.twin.world import World

_LEAST_S = 1.2
_NO_NOISE = dict.fromkeys(("friction_sd", "robot_veer_sd_deg_m", "walk_veer_sd_deg_m"), 0.0)
_LEAST_GRIP = 0.5  # of its feet's speed. A gait that slips more may go at any speed
_CALMINGS = (0.0, 0.25, 0.5, 0.75)  # shares of the way to the cautious gait
_FIRST_SEED = 2**32  # no --seed gives these robots


def forward_gait(source: GaitSource, family: GaitFamily) -> tuple[NamedGait, str | None]:
    """Loads a gait that a set can grow from, with a note if it had to be fitted."""
    source.require_never_fell()
    gait, notice = parametric_gait(source, family)
    if gait.parameters.direction <= 0:
        raise InputError(f"{source.name}: does not walk forwards. Give a gait that does.")
    return gait, notice


def design(
    setup: BenchSetup,
    family: GaitFamily,
    gait: NamedGait,
    world: World,
    tries: int,
    stays_cool: bool = True,
) -> GaitSet:
    """Grows a gait in twins of this world."""
    with _twins(setup, family, world) as twins:
        forecast = setup.forecast if stays_cool else None
        try:
            return SetDesign(family, gait.parameters, twins, forecast, tries).grow()
        except Unwalkable as error:
            raise InputError(
                f"{gait.name}: cannot be driven: {error}. Tune it first, or choose a steadier gait."
            ) from error


def sure_footed(setup: BenchSetup, gait: NamedGait, world: World) -> NamedGait:
    """The gait, or a calmer one if its feet slip so much that no twin can tell its speed."""
    family = setup.family
    cautious = gait.parameters | cautious_start(family).gait
    with _twins(setup, family, world) as twins:
        for share in _CALMINGS:
            mixed = gait.parameters.blended(cautious, share)
            with suppress(Unwalkable):
                cycle = family.cycle(family.as_played(mixed))
                least_m_s = _LEAST_GRIP * foot_motion(family.kinematics, cycle).forward_m_s
                if all(walk(cycle).forward_m_s >= least_m_s for walk in twins):
                    break
        else:
            mixed = cautious
    if mixed == gait.parameters:
        return gait
    note = f"{gait.name} slips too much in the twin to tell its speed, so a calmer gait is driven."
    return replace(gait, parameters=mixed, notes=(*gait.notes, note))


@contextmanager
def _twins(
    setup: BenchSetup, family: GaitFamily, world: World
) -> Iterator[list[Callable[[Cycle], TwinMotion]]]:
    """Each walks a cycle in this world: one with no flaw of its own, and two with many."""
    usual = world.model_copy(update=_NO_NOISE | {"joint_offset_sd_deg": 0.0, "servo_sd": 0.0})
    flaws = {"joint_offset_sd_deg": max(world.joint_offset_sd_deg, 1.0), "servo_sd": 0.05}
    worlds = [usual] + [
        usual.model_copy(update=flaws | {"friction": grip * world.friction}) for grip in (0.9, 1.15)
    ]
    with closing(Population(family.body, setup.config.engine)) as population:
        yield [
            partial(_walk, population, TwinSpec(each, seed))
            for seed, each in enumerate(worlds, _FIRST_SEED)
        ]


def _walk(population: Population, twin: TwinSpec, cycle: Cycle) -> TwinMotion:
    [walk] = population.walk([twin], [cycle], _LEAST_S)
    if walk.fell:
        return TwinMotion(0.0, 0.0, 0.0, 0.0, walk.max_tilt_rad, 0.0, 0.0)
    motion = walk.forward_m_s, walk.left_m_s, walk.turn_rad_s, walk.sway_rad, walk.max_tilt_rad
    return TwinMotion(*motion, walk.power_w, float(walk.heats.max()))
