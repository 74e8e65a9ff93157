"""The owner's existing gait, which `--against` sets the tuned one against."""

from collections.abc import Mapping

from robotrl.bench.journal.specs import ExistingGait
from robotrl.bench.trial import Bench
from robotrl.errors import InputError
from robotrl.gait.family import GaitFamily
from robotrl.gait.named import NamedGait
from robotrl.runs.gaits import GaitSource, require_playable, require_walkable
from robotrl.runs.walk import measured_gait
from robotrl.tuning.options import TuneOptions


def load_existing(options: TuneOptions, family: GaitFamily) -> list[NamedGait]:
    """The gait, if one is named. Refuses one that this robot cannot walk."""
    if (given := options.against) is None:
        return []
    if options.check_pairs == 0:
        raise InputError("against: only the check walks it. Leave out check_pairs=0.")
    if isinstance(given, Mapping):
        return [require_walkable(NamedGait("the given gait", family.domain.checked(given)), family)]
    source = GaitSource(given, options.angle_unit)
    source.require_never_fell()
    return [source.load(family)]


def stored_existing(gaits: list[NamedGait], bench: Bench) -> ExistingGait | None:
    """The gait as the journal holds it. Refuses one that this bench cannot walk."""
    if not gaits:
        return None
    (gait,) = gaits
    require_playable(gait, bench)
    return ExistingGait(
        **dict(measured_gait(gait.name, gait, bench.family)),
        table_rad=gait.table.angles_rad.tolist() if gait.table else None,
        period_s=gait.table.period_s if gait.table else None,
        skill=gait.skill,
        source=gait.source,
    )
