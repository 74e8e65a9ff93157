import json
from contextlib import nullcontext

import numpy as np
import pytest

import robotrl
from robotrl.bench.journal import storage
from robotrl.bench.journal.records import BenchConfig, Predictions, Reconfiguration
from robotrl.bench.operator import Operator
from robotrl.cli.identify import identify as command
from robotrl.files.outputs import Outputs
from robotrl.learn.inversion import Belief, refined
from robotrl.runs import report
from robotrl.tuning import identify
from robotrl.twin.pool import TwinPool
from robotrl.twin.world import load_world
from robotrl.ui.wording import prediction_sentences, run_lines
from tests.support import short_run

TIRED = load_world("lab").model_copy(update={"servo_speed_scale": 0.75, "servo_band_scale": 2.2})


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("identify") / "run"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(report, "write_report", lambda *_: None)
        return folder, short_run(folder=folder, trials=8, robot="bittle", world=TIRED)


def test_a_dry_run_gives_the_range_to_expect_of_real_servos(stored):
    low, high = stored[1].outlook.values
    assert 0 <= low < stored[1].comparison.values[1] < high
    assert f"expect its speed to be {low:.3f} to {high:.3f} m/s" in " ".join(run_lines(stored[1]))


def test_it_finds_softer_servos_and_predicts_held_out_gaits_better(stored, monkeypatch, capsys):
    monkeypatch.setattr(identify, "STEPS", 1)
    monkeypatch.setattr(identify, "SAMPLES", 24)
    monkeypatch.setattr(identify, "_PREDICTING_TWINS", 1)
    monkeypatch.setattr(identify, "on_every_core", lambda family: nullcontext(TwinPool(family)))
    folder, out = stored[0], stored[0].with_name("world.yaml")
    command(folder, out, as_json=True)
    facts = json.loads(capsys.readouterr().out)
    assert facts["error_after_m_s"] < facts["error_before_m_s"]
    assert load_world(out).servo_band_scale > 1.2
    assert "servo_delay_scale" in facts["unsettled"]
    assert "fitted" in out.with_name("world-fit.svg").read_text()
    assert len(storage.Reader(folder).run.predictions.after_m_s) == facts["held_out_gaits"] == 3
    with pytest.raises(robotrl.InputError, match=r"world\.yaml"):
        command(folder, out)


def test_too_few_walks_are_refused(tmp_path, no_report):
    short_run(folder=tmp_path / "run", trials=2, pairs=0)
    with pytest.raises(robotrl.InputError, match=r"8 different gaits.* has 3.*--trials 7"):
        identify.identify(tmp_path / "run", tmp_path / "world.yaml", Operator())
    assert not (tmp_path / "world.yaml").exists()


def test_a_twin_that_predicts_badly_is_said_not_to_describe_the_robot():
    def says_so(after_m_s):
        predictions = Predictions(
            measured_m_s=[0.1, 0.3], before_m_s=[0.2, 0.5], after_m_s=after_m_s
        )
        return "does NOT describe" in " ".join(prediction_sentences(predictions))

    assert [says_so(each) for each in (None, [0.2, 0.2], [0.11, 0.28])] == [True, True, False]


def test_the_report_of_a_run_on_a_port_plots_predictions(tmp_path):
    run = short_run(trials=2, pairs=0)
    run.apply(Reconfiguration(config=BenchConfig(port="COM7")))
    page = report.write_report(run, tmp_path, Outputs(tmp_path, print)).read_text()
    assert "predicted speed, m/s" in page and "On 3 gaits" in page


def test_the_fits_ranges_cover_the_truth_and_leave_open_what_the_readings_do():
    rng, prior, inside = np.random.default_rng(0), Belief(np.zeros(3), np.eye(3)), []
    slopes = np.column_stack([rng.normal(size=(20, 2)), np.zeros(20)])

    def rough_model(samples):
        return samples @ slopes.T + rng.normal(0, 0.3, (len(samples), 20))

    for truth in rng.normal(size=(100, 3)):
        readings, draws = rough_model(truth[None])[0], rng.normal(size=(30, 3))
        belief = refined(prior, prior, rough_model, readings, 0.01 * np.eye(20), draws)
        sds = np.sqrt(np.diag(belief.covariance))
        inside.append(np.abs(belief.mean - truth) < 1.645 * sds)
        assert sds[:2].max() < 0.2 and sds[2] > 0.5
    assert 0.75 < np.mean(inside) < 0.97
