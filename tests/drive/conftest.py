import pytest

from robotrl.gait.rough_set import rough_set
from robotrl.gait.set_file import gait_set_text
from tests.support import space_of


def cautious_set(robot):
    family = space_of(robot).family
    level = family.level_start
    return rough_set(family, family.start, [0.4], level)


@pytest.fixture(scope="session")
def gait_set():
    """Unmeasured, so its speeds are only nominal. It costs no walk."""
    return cautious_set("quad12")


@pytest.fixture
def set_file(gait_set, tmp_path):
    (path := tmp_path / "set.yaml").write_text(gait_set_text(gait_set, "quad12", ""))
    return path
