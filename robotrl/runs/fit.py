"""Fitting a gait to a joint table."""

from pathlib import Path

from robotrl.body.description import Body
from robotrl.errors import InputError, command
from robotrl.files.text import require_new, write_new
from robotrl.gait.columns import TIME_UNITS_S
from robotrl.gait.family import GaitFamily
from robotrl.gait.file import gait_text
from robotrl.gait.fit import Fit, fit_table
from robotrl.gait.named import NamedGait
from robotrl.gait.table import read_table
from robotrl.runs.gaits import GaitSource
from robotrl.runs.options import one_of
from robotrl.ui.fit import fit_lines


def fit(
    body: Body, table: Path, out: Path, angle_unit: str | None = None, time_unit: str | None = None
) -> Fit:
    """Writes the nearest gait even if it falls short, with the reason at the top of the file."""
    require_new(out)
    time_unit = time_unit and one_of("--time-unit", time_unit, TIME_UNITS_S)
    fitted = fit_table(read_table(table, body, angle_unit, time_unit), GaitFamily(body))
    comment = "\n".join(fit_lines(fitted, table.name))
    write_new(out, gait_text(NamedGait("fitted", fitted.gait), body.name, comment))
    return fitted


def parametric_gait(source: GaitSource, family: GaitFamily) -> tuple[NamedGait, str | None]:
    """Loads a gait that has parameters. A joint table is fitted, with a note on how closely."""
    name, path = source.name, source.path
    if not (source.is_table and path.is_file()):
        gait = source.load(family)
        if not gait.has_parameters:
            raise InputError(
                f"{name}: a built-in skill has no parameters. Give a gait file or a joint table."
            )
        return gait, None
    fitted = fit_table(read_table(path, family.body, source.angle_unit), family)
    if fitted.shortfall:
        raise InputError(
            f"{name}: no gait is like it: {fitted.shortfall}. See the nearest with "
            f"`{command('fit', path, out='nearest.yaml')}` and your --robot. If that will do, give "
            "that file instead."
        )
    return NamedGait(name, fitted.gait), " ".join(fit_lines(fitted, path.name))
