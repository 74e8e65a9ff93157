import shutil
from pathlib import Path

import pytest

from robotrl.workflows.init import write_like


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    write_like("quad12", path := tmp_path_factory.mktemp("original") / "robot.yaml")
    return path


@pytest.fixture
def robot(original, tmp_path):
    """A user's own copy of quad12, not yet calibrated."""
    return Path(shutil.copy(original, tmp_path))
