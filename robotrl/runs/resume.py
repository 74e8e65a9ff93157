"""`robotrl resume`: carry on a stopped run, without mixing in trials of another robot."""

from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name

from robotrl.bench.check import is_finished, wanted_pairs
from robotrl.bench.handover import inherited_reason
from robotrl.bench.journal import storage
from robotrl.bench.journal.records import BatteryChange, Budget, Notice, Reconfiguration
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import MeasuringSpec
from robotrl.bench.journal.storage import Journal
from robotrl.bench.objectives import OBJECTIVES, objective_of
from robotrl.bench.operator import Operator
from robotrl.bench.outputs import best_checked, write_results
from robotrl.bench.scoring import score_own_objective
from robotrl.bench.trial import Bench
from robotrl.body.description import Body
from robotrl.errors import InputError, command
from robotrl.files.outputs import Outputs
from robotrl.gait.family import GaitFamily, Unwalkable
from robotrl.gait.named import NamedGait
from robotrl.learn import METHODS, MOST_TRIALS
from robotrl.runs.bench import BenchSetup, open_bench
from robotrl.runs.bench_options import BenchOptions
from robotrl.runs.changes import begin_anew, changed_config, changed_robot
from robotrl.runs.execution import execute, keep_edits, save
from robotrl.runs.goal import Goal, Named, name_and_code
from robotrl.runs.option import require_ranges, require_within
from robotrl.runs.robots import named_robot, robot_of_run
from robotrl.user_code import UserCode

_NEW_TWIN = (
    "This run began in an older twin, whose servos were stiffer and quicker than real ones. It "
    "carries on in today's twin, on {}, so its speeds will be lower."
)


def resume(
    folder: Path,
    operator: Operator,
    trials: int | None = None,
    *,
    port: str | None = None,
    runway_m: float | None = None,
    yes: bool = False,
    gui: bool = False,
    robot: str | Path | Body | None = None,
    objective: Named | None = None,
    method: Named | None = None,
) -> Run:
    """Carries a run on, to a new total of `trials` if given. Returns it as of its best check."""
    require_ranges(BenchOptions, {"runway_m": runway_m})
    with storage.reopen(folder) as journal:
        run, spec = journal.run, journal.run.spec
        if isinstance(spec, MeasuringSpec):
            again = command(spec.command, *(gait.name for gait in spec.gaits))
            raise InputError(
                f"{folder}: holds measurements, and only a search can be carried on. To measure "
                f"again, run `{again}` with the same flags and a new --out."
            )
        if not spec.resumed_plan:
            raise InputError(f"{folder}: a script chose its gaits, so only that can carry on.")
        if trials is not None and trials != run.budget.trials:
            require_within("--trials", trials, max(len(run.scored["search"]), 1), MOST_TRIALS)
            if spec.require_trials:
                resolve_name(spec.require_trials)(spec, trials, run.space)
        elif is_finished(run):
            save(journal, operator)
            operator.say("This run has finished, so nothing is walked without a larger --trials.")
            return best_checked(run)
        _require_sound_sources(run, folder)
        own_objective, own_method = _own_code(run, folder, objective=objective, method=method)
        config = changed_config(run, folder, port, runway_m)
        own = named_robot(robot) if robot else robot_of_run(run, folder, bool(config.port))
        config = config.model_copy(update={"robot_file": own.file})
        adjusted, notice = changed_robot(run, folder, own, config)
        if config.engine != run.config.engine:
            adjusted = run.header.body
            notice = " ".join(filter(None, [notice, _NEW_TWIN.format(config.engine)]))
        family = GaitFamily(adjusted or run.header.body)
        setup = BenchSetup(family, config, yes, gui, run.header.playback)
        keeps_check = run.scored["check"] and not adjusted and trials in (None, run.budget.trials)
        _require_walkable(run.compared_gaits if keeps_check else [run.start], setup, folder)
        with open_bench(setup, operator) as bench:
            if bench.guard.robot.simulated != run.header.simulated:
                was = "the twin" if run.header.simulated else "a real robot"
                raise InputError(
                    f"{config.port}: {folder} was walked by {was}, and this is not. Check "
                    f"--port, or {begin_anew(folder, config)}"
                )
            Goal(objective_of(run), spec.limits, own_objective).install(bench)
            keep_edits(journal, operator)
            if trials is not None and (trials != run.budget.trials or run.budget.may_stop):
                journal.append(Budget(trials=trials, check_pairs=run.header.check_pairs))
            _score_afresh(journal, bench)
            if adjusted or config != run.config:
                journal.append(Reconfiguration(config=config, body=adjusted))
            pairs = 0 if run.comparison else wanted_pairs(run)
            if pairs > run.budget.check_pairs:
                trials, may_stop = run.budget.trials, run.budget.may_stop
                journal.append(Budget(trials=trials, check_pairs=pairs, may_stop=may_stop))
            if adjusted and not run.is_searching:
                notice = f"{notice} The check begins again."
            elif adjusted and spec.has_baseline:
                notice = f"{notice} The baseline is walked again."
            if notice and (adjusted or notice not in run.notices):
                journal.append(Notice(text=notice))
            if (config.port or adjusted) and run.battery_walks:
                journal.append(BatteryChange(cause="resume"))
            write_results(run, folder, Outputs(folder, operator.warn))
            plan = resolve_name(spec.resumed_plan)(bench, run, own_method)
            return execute(bench, journal, plan)


def _require_sound_sources(run: Run, folder: Path) -> None:
    """Refuses a run that is bound to a gait which the run that it came from has since refused."""
    source = run.header.source
    is_on_trial = run.spec.tunes_gait and source and not source.was_kept  # as its user wished
    for gait in run.compared_gaits[0], run.start:
        reason = inherited_reason(run, gait)
        if reason and not (is_on_trial and gait.name == "start"):
            raise InputError(
                f"{folder}: its {gait.name} gait {reason}. Begin a new run from another gait."
            )


def _require_walkable(gaits: Sequence[NamedGait], setup: BenchSetup, folder: Path) -> None:
    """Refuses a run that is bound to a gait which the robot, as it is now known, cannot walk."""
    family = setup.family.played_by(setup.playback or setup.family.playback)
    for gait in gaits:
        try:
            gait.cycle(family)
        except Unwalkable as error:
            raise InputError(
                f"{folder}: {family.body.name} cannot walk its {gait.name} gait: {error}. To go on "
                f"from the nearest gait that it can, {begin_anew(folder, setup.config)}"
            ) from error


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
    if not bench.own_objective:
        return
    if count := score_own_objective(journal, bench.own_objective, numbers):
        journal.append(
            Notice(text=f"The objective has changed, so {count} trials have new scores.")
        )
