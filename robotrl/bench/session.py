"""The loop that carries out a plan: wait for the operator, walk, record, recover, rest."""

import math
import time
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from robotrl.bench.control.steering import SteeringController
from robotrl.bench.corrections import ask_correction, typed_correction
from robotrl.bench.heat_budget import HeatBudget, longest_walk_s
from robotrl.bench.heat_memory import HeatMemory
from robotrl.bench.journal.records import BatteryChange, Event, Notice, Trial
from robotrl.bench.journal.storage import Journal
from robotrl.bench.measure.turning import fewest_cycles
from robotrl.bench.operator import Order
from robotrl.bench.plan import Plan, Task
from robotrl.bench.schedule import REST_S, duration, seconds_left, walks_left, walks_phrase
from robotrl.bench.scoring import score_own_objective
from robotrl.bench.trial import Bench
from robotrl.errors import (
    InputError,
    LinkLost,
    LowBattery,
    NeedsHands,
    Overheated,
    RobotError,
    VoidTrial,
)
from robotrl.gait.cycle import Cycle
from robotrl.gait.family import Unwalkable
from robotrl.hal.guard import Guard
from robotrl.hal.robot import STAYS_POWERED, Walk

LONG_REST_S = 20.0
WALKS_PER_LONG_REST = 10
_VOIDS_BEFORE_HELP = 3
_SWAP_RISE = 0.4  # of the span from low to full; a rested pack recovers far less
_GO = "Is the robot on the start line, with the way clear?"
_LAST_CALL = "That was the last walk: correct it if need be. The result comes next."


def run_plan(bench: Bench, journal: Journal, plan: Plan) -> None:
    """Carry out a plan with the operator looking on, having said how long it will take."""
    run, operator = journal.run, bench.operator
    with operator.attending(run):
        if walks_left(run):
            time = duration(seconds_left(run))
            operator.say(f"Walks to go: {walks_phrase(run)}. Expect about {time}.")
        for notice in bench.notices:
            operator.say(notice)
        Session(bench, journal).execute(plan)


class Session:
    """Walks the trials that a plan chooses, and sees the robot safely through each."""

    def __init__(self, bench: Bench, journal: Journal) -> None:
        self._bench, self._journal, self._run = bench, journal, journal.run
        self._operator, self._robot = bench.operator, bench.guard.robot
        self._request = _GO if bench.asks_to_go else None
        self._voids = 0
        self._memory = HeatMemory(bench.guard)
        self._rest_owed, self._budget = False, HeatBudget(self._memory.recall())
        self._tables: dict[int, Cycle | None] = {}  # by side: a record holds only parameters

    def execute(self, plan: Plan) -> None:
        self._carry_out(plan)
        while plan.goes_on(self._journal):
            self._carry_out(plan)

    def _carry_out(self, plan: Plan) -> None:
        while True:
            if objective := self._bench.own_objective:
                score_own_objective(self._journal, objective, sorted(self._run.unscored))
            task = plan.next_task(self._journal)
            self._operator.show()
            if task is None:
                attended = self._bench.asks_to_go and not self._bench.homing
                has_walked = self._rest_owed and self._operator.has_keys
                if self._await_go(plan, _LAST_CALL if attended and has_walked else None):
                    break
                continue
            if task.work:  # a fall must not wait for it, and a correction would waste it
                if self._await_go(plan, self._request):
                    task.work()
                continue
            try:
                if task.refusal:
                    raise Unwalkable(task.refusal)
                walk = self._bench.plan_walk(task.gait, self._run.fastest_m_s)
            except Unwalkable as error:
                if task.phase not in ("search", "design"):  # a 0 would decide the comparison
                    raise InputError(
                        f"{task.gait.name}: {error}. Choose a gentler gait, or if it is the "
                        "runway that is short, give a longer --runway."
                    ) from error
                self._record(task, Trial(outcome="rejected", reason=str(error)))
                continue
            self._shorten(walk, task)
            self._note_idle_reflex(task)
            self._rest(walk)
            if self._await_go(plan, self._request):
                self._walk(task, walk)
        plan.conclude(self._journal)
        self._operator.show()

    def _shorten(self, walk: Walk, task: Task) -> None:
        """Cuts a walk to what its task allows, and to what the servos can bear."""
        heats, period_s = self._bench.heats(walk), walk.cycle.period_s
        bearable_s = longest_walk_s(heats) - self._robot.ramps_s
        longest_s = min(bearable_s, math.inf if task.longest_s is None else task.longest_s)
        if bearable_s < walk.steady_cycles * period_s:
            self._note(
                f"{task.gait.name} may heat a servo by up to {heats.max():.0%} of what that can "
                f"sustain, so its walks are cut to {bearable_s:.0f} s."
            )
        fitting = int(min(longest_s / period_s, walk.steady_cycles))
        walk.steady_cycles = min(walk.steady_cycles, max(fitting, fewest_cycles(period_s)))

    def _note_idle_reflex(self, task: Task) -> None:
        reason = self._bench.cannot_steer if task.gait.reflex else None
        if reason:
            self._note(f"The gait walks without its steering reflex: {reason}.")

    def _note(self, text: str) -> None:
        if text not in self._run.notices:
            self._append(Notice(text=text))

    def _await_go(self, plan: Plan, request: str | None) -> bool:
        """Whether the operator said go. Any other order may change what comes next."""
        order = self._operator.order(request)
        if order is Order.BATTERY:
            self._swap()
        elif order is Order.FINISH:
            self._append(plan.cut_short(self._run))
        elif order is not Order.GO:
            self._correct(order)
        return order is Order.GO

    def _walk(self, task: Task, walk: Walk) -> None:
        bench, run = self._bench, self._run
        self._robot.begin_trial(len(run.trials) + 1, run.battery_walks)
        self._tables[task.side] = task.gait.table
        controller = bench.controller(task.gait, task.explore)
        # Beforehand, so that a walk that is cut off by Ctrl-C or a kill still counts.
        self._memory.keep(self._budget.warmest(bench.heats(walk), self._duration_s(walk)))
        began_s = time.monotonic()
        trial, trouble = bench.attempt(walk, controller)
        heats = np.maximum(bench.heats(walk), trial.servo_heat or 0.0)
        self._budget.add(heats, trial.robot_time_s, began_s)
        self._memory.keep(self._budget.warmest())
        if self._voltage_jumped(trial):
            self._swap()
        self._record(task, trial, controller)
        self._rest_owed = trial.robot_time_s > 0
        self._request = _GO if bench.asks_to_go and not bench.homing else None
        self._voids = self._voids + 1 if trouble else 0
        if trouble:
            self._recover(trouble, trial.robot_time_s > 0)
        elif trial.fell and bench.get_up:
            self._get_up(bench.get_up)
        elif trial.fell and not self._robot.simulated:
            powered = "" if self._robot.can_relax else f" {STAYS_POWERED}"
            self._call_for_help(
                NeedsHands(f"The robot fell. Check it, and put it on the start line.{powered}")
            )

    def _get_up(self, get_up: Callable[[Guard], None]) -> None:
        """The fall is already recorded. Only homing lets a real robot's bench have `get_up`."""
        try:
            get_up(self._bench.guard)
        except VoidTrial as trouble:
            if isinstance(trouble, NeedsHands) and self._robot.simulated:
                self._operator.say(f"{trouble} The twin is picked up.")
            self._recover(trouble, has_moved=True)
        else:
            self._operator.say("The robot fell, and got up.")

    def _recover(self, trouble: VoidTrial, has_moved: bool) -> None:
        guard = self._bench.guard
        if isinstance(trouble, LinkLost):
            self._operator.say(f"{trouble} Reconnecting.")
            self._reconnect()
        elif isinstance(trouble, Overheated):
            self._operator.say(f"{trouble} Waiting for that.")
            with suppress(LinkLost):  # the next attempt meets it, and reconnects
                guard.cool_down()
        elif isinstance(trouble, LowBattery):
            self._swap()
        stranded = has_moved and not self._bench.homing
        if self._voids >= _VOIDS_BEFORE_HELP or (
            not self._robot.simulated and (stranded or isinstance(trouble, NeedsHands))
        ):
            self._voids = 0
            self._call_for_help(trouble)
        elif self._request:
            self._request = f"{trouble} {_GO}"

    def _reconnect(self) -> None:
        while True:
            try:
                return self._bench.guard.reconnect()
            except RobotError as fault:
                if not self._operator.has_keys or not self._bench.asks_to_go:
                    raise
                self._operator.ask(f"{fault} Press Enter to try again")

    def _call_for_help(self, trouble: VoidTrial) -> None:
        """Calls for a person. Nothing more moves until one has seen to the robot."""
        if not self._operator.can_help:
            raise RobotError(str(trouble)) from trouble
        self._request = str(trouble) if isinstance(trouble, NeedsHands) else f"{trouble} {_GO}"
        latest = self._run.trials[-2:]
        if [trial.outcome for trial in latest if trial.stride_time_s] == ["void", "void"]:
            self._request += " If this gait is the cause, say that it fell."

    def _rest(self, walk: Walk) -> None:
        owed, self._rest_owed = self._rest_owed, False
        if self._bench.config.port is None:
            return
        # An operator who carries the robot back gives it longer rests than these anyway.
        tireless = self._bench.homing is not None and not self._robot.simulated
        is_long = tireless and self._run.battery_walks % WALKS_PER_LONG_REST == 0
        usual_s, began_s = owed * (LONG_REST_S if is_long else REST_S), time.monotonic()
        cooling_s = self._budget.rest_before_s(self._bench.heats(walk), self._duration_s(walk))
        rest_s = max(usual_s, cooling_s)
        if not rest_s:
            return
        if rest_s > usual_s:
            self._operator.say(f"The servos rest for {duration(rest_s)}, to cool.")
        try:
            self._robot.wait(rest_s)
            self._budget.add(0.0, rest_s, began_s)
        except LinkLost as trouble:
            self._recover(trouble, has_moved=False)

    def _duration_s(self, walk: Walk) -> float:
        return walk.steady_cycles * walk.cycle.period_s + self._robot.ramps_s

    def _correct(self, order: Order) -> None:
        """Corrects a trial: the latest for `fell` and `redo`, and for `correct` any."""
        run = self._run
        meant = run.trials if order is Order.CORRECT else run.trials[-1:]
        if not any(trial.stride_time_s for trial in meant):
            self._operator.say("There is no walk to correct.")
        elif order is not Order.CORRECT:
            self._append(typed_correction(run.trials[-1], order.name))
        elif correction := ask_correction(self._operator, run, self._tables):
            self._append(correction)

    def _voltage_jumped(self, trial: Trial) -> bool:
        """Whether the voltage rose by so much that the battery must have been swapped."""
        battery, run = self._bench.family.body.battery, self._run
        if not (battery and run.battery_walks and trial.battery_v):
            return False
        before_v = next((each.battery_v for each in reversed(run.trials) if each.battery_v), None)
        return before_v is not None and trial.battery_v - before_v > _SWAP_RISE * (
            battery.full_v - battery.low_v
        )

    def _swap(self) -> None:
        if self._run.battery_walks:  # or else it is the same swap, mentioned twice
            self._append(BatteryChange(cause="swap"))

    def _record(
        self, task: Task, trial: Trial, controller: SteeringController | None = None
    ) -> None:
        """Gives the trial its place in the run, and appends it."""
        run, gait = self._run, task.gait
        place = {
            "number": len(run.trials) + 1,
            "phase": task.phase,
            "side": task.side,
            "gait": run.space.family.as_played(gait.parameters) if gait.has_parameters else None,
            "battery": len(run.batteries),
            "battery_walks": run.battery_walks,
            "proposal": task.proposal,
            "reflex": controller.reflex if controller else None,
            "steps": controller.steps() if controller else None,
        }
        self._append(Trial.model_validate(dict(trial) | place))

    def _append(self, record: Event) -> None:
        self._journal.append(record)
        self._operator.show()
