import pytest

import robotrl


@pytest.mark.slow
@pytest.mark.parametrize(("objective", "seed"), [("left", 0), ("right", 2)])
def test_the_start_of_a_spin_stays_on_its_feet(objective, seed):
    tuned = robotrl.tune(objective=objective, seed=seed, trials=1, check_pairs=0)
    assert [trial.outcome for trial in tuned.trials[:3]] == ["walked"] * 3
