"""`robotrl resume`: carry on a stopped run, without mixing in trials of another robot."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from robotrl.assembly.bench import BenchSetup, open_bench
from robotrl.assembly.gaits import require_walkable
from robotrl.assembly.goal import Goal, Named, name_and_code
from robotrl.assembly.options import RUNWAY_LIMITS_M, require_within
from robotrl.assembly.robots import ResolvedRobot, named_robot, places, robot_of_run
from robotrl.bench.objectives import OBJECTIVES, objective_of
from robotrl.bench.operator import Operator
from robotrl.bench.outputs import best_checked, write_results
from robotrl.bench.scoring import score_own_objective
from robotrl.bench.trial import Bench
from robotrl.body.description import Body
from robotrl.errors import InputError, command
from robotrl.gait.family import GaitFamily
from robotrl.gait.gait import Gait
from robotrl.hal.marker import served_twin
from robotrl.journal import storage
from robotrl.journal.records import BatteryChange, BenchConfig, Budget, Notice, Reconfiguration
from robotrl.journal.run import Run
from robotrl.journal.specs import MeasureSpec, TuneSpec
from robotrl.journal.storage import Journal
from robotrl.learn import METHODS
from robotrl.user_code import UserCode
from robotrl.workflows import steer, tune
from robotrl.workflows.execution import MOST_TRIALS, execute, keep_edits, save

_MOST_EDITS = 8
# Keys whose change makes a gait's parameters mean other movements.
_SHAPE = ("name", "driver", "direction", "origin_m", "axis", "foot_m")


def resume(
    folder: Path,
    operator: Operator,
    trials: int | None = None,
    port: str | None = None,
    runway_m: float | None = None,
    yes: bool = False,
    gui: bool = False,
    robot: str | Path | Body | None = None,
    objective: Named | None = None,
    method: Named | None = None,
) -> tuple[Run, dict[str, float]]:
    require_within("--runway", runway_m, *RUNWAY_LIMITS_M, "m")
    with storage.reopen(folder) as journal:
        run, spec = journal.run, journal.run.spec
        if isinstance(spec, MeasureSpec):
            raise InputError(f"{folder}: a script chose its gaits, so only that can carry on.")
        if trials is not None and trials != run.budget.trials:
            require_within("--trials", trials, max(len(run.scored["search"]), 1), MOST_TRIALS)
            if isinstance(spec, TuneSpec):
                tune.require_enough_trials(spec, trials, run.space)
        elif run.comparison:
            save(journal, operator)
            return (kept := best_checked(run)), kept.gait
        own_objective, own_method = _own_code(run, folder, objective=objective, method=method)
        config = _refitted(run, folder, port, runway_m)
        own = named_robot(robot) if robot else robot_of_run(run, folder, bool(config.port))
        config = config.model_copy(update={"robot_file": own.file})
        adjusted, notice = _adjusted(run, folder, own, config)
        family = GaitFamily(adjusted or run.header.body)
        if adjusted:
            require_walkable(Gait(f"The starting gait of {folder}", run.header.start), family)
        with open_bench(
            BenchSetup(family, config, yes, gui, run.header.playback), operator
        ) as bench:
            if bench.guard.robot.simulated != run.header.simulated:
                was = "the twin" if run.header.simulated else "a real robot"
                raise InputError(
                    f"{config.port}: {folder} was walked by {was}, and this is not. Check "
                    f"--port, or {_begin_anew(folder, config)}"
                )
            Goal(objective_of(run), spec.limits, own_objective).install(bench)
            keep_edits(journal, operator)
            _score_afresh(journal, bench)
            if trials is not None and trials != run.budget.trials:
                journal.append(Budget(trials=trials, check_pairs=run.header.check_pairs))
            if adjusted or config != run.config:
                journal.append(Reconfiguration(config=config, body=adjusted))
            if adjusted and not run.is_searching:
                notice = f"{notice} The check begins again."
            elif adjusted and isinstance(spec, TuneSpec):
                notice = f"{notice} The baseline is walked again."
            if notice and (adjusted or notice not in run.notices):
                journal.append(Notice(text=notice))
            if config.port and run.battery_walks:
                journal.append(BatteryChange(cause="resume"))
            write_results(run, folder)
            if isinstance(spec, TuneSpec):
                return execute(bench, journal, tune.plan(bench, spec, own_method))
            return execute(bench, journal, steer.plan(bench, spec, run.start))


def _own_code(run: Run, folder: Path, **given: Named | None) -> list[UserCode | None]:
    """Loads the user's code from the flags. What a journal names is never loaded."""
    if missing := [f"--{flag}" for flag in run.spec.own_code if given[flag] is None]:
        raise InputError(
            f"{folder}: was run with your own code, which is never loaded from a journal. Give "
            f"{' and '.join(missing)} again: `{storage.resume_command(folder, run)}`."
        )
    codes = []
    for flag, named in given.items():
        known = OBJECTIVES if flag == "objective" else METHODS
        was = getattr(run.spec, flag, None)
        name, code = (was, None) if named is None else name_and_code(f"--{flag}", named, known)
        if name != was and not (code and flag in run.spec.own_code):
            raise InputError(
                f"--{flag}: {folder} was run with {was}, and keeps it. To change it, begin a new "
                f"run with `{command('tune', start=folder, **{flag: name})}`."
            )
        codes.append(code)
    return codes


def _score_afresh(journal: Journal, bench: Bench) -> None:
    """Scores every trial again, since the user's objective may have been mended."""
    numbers = sorted(journal.run.scores)
    if bench.own_objective and (
        count := score_own_objective(journal, bench.own_objective, numbers)
    ):
        journal.append(
            Notice(text=f"The objective has changed, so {count} trials have new scores.")
        )


def _refitted(run: Run, folder: Path, port: str | None, runway_m: float | None) -> BenchConfig:
    was = run.config
    changes = {"port": port or was.port, "runway_m": runway_m or was.runway_m}
    if port and not was.port:
        raise InputError(
            f"--port: {folder} is a dry run, and its trials must not mix with a robot's. Leave it "
            f"out, or {_begin_anew(folder, BenchConfig(port=port, runway_m=runway_m))}"
        )
    if was.port and not port and not served_twin(was.port):
        raise InputError(f"--port: no robot moves without it. This run used --port {was.port}.")
    if was.camera_file:
        found = (str(path) for path in places(was.camera_file, was, folder) if path.is_file())
        changes["camera_file"] = next(found, was.camera_file)
    return was.model_copy(update=changes | {"run_folder": str(folder.resolve())})


def _begin_anew(folder: Path, config: BenchConfig) -> str:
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


def _adjusted(
    run: Run, folder: Path, own: ResolvedRobot, config: BenchConfig
) -> tuple[Body | None, str | None]:
    """The robot to carry on with if it has changed, and what to say. A twin stays as it was."""
    then, now = (dict(_flat(body.plain())) for body in (run.header.body, own.body))
    keys = [key for key in then | now if then.get(key) != now.get(key)]
    if not keys:
        return None, None
    reshaped = [key for key in keys if key != "name" and key.rpartition(".")[2] in _SHAPE]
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
            f"Undo the change, or {_begin_anew(folder, config)}"
        )
    return own.body, changed


def _flat(content: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(content, dict):
        for name, value in content.items():
            yield from _flat(value, f"{key}.{name}".lstrip("."))
    elif isinstance(content, list) and content and isinstance(content[0], dict):
        for item in content:
            yield from _flat(item, item["name"])
    else:
        yield key, content
