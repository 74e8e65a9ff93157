"""Runs of the finite-difference methods on a made-up hill, by the real plan and with no walking."""

from types import SimpleNamespace

import numpy as np

from robotrl.bench.journal.records import BatteryChange
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import TuneSpec, is_own
from robotrl.bench.journal.storage import Journal
from robotrl.bench.scoring import score_own_objective
from robotrl.learn.gradient import Gradient
from robotrl.learn.kohl_stone import KohlStone
from robotrl.learn.lecture import Lecture
from robotrl.tuning.search import Search
from tests.report.runs import add_trial, made_up_header


class Hill:
    """A search whose second battery is weak, and whose robot falls if it steps too quickly."""

    def __init__(self, method="lecture", trials=60, objective="speed", **header):
        spec = TuneSpec(method=method, objective=objective, label=header.pop("label", None))
        spec = spec.model_copy(update={"designs": header.pop("designs", None)})
        self.run = Run(made_up_header(spec=spec, trials=trials, **header))
        self.journal, self._rng = Journal(self.run), np.random.default_rng(0)
        self.resume()

    def resume(self):
        """Starts a new plan, which knows only the journal."""
        family = self.run.space.family
        self.forecast = SimpleNamespace(
            strain=lambda gait: dict(gait)["stride_m"] / 0.065,
            effort=lambda _: {"servo_heat": 1.0},
            usual_heat=lambda _: 1.0,
            topples=lambda *_: False,
            stays_cool=lambda *_: True,
            judged_strain=lambda *given: 0.9 if self.forecast.stays_cool(*given) else 1.1,
            servo_heats=lambda cycles: np.ones((len(cycles), 1)),
            scout=lambda _: None,
        )
        bench = SimpleNamespace(
            family=family,
            config=self.run.config,
            plan_walk=lambda gait, _: SimpleNamespace(cycle=tuple(gait.parameters.items())),
            refusal=lambda _: None,
            forecast=self.forecast,
        )
        rule = {"lecture": Lecture, "gradient": Gradient}.get(self.run.spec.method, KohlStone)
        self._plan = Search(bench, self.run.spec, rule)

    def next_task(self):
        return self._plan.next_task(self.journal)

    def conclude(self):
        self._plan.conclude(self.journal)

    def break_off(self):
        self._plan.break_off(self.journal)

    def walk(self, trials=1, **facts):
        run = self.run
        for _ in range(trials):
            if len(run.trials) == 25:
                run.apply(BatteryChange(cause="swap"))
            task = self.next_task()
            gait = task.gait.parameters
            speed_m_s = hill_speed_m_s(gait)
            speed_m_s *= self._rng.normal(0.7 if run.batteries else 1, 0.005)
            walk = {"speed_m_s": speed_m_s, "sway_rad": 0.003 / speed_m_s, "stride_time_s": 3}
            if gait["period_s"] < 0.5:
                walk = {"outcome": "fell", "reason": "tilted by 40 deg", "stride_time_s": 1}
            place = {"proposal": task.proposal, "side": task.side}
            add_trial(run, task.phase, gait, **place | walk | facts)
            if is_own(run.spec.objective):
                score_own_objective(self.journal, _far_from_zero, sorted(run.unscored))
        return self

    def search(self):
        while self.run.is_searching:
            self.walk()
        return self


def hill_speed_m_s(gait):
    return 2 * gait["stride_m"] / gait["period_s"] + gait["rear_lift_m"]


def _far_from_zero(trial):
    return 100 * trial.speed_m_s - 1000
