"""The state of a run, built up from its journal's records."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import get_args

import numpy as np

from robotrl.bench.journal.records import (
    BatteryChange,
    Budget,
    Choice,
    Comparison,
    Correction,
    Event,
    Header,
    Notice,
    Phase,
    Predictions,
    Recommendation,
    Reconfiguration,
    Redesign,
    RobustnessEstimate,
    Scores,
    Trial,
)
from robotrl.bench.journal.specs import ScriptSpec, is_own
from robotrl.body.description import Body
from robotrl.gait.family import GaitFamily
from robotrl.gait.gait import Gait
from robotrl.gait.named import NamedGait, Source
from robotrl.gait.reflex import Reflex
from robotrl.gait.space import SearchSpace

_FEWEST_JUDGED_WALKS = 4


@dataclass(frozen=True)
class CheckRound:
    """How many pairs a check set out to walk, and how many tries at a verdict failed before it."""

    most_pairs: int
    failed_tries: int = 0
    judged_pairs: int = 0  # of the longest verdict so far, which a correction may have undone

    def is_complete(self, pairs: int) -> bool:
        """Whether it ran to its end, so that nobody chose a lucky moment to stop."""
        return max(pairs, self.judged_pairs) >= self.most_pairs

    def after(self, comparison: Comparison | None) -> "CheckRound":
        """The round of another try, after this verdict or none.

        A try that showed a difference passes its risk on: if that was chance, the run has its
        false verdict already.
        """
        low, high = comparison.gain_interval if comparison else (0, 0)
        return replace(self, failed_tries=self.failed_tries + (low <= 0 <= high))


@dataclass
class _EarlierCheck:
    """A finished check that more trials came after."""

    places: range  # in the run's trials
    comparison: Comparison | None  # None once a correction or a new score has undone it
    engine: str | None
    round: CheckRound


class Run:
    """The state of a run, which changes only by applying its records in order."""

    def __init__(self, header: Header, folder: Path | None = None) -> None:
        self.header, self.folder = header, folder
        self.source_runs: dict[Source, Run | None] = {}  # those that have been looked for
        self.spec, self.config = header.spec, header.config
        self.budget = Budget(
            trials=header.trials, check_pairs=header.check_pairs, may_stop=header.may_stop
        )
        self.trials: list[Trial] = []  # void ones too, as corrected
        self.scored: dict[Phase, list[Trial]] = {phase: [] for phase in get_args(Phase)}
        self.scores: dict[int, float] = {}  # by trial number, if the objective is the user's own
        self.unscored: set[int] = set()  # trials that such an objective has yet to score
        self.corrected: list[int] = []  # trial numbers
        self.batteries: list[tuple[int, BatteryChange]] = []  # each with the trial that it follows
        self.battery_walks = 0
        self.notices: list[str] = []
        self.past_notices = 0  # how many of them came before the latest trial
        self.redesigned_after = 0  # this many trials, if it was
        self.choice: Choice | None = None
        self.comparison: Comparison | None = None
        self.check_round = CheckRound(header.check_pairs)
        self.predictions: Predictions | None = None
        self._outlooks: list[RobustnessEstimate] = []
        self.robot_time_s = 0.0
        self.falls = 0
        self.dead_end: str | None = None  # why resuming cannot help, while that is so
        self.fastest_m_s = 0.0  # forwards or backwards
        self._earlier_checks: list[_EarlierCheck] = []
        self.is_outdated = False  # its check is of the robot before a change, or ignored veer
        self._viewed: Run | None = None  # the run, if this is only a view of an earlier check
        self._recommended: Gait | None = None
        self._checks_from = self._baseline_from = self._body_from = 0  # places in `trials`

    @cached_property
    def space(self) -> SearchSpace:
        family = GaitFamily(self.header.body, self.header.playback)
        return SearchSpace(family, self.header.parameters, self.origin)

    @property
    def origin(self) -> Gait:
        """The gait that the search begins from: the chosen design, or else the start."""
        return self.choice.gait if self.choice else self.header.start

    @property
    def is_designed(self) -> bool:
        return bool(self.choice and self.choice.design)

    def informs_search(self, trial: Trial) -> bool:
        """Whether a method is told of the trial: it is the search's own, or of its origin."""
        if trial.outcome == "void" or trial.phase == "check":
            return False
        if trial.phase == "design":
            return trial.gait == self.origin
        return trial.phase == "search" or not self.is_designed or trial.gait == self.origin

    @property
    def whole(self) -> "Run":
        return self._viewed or self

    @property
    def present_trials(self) -> list[Trial]:
        """The trials since the robot was last adjusted."""
        return self.trials[self._body_from :]

    @property
    def is_searching(self) -> bool:
        return len(self.scored["search"]) < self.budget.trials

    @property
    def checked_gait(self) -> Gait | None:
        """The check's second gait, once it has walked that."""
        return next((trial.gait for trial in self.scored["check"] if trial.side), None)

    @property
    def tuned_gait(self) -> Gait | None:
        """The gait that the search ended on, once that is recorded."""
        return self.checked_gait or self._recommended

    @property
    def gait(self) -> Gait:
        """The tuned gait, and until there is one the search's best so far."""
        if tuned := self.tuned_gait:
            return tuned
        searches = self.scored["search"]
        proposal = searches[-1].proposal if searches else None
        if proposal:
            return self.space.gait(np.array(proposal.memory.get("best", proposal.centre)))
        if isinstance(self.spec, ScriptSpec) and searches:
            return max(searches, key=lambda trial: trial.long_walk_m_s).gait or self.header.start
        return self.origin

    @property
    def is_cut_off(self) -> bool:
        """Whether `gait` is a method's best so far, since its search never came to screen one."""
        searches = self.scored["search"]
        screens = self.header.format_version > 1  # before that, no search did
        return bool(screens and searches and searches[-1].proposal and not self.tuned_gait)

    @property
    def outlook(self) -> RobustnessEstimate | None:
        return next((each for each in self._outlooks if each.gait == self.gait), None)

    @property
    def start(self) -> NamedGait:
        return NamedGait("start", self.header.start, reflex=self.header.reflex)

    def sources_of(self, gait: NamedGait) -> list[Source]:
        """Where the gait came from, if it is the start or the existing gait."""
        given = [(self.header.start, self.header.source)]
        if against := self.spec.against:
            given.append((against.parameters or Gait(), against.source))
        own = gait.parameters if gait.has_parameters else None
        return [source for parameters, source in given if source and parameters == own]

    @property
    def reflex(self) -> Reflex | None:
        """The reflex that goes with `gait`. Only a steering run changes it."""
        latest_first = chain(reversed(self.scored["check"]), reversed(self.trials))
        steered = (trial.reflex for trial in latest_first if trial.reflex)
        return next(steered, self.header.reflex)

    @property
    def compared_gaits(self) -> tuple[NamedGait, NamedGait]:
        """The two sides of the check."""
        first_reflex = None if self.spec.trains_reflex else self.header.reflex
        start = NamedGait("start", self.header.start, reflex=first_reflex)
        first = self.spec.against.named(self.header.start) if self.spec.against else start
        return first, NamedGait("tuned", self.gait, reflex=self.reflex)

    @property
    def sides(self) -> tuple[str, str]:
        """The names of the check's gaits."""
        return ("existing", self.spec.sides[1]) if self.spec.against else self.spec.sides

    def side_name(self, trial: Trial) -> str:
        """The name of the gait that a trial outside the search walked."""
        return (self.sides if trial.phase == "check" else self.spec.sides)[trial.side]

    def at_earlier_checks(self) -> list["Run"]:
        """For each check that more trials came after, this run with that check as its own."""
        views = []
        for check in self._earlier_checks:
            places, comparison = check.places, check.comparison
            view, trials = copy(self), self.trials[places.start : places.stop]
            checks = [t for t in trials if t.phase == "check" and t.outcome != "void"]
            view.scored, view.comparison = self.scored | {"check": checks}, comparison
            view.check_round = check.round
            view.config = self.config.model_copy(update={"engine": check.engine})
            ignored_veer = comparison is not None and comparison.walks_s is None
            view.is_outdated = ignored_veer or places.stop <= self._body_from
            view._viewed = self.whole
            views.append(view)
        return views

    def apply(self, record: Event) -> None:
        self.dead_end = record.text if isinstance(record, Notice) and record.is_dead_end else None
        match record:
            case Trial():
                self.robot_time_s += record.robot_time_s
                self.battery_walks += record.robot_time_s > 0
                self.trials.append(record)
                self.past_notices = len(self.notices)
                if record.phase == "search":
                    self._recommended = None
                self._count(len(self.trials) - 1)
                self._forget_score(record)
            case Scores():
                if record.values.keys() & self.scores.keys():  # every verdict must be given again
                    self._withdraw_verdict(is_new_try=True)
                    for check in self._earlier_checks:
                        self._withdraw_earlier_verdict(check, is_new_try=True)
                self.scores |= record.values
                self.unscored -= record.values.keys()
            case Correction():
                self._correct(record)
            case Budget():
                before, self.budget = self.budget, record
                if record.trials > before.trials or record.checks_again:  # of another gait
                    self._set_check_aside()
                most_pairs = max(self.check_round.most_pairs, record.check_pairs)
                self.check_round = replace(self.check_round, most_pairs=most_pairs)
            case BatteryChange():
                self.batteries.append((len(self.trials), record))
                self.battery_walks = 0
            case Reconfiguration():
                self.config = record.config
                if record.body:
                    self._change_body(record.body)
            case Notice():
                self.notices.append(record.text)
            case Redesign():
                self.spec = self.spec.model_copy(update={"designs": record.designs})
                self.redesigned_after = len(self.trials)
            case Choice():
                self.choice = record
                vars(self).pop("space", None)
            case Recommendation():
                self._recommended = record.gait
            case RobustnessEstimate():
                self._outlooks.append(record)
            case Predictions():
                self.predictions = record
            case Comparison():
                self.comparison = record
                pairs = max(self.check_round.judged_pairs, record.pairs)
                self.check_round = replace(self.check_round, judged_pairs=pairs)

    def _count(self, place: int) -> None:
        trial = self.trials[place]
        self.falls += trial.fell
        self.fastest_m_s = max(self.fastest_m_s, abs(trial.speed_m_s))
        if trial.outcome == "void" or (trial.phase == "check" and place < self._checks_from):
            return
        is_outdated = trial.phase == "baseline" and place < self._baseline_from
        self.scored["reference" if is_outdated else trial.phase].append(trial)

    def _forget_score(self, trial: Trial) -> None:
        self.scores.pop(trial.number, None)
        self.unscored.discard(trial.number)
        if is_own(self.spec.objective) and trial.outcome == "walked":
            self.unscored.add(trial.number)

    def _recount(self) -> None:
        self.scored = {phase: [] for phase in self.scored}
        self.falls, self.fastest_m_s = 0, 0.0
        for place in range(len(self.trials)):
            self._count(place)

    def _set_check_aside(self) -> None:
        self._recommended = None
        if self.comparison:
            places = range(self._checks_from, len(self.trials))
            check = _EarlierCheck(places, self.comparison, self.config.engine, self.check_round)
            self._earlier_checks.append(check)
        if self.comparison or len(self.scored["check"]) >= _FEWEST_JUDGED_WALKS:
            self.check_round = self.check_round.after(self.comparison)
        self.check_round = CheckRound(self.budget.check_pairs, self.check_round.failed_tries)
        self._checks_from, self.scored["check"], self.comparison = len(self.trials), [], None

    def _change_body(self, body: Body) -> None:
        """Adopts an adjusted robot, which must walk the baseline and the check again."""
        self.header = self.header.model_copy(update={"body": body})
        vars(self).pop("space", None)
        self._body_from = len(self.trials)
        self._set_check_aside()
        if self.is_searching:
            self._baseline_from = len(self.trials)
            self._recount()

    def _correct(self, correction: Correction) -> None:
        place, check_has_begun = correction.number - 1, bool(self.scored["check"])
        changes = correction.model_dump(
            include={"outcome", "speed_m_s", "turn_rad_s"}, exclude_none=True
        )
        if correction.turn_rad_s is not None:
            changes["heading_drift_rad"] = correction.turn_rad_s * self.trials[place].stride_time_s
        trial = self.trials[place].model_copy(
            update=changes | {"reason": "corrected by the operator"}
        )
        self.trials[place] = trial
        self.corrected.append(trial.number)
        self._forget_score(trial)
        self._recount()
        if trial.phase in ("baseline", "design") and not (self.scored["search"] or check_has_begun):
            self.choice = self._recommended = None  # it rested on that trial
            vars(self).pop("space", None)
            if place < self.redesigned_after:  # so did the twins
                self.spec, self.redesigned_after = self.header.spec, 0
        elif trial.phase == "search" and check_has_begun:
            # One more search trial would change the gait that is being checked.
            self.budget = self.budget.model_copy(update={"trials": len(self.scored["search"])})
        elif trial.phase == "check" and place >= self._checks_from:
            # A mended reading is what the check should have had. Discarding a walk is a choice.
            self._withdraw_verdict(is_new_try=trial.outcome == "void")
        elif trial.phase == "check":
            for check in self._earlier_checks:
                if place in check.places:
                    self._withdraw_earlier_verdict(check, is_new_try=trial.outcome == "void")

    def _withdraw_verdict(self, is_new_try: bool) -> None:
        if self.comparison and is_new_try:
            self.check_round = self.check_round.after(self.comparison)
        self.comparison = None

    def _withdraw_earlier_verdict(self, check: _EarlierCheck, is_new_try: bool) -> None:
        """Has a check judged again. A second try takes its turn after all the run's others."""
        if check.comparison and is_new_try and check.round.after(check.comparison) != check.round:
            tries = self.check_round.failed_tries + bool(self.scored["check"])
            check.round = replace(check.round, failed_tries=tries)
            self.check_round = replace(self.check_round, failed_tries=tries + 1)
        check.comparison = None
