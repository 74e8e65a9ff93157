import sys

import pytest

from robotrl.bench.measure.camera.setup import load_setup
from robotrl.body.description import load_body
from robotrl.errors import InputError, without_passwords
from robotrl.setup.camera import describe_setup, save_setup

ADDRESSES = [
    "rtsp://me:hunter2@camera.invalid:554/main",
    "rtsp://a_rather_long_name_of_mine:hun@ter2/hunter2@camera.invalid",
    "http://camera.invalid/video.cgi?user=me&pwd=hunter2",
    "rtsp://camera.invalid/user=me_password=hunter2_channel=1",
]


@pytest.mark.skipif(sys.platform == "win32", reason="a file takes its folder's permissions")
@pytest.mark.parametrize("address", ADDRESSES)
def test_only_its_owner_can_read_a_camera_file_with_a_password(address, tmp_path):
    setup = describe_setup(None, {"source": "twin"}, load_body("quad12"))
    save_setup(setup.model_copy(update={"source": address}), path := tmp_path / "camera.yaml")
    assert path.stat().st_mode & 0o777 == 0o600
    path.chmod(0o644)
    assert load_setup(path).source == address and path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("address", ADDRESSES)
def test_no_message_repeats_a_password(address, inline_cli, tmp_path):
    (path := tmp_path / "camera.yaml").write_text(f"source: {address}: [")
    with pytest.raises(InputError, match="line 1") as refusal:
        load_setup(path)
    misplaced = inline_cli("camera", "--camera", address).stderr
    assert "cannot be read" in misplaced and "hun" not in misplaced + str(refusal.value)


def test_other_addresses_and_names_stay_whole():
    text = r"ssh://pi@robot.local:22, mine.py:score, C:\runs\a and power_w<=4"
    assert without_passwords(text) == text
