from pathlib import Path
from pkgutil import resolve_name

import mujoco
import pytest

from robotrl.body.description import load_body
from robotrl.setup.import_model import write_from_urdf
from robotrl.setup.servo_sheet import choose_servo
from robotrl.setup.urdf.importer import import_urdf
from robotrl.setup.urdf.overrides import Overrides


@pytest.fixture
def out(tmp_path):
    return tmp_path / "imported.yaml"


@pytest.fixture
def imported(out):
    """The robot as read back from the file written, and all that the import said."""

    def run(urdf, servo="mg90s", torque_n_m=1.0, **overrides):
        out.unlink(missing_ok=True)
        chosen = choose_servo(servo, torque_n_m, None)
        body, found, guessed, _ = write_from_urdf(urdf, chosen, Overrides(**overrides), out)
        assert load_body(out).legs[0].foot_m == body.legs[0].foot_m
        return load_body(out), "\n".join(found + guessed)

    return run


@pytest.fixture
def drafted():
    """The robot and the notes on it before a stance is chosen, which is far quicker."""

    def run(urdf, servo="mg90s", **overrides):
        result = import_urdf(urdf, "r", choose_servo(servo, None, None), Overrides(**overrides))
        return result.stances.draft, result.notes.explaining("\n".join(result.notes.found))

    return run


@pytest.fixture
def in_process(monkeypatch):
    """Models are converted in this process, which spares starting another for each."""

    def read(reader, path, _limit_s=None):
        return resolve_name(f"robotrl.setup.urdf.{reader}")(path)

    for module in ("importer", "shapes"):
        monkeypatch.setattr(f"robotrl.setup.urdf.{module}.read_in_child", read)
    yield
    mujoco.set_mju_user_warning(None)


@pytest.fixture
def pybullet_models():
    return Path(pytest.importorskip("pybullet_data").getDataPath())
