"""What a user gets with no flags: the whole design, in the engine that they have."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from robotrl.bench.iterations import iteration_tables
from robotrl.bench.journal.storage import Reader
from robotrl.twin.population import plausible_twins, population_of
from tests.support import needs_pybullet

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("default design"), needs_pybullet]


def test_the_default_dry_run_designs_chooses_tunes_and_proves_a_cool_gait(
    inline_cli, tmp_path, monkeypatch
):
    monkeypatch.delenv("ROBOTRL_REHEARSE")
    monkeypatch.delenv("ROBOTRL_ENGINE")
    facts = json.loads(inline_cli("tune", "--out", "run", "--json").stdout)
    assert (facts["engine"], facts["verdict"], facts["falls"]) == ("pybullet", "faster", 0)
    assert facts["tuned_speed_m_s"] > 0.25 and facts["ratio"] > 2.5 and facts["walks"] <= 45
    assert re.search(r"format_version: 2", (tmp_path / "run/gait.yaml").read_text())
    assert (tmp_path / "run/iterations.csv").stat().st_size
    run = Reader(tmp_path / "run").run
    assert sum(each.fate == "taken" and not each.is_blocked for each in iteration_tables(run)) >= 2
    family = run.space.family
    twins = plausible_twins(family.body, 100, seed=99)
    fresh = population_of(family.body).walk_in_each(twins, family.cycle(run.gait), 3)
    assert (np.quantile([walk.heats.max() for walk in fresh], [0.5, 0.9]) <= [1, 1.2]).all()
    assert min(walk.ground_clearance_m for walk in fresh if not walk.fell) > -0.003
    assert sum(walk.fell for walk in fresh) <= 2


def test_a_robot_far_heavier_than_its_file_is_designed_again(inline_cli, monkeypatch):
    monkeypatch.delenv("ROBOTRL_REHEARSE")
    world = Path(__file__).parents[2] / "benchmarks/learning/worlds/heavy.yaml"
    facts = json.loads(inline_cli("tune", "--world", world, "--seed", 2003, "--json").stdout)
    assert any(each["name"].startswith("new ") and each["walks"] for each in facts["designs"])
    assert facts["verdict"] == "faster" and facts["tuned_speed_m_s"] > 0.06 and facts["ratio"] > 2.5
