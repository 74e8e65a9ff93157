from types import SimpleNamespace

import pytest

from robotrl.bench.journal.records import BenchConfig
from robotrl.body.description import load_body
from robotrl.errors import InputError
from robotrl.runs.changes import changed_robot
from robotrl.runs.robots import ResolvedRobot
from tests.linkage.robots import linked


def test_a_new_linkage_ends_a_robots_run_and_its_new_limits_do_not(tmp_path):
    def resumed(then, now):
        run = SimpleNamespace(header=SimpleNamespace(body=then))
        return changed_robot(run, tmp_path, ResolvedRobot(now), BenchConfig(port="COM3"))[0]

    for then, now in ((load_body("quad12"), linked()), (linked(), linked(ratio=0.5))):
        with pytest.raises(InputError, match=r"knee.linkage.*earlier trials do not hold"):
            resumed(then, now)
    assert resumed(linked(), linked(max_deg=60)) == linked(max_deg=60)
