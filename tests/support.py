"""A scripted operator, and short runs on the twin."""

from collections import deque
from functools import cache

from robotrl.assembly.options import describe_bench
from robotrl.bench.operator import Operator, Order
from robotrl.body.description import load_body
from robotrl.gait.family import GaitFamily
from robotrl.gait.space import SearchSpace
from robotrl.workflows import tune as tuning


@cache
def space_of(robot):
    return SearchSpace(GaitFamily(load_body(robot)))


class Script(Operator):
    """`orders` maps a count of trials to what the operator does once that many are done."""

    def __init__(self, answers=(), orders=None):
        self.answers, self.orders = deque(answers), dict(orders or {})
        self.said, self.asked, self.requests = [], [], []

    def attending(self, run):
        self.run = run
        return super().attending(run)

    def say(self, text):
        self.said.append(text)

    def ask(self, question):
        self.asked.append(question)
        return self.answers.popleft()

    def order(self, request):
        self.requests.append(request)
        order = self.orders.pop(len(self.run.trials), Order.GO)
        if isinstance(order, BaseException):
            raise order
        return order


def short_run(
    operator=None, folder=None, *, trials=4, method="pooled", pairs=2, yes=False, **bench
):
    wishes = tuning.TuneOptions(method, trials, check_pairs=pairs)
    setup = describe_bench(**{"walk_s": 1, "yes": yes} | bench)
    return tuning.tune(setup, wishes, folder, operator or Operator())


def table_text(space, cycle, delimiter=",", unit="deg"):
    factor = {"deg": 57.29577951308232, "rad": 1}[unit]
    rows = [["time_s", *(f"{name}_{unit}" for name in space.family.body.joint_names)]]
    for frame, pose in enumerate(cycle.angles_rad):
        time_s = frame * cycle.period_s / len(cycle.angles_rad)
        rows.append([f"{value:.6f}" for value in (time_s, *(pose * factor))])
    return "".join(delimiter.join(row) + "\n" for row in rows)
