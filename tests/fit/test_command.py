import json

import numpy as np
import pytest

import robotrl
from robotrl.gait.file import read_gait
from robotrl.runs.fit import fit
from robotrl.ui.fit import fit_facts
from tests.fit.tables import one_cycle_s, pronk, save, table_of, uneven_s
from tests.support import BRISK, space_of


@pytest.fixture
def space():
    return space_of("quad12")


@pytest.fixture
def log(space, tmp_path):
    gait = space.start | {"period_s": 0.7, "stride_m": 0.06}
    times_s = uneven_s(2.7, np.random.default_rng(0))
    return save(tmp_path / "log.csv", space, table_of(space, gait, times_s, noise_deg=0.5))


def test_fit_plots_reports_and_writes(inline_cli, log, space, tmp_path):
    done = inline_cli("fit", log, "--out", "gait.yaml", "--json")
    facts = json.loads(done.stdout)
    assert done.returncode == 0
    assert facts["expressible"]
    assert facts["period_s"] == pytest.approx(0.7, abs=0.002)
    assert read_gait(tmp_path / "gait.yaml", space.family).parameters == facts["gait"]
    assert f"{facts['rms_error_m'] * 1000:.1f} mm RMS" in done.stderr
    assert all(leg.name in done.stderr for leg in space.family.body.legs)
    assert sum("\u2800" < letter <= "\u28ff" for letter in done.stderr) > 100


def test_never_overwrites(log, space):
    before = log.read_bytes()
    with pytest.raises(robotrl.InputError, match="already exists"):
        fit(space.family.body, log, log)
    assert log.read_bytes() == before


def test_names_columns_that_match_no_joint(log, space, tmp_path):
    log.write_text(log.read_text().replace("left_front_knee", "elbow"))
    with pytest.raises(robotrl.InputError, match=r"left_front_knee.*elbow_deg"):
        fit(space.family.body, log, tmp_path / "gait.yaml")
    assert not (tmp_path / "gait.yaml").exists()


def test_an_unclear_unit_is_asked_for_and_the_flags_settle_it(inline_cli, tmp_path):
    space = space_of("bittle")
    table = table_of(space, space.start, one_cycle_s(space.start))
    header = ",".join(["stamp", *space.family.body.joint_names, "volts"])
    rows = np.column_stack([table.times_s * 1000, table.angles_rad, table.times_s])
    np.savetxt(path := tmp_path / "log.csv", rows, "%.4f", ",", header=header)
    with pytest.raises(robotrl.InputError, match="--time-unit"):
        fit(space.family.body, path, tmp_path / "gait.yaml")
    with pytest.raises(robotrl.InputError, match="--angle-unit"):
        fit(space.family.body, path, tmp_path / "gait.yaml", time_unit="ms")
    flags = ("--robot", "bittle", "--time-unit", "ms", "--angle-unit", "RAD", "--json")
    facts = json.loads(inline_cli("fit", path, "--out", "gait.yaml", *flags).stdout)
    assert facts["gait"] == pytest.approx(space.as_played(space.start), abs=0.005)
    assert facts["notes"] == ["Skipped, as neither the time nor a joint: 'volts'."]


def test_tune_starts_from_the_fit(space, tmp_path):
    times_s = uneven_s(2.7, np.random.default_rng(0))
    table = table_of(space, space.start | BRISK, times_s, noise_deg=0.5)
    log = save(tmp_path / "log.csv", space, table)
    first = robotrl.tune(start=log, trials=1, check_pairs=0).trials[0]
    assert first.gait["stride_m"] == pytest.approx(BRISK["stride_m"], abs=0.002)
    assert first.gait["period_s"] == pytest.approx(BRISK["period_s"], abs=0.002)


def test_a_gait_outside_the_family_is_marked_and_not_tuned(space, tmp_path):
    table = table_of(space, space.start, one_cycle_s(space.start), warp=pronk)
    path, out = save(tmp_path / "pronk.csv", space, table), tmp_path / "gait.yaml"
    assert not fit_facts(fit(space.family.body, path, out))["expressible"]
    assert "# The gait family cannot express" in out.read_text()
    with pytest.raises(robotrl.InputError, match="robotrl fit"):
        robotrl.tune(start=path)
