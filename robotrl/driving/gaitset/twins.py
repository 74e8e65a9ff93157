"""The twins that a gait set is designed in."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import count, product
from statistics import median

from robotrl.bench.progress_meter import ProgressMeter
from robotrl.driving.gaitset.design import SetDesign
from robotrl.driving.gaitset.judge import SetTwins
from robotrl.errors import InputError
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.gait_set import GaitSet
from robotrl.gait.named import NamedGait
from robotrl.gait.nominal_speed import foot_motion
from robotrl.runs.bench import BenchSetup
from robotrl.runs.fit import parametric_gait
from robotrl.runs.gaits import GaitSource
from robotrl.twin.population import ROUGH, Population, TwinSpec, plausible_twins, population_of
from robotrl.twin.randomise import scaled
from robotrl.twin.start import cautious_start
from robotrl.twin.walk_summary import QuickWalk
from robotrl.twin.world import World

_LEAST_S, _ROCKING_S = 1.2, 3.0  # a spin rocks a little further with each cycle, until it topples
_GRIPS, _BALANCES = (1.3, 0.8), (-0.03, 0.0, 0.03)  # shares of the friction and the torso's length
_TIRED, _ROUGHER = 0.9, 1.5  # of the servos' torque, and of the world's errors in their zeros
_PLAUSIBLE = 2  # twins, since the robot may be unlike its world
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
                speed_m_s = median(walk.forward_m_s for walk in twins.rough(cycle, None))
                if min(speed_m_s, twins.usual(cycle).forward_m_s) >= least_m_s:
                    break
        else:
            mixed = cautious
    if mixed == gait.parameters:
        return gait
    note = f"{gait.name} slips too much in the twin to tell its speed, so a calmer gait is driven."
    return replace(gait, parameters=mixed, notes=(*gait.notes, note))


@contextmanager
def _twins(setup: BenchSetup, family: GaitFamily, world: World) -> Iterator[SetTwins]:
    """A twin of this world with no flaw of its own, and some with worse than its robots have."""
    body = family.body
    usual = world.model_copy(update=_NO_NOISE | dict.fromkeys(ROUGH, 0.0))
    flawed = usual.model_copy(
        update={key: max(sd, _ROUGHER * getattr(world, key)) for key, sd in ROUGH.items()}
    )
    worlds = (
        scaled(flawed, {"friction": grip, "servo_torque_scale": _TIRED}).model_copy(
            update={"balance_forward_m": world.balance_forward_m + share * body.torso.length_m}
        )
        for share, grip in product(_BALANCES, _GRIPS)
    )
    rough = [TwinSpec(each, seed) for seed, each in enumerate(worlds, _FIRST_SEED)]
    rough += plausible_twins(body, _PLAUSIBLE, seed=1, **ROUGH)
    meter, gaits, blends = ProgressMeter(), count(1), count(1)

    def in_usual(cycle: Cycle) -> QuickWalk:
        meter.show(f"Gaits tried in the twin: {next(gaits)}.")
        return population.walk([TwinSpec(usual, _FIRST_SEED)], [cycle], _LEAST_S)[0]

    def in_rough(cycle: Cycle, places: Sequence[int] | None) -> list[QuickWalk]:
        if places:
            meter.show(f"Last, the blends between them are checked: {next(blends)}.")
        twins = [rough[place] for place in places] if places else rough
        return population_of(body).walk_in_each(twins, cycle, _ROCKING_S)

    with closing(Population(body, setup.config.engine)) as population:
        yield SetTwins(in_usual, in_rough)
