"""What has changed between a stored run and the bench that it is to carry on with."""

from pathlib import Path

from robotrl.bench.journal.records import BenchConfig
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.storage import places
from robotrl.body.description import Body
from robotrl.errors import InputError, command
from robotrl.files.schema import flat
from robotrl.hal.marker import served_twin
from robotrl.runs.robots import ResolvedRobot
from robotrl.twin.engines import default_engine

_MOST_EDITS = 8
# Keys whose change makes a gait's parameters mean other movements.
_SHAPE = ("name", "driver", "direction", "origin_m", "axis", "foot_m")
_SHAPE_OF_LINKAGE = ("plus", "ratio", "frame_m", "horn_m", "rod_m", "arm_m", "arm_deg", "crossed")


def changed_config(run: Run, folder: Path, port: str | None, runway_m: float | None) -> BenchConfig:
    """The run's bench, with a new port or runway, and its files where they now are."""
    was = run.config
    changes = {"port": port or was.port, "runway_m": runway_m or was.runway_m}
    if port and not was.port:
        raise InputError(
            f"--port: {folder} is a dry run, and its trials must not mix with a robot's. Leave it "
            f"out, or {begin_anew(folder, BenchConfig(port=port, runway_m=runway_m))}"
        )
    if was.port and not port and not served_twin(was.port):
        raise InputError(f"--port: no robot moves without it. This run used --port {was.port}.")
    if not was.port:
        changes["engine"] = was.engine or default_engine()
    if was.camera_file:
        found = (str(path) for path in places(was.camera_file, was, folder) if path.is_file())
        changes["camera_file"] = next(found, was.camera_file)
    return was.model_copy(update=changes | {"run_folder": str(folder.resolve())})


def begin_anew(folder: Path, config: BenchConfig) -> str:
    line = command(
        "tune",
        start=folder,
        robot=config.robot_file,
        port=config.port,
        runway=config.runway_m,
        measure=None if config.measure in ("twin", "tape") else config.measure,
        camera=config.camera_file,
        lines=config.lines_m,
    )
    has_room = config.runway_m or config.watches_arena
    return f"begin a new run with `{line}`{'' if has_room else ' and your --runway'}."


def changed_robot(
    run: Run, folder: Path, own: ResolvedRobot, config: BenchConfig
) -> tuple[Body | None, str | None]:
    """The robot to carry on with if it has changed, and what to say. A twin stays as it was."""
    then, now = (dict(flat(body.plain())) for body in (run.header.body, own.body))
    keys = [key for key in then | now if then.get(key) != now.get(key) and key != "first_stand"]
    if not keys:
        return None, None
    shape = _SHAPE + _SHAPE_OF_LINKAGE
    reshaped = [key for key in keys if key != "name" and key.rpartition(".")[2] in shape]
    told = reshaped or keys
    edits = ", ".join(f"{k} from {then.get(k)} to {now.get(k)}" for k in told[:_MOST_EDITS])
    more = " and more" * (len(keys) > len(told[:_MOST_EDITS]))
    changed = f"{own.file or own.body.name} has changed: {edits}{more}."
    changed += " The run keeps its own bounds." * any(k.startswith("parameters.") for k in keys)
    if not config.port:
        return None, f"{changed} This run keeps the robot as it was."
    if reshaped or own.body.joint_names != run.header.body.joint_names:
        raise InputError(
            f"{changed} The same gait now moves it otherwise, so the earlier trials do not hold. "
            f"Undo the change, or {begin_anew(folder, config)}"
        )
    return own.body, changed
