import robotrl
from robotrl.bench.journal.records import Trial
from robotrl.bench.journal.specs import Limit
from robotrl.bench.limits import is_clearly_met
from robotrl.bench.objectives import SPEED
from robotrl.learn import pooled


def test_a_search_stops_by_itself_unless_it_is_given_trials(tmp_path, monkeypatch, no_report):
    monkeypatch.setattr(pooled, "_PATIENCE", 2)
    # With only the period free, and hardly any room, there is nothing to gain.
    with robotrl.connect() as bench:
        params = {each.name: each.start for each in bench.parameters}
    params["period_s"] = (params["period_s"], params["period_s"] + 0.005)
    asked = {"params": params, "walk_s": 1, "world": "ideal", "method": "pooled"}
    stopped = robotrl.tune(out=tmp_path / "run", **asked)
    assert sum(trial.phase == "search" for trial in stopped.trials) == 3
    assert "stopped by itself after 3 trials" in (tmp_path / "run/journal.jsonl").read_text()
    for told in (
        robotrl.resume(tmp_path / "run", trials=5),
        robotrl.tune(trials=5, check_pairs=0, **asked),
    ):
        assert sum(trial.phase == "search" for trial in told.trials) == 5


def test_an_early_verdict_waits_while_a_limit_is_only_just_met():
    walks = [Trial(outcome="walked", power_w=power_w) for power_w in (3.7, 3.9, 4.1)]
    limits = [Limit(metric="power_w", relation="<=", bound=bound) for bound in (4.0, 5.0)]
    assert [is_clearly_met(limit, SPEED, walks) for limit in limits] == [False, True]
