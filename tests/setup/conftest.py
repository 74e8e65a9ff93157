import pytest

from robotrl.setup.init import write_like


@pytest.fixture
def robot(tmp_path):
    """A user's own copy of quad12, not yet calibrated."""
    write_like("quad12", path := tmp_path / "robot.yaml")
    return path
