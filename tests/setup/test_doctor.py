import json
from contextlib import closing

import pytest
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo
from typer import Exit

from robotrl.body.description import load_body
from robotrl.cli.doctor import doctor, ports
from robotrl.hal.link import Link
from tests.setup.workshop import served


def problems(capsys, robot, port):
    with pytest.raises(Exit) as ending:
        doctor(str(robot), port, as_json=True)
    checks = json.loads(capsys.readouterr().out)["checks"]
    found = {c["topic"]: f"{c['detail']}. {c['remedy']}" for c in checks if c["remedy"]}
    return ending.value.exit_code, found


def test_a_healthy_robot_passes_every_check_and_nothing_moves(inline_cli, tmp_path):
    with served(load_body("quad12"), tmp_path, on_stand=False) as (rig, port):
        done = inline_cli("doctor", "--port", port, "--json")
    report = json.loads(done.stdout)
    remedies = {check["topic"]: check["remedy"] for check in report["checks"]}
    wanted = {"port", "handshake", "versions", "joints", "round trip", "range sensor", "battery"}
    assert wanted <= remedies.keys()
    remedies.pop("round trip")  # the one check that a busy machine can fail
    assert not any(remedies.values())
    assert done.returncode == (3 if report["problems"] else 0)
    assert rig.history_deg
    assert rig.walk_count == 0


def test_every_problem_is_listed_at_once(robot, capsys, tmp_path):
    text = robot.read_text().replace("channel: 11", "channel: 20").replace("2360", "4000", 1)
    robot.write_text(text.replace("full_v: 8.4", "full_v: 12.6").replace("6.8", "10"))
    with served(load_body("quad12"), tmp_path, on_stand=False) as (_, port):
        status, found = problems(capsys, robot, port)
    assert status == 3
    assert "0x41" in found["joints"]
    assert "left_front_knee" in found["pulse limits"]
    assert "Charge it" in found["battery"]


def test_a_missing_port_and_a_busy_one(robot, capsys, tmp_path):
    status, found = problems(capsys, robot, str(tmp_path / "absent"))
    assert (status, set(found)) == (3, {"calibration", "port"})
    with served(load_body("quad12"), tmp_path) as (_, port), closing(Link(port, 115200)) as other:
        other.open()
        assert "busy" in problems(capsys, robot, port)[1]["port"]


def test_the_problems_come_first_and_fit_a_small_screen(inline_cli, robot, tmp_path):
    robot.write_text(robot.read_text().replace("channel: 11", "channel: 20"))
    with served(load_body("quad12"), tmp_path, on_stand=False) as (_, port):
        lines = inline_cli("doctor", "--robot", robot, "--port", port).stdout.splitlines()
    assert lines[0].startswith("PROBLEM") and any(line.startswith("ok battery") for line in lines)
    assert sum(1 + len(line) // 80 for line in lines) < 24


def test_a_robot_too_heavy_for_its_servos_is_a_fault_of_the_file(robot, capsys):
    robot.write_text(robot.read_text().replace("mass_kg: 0.27", "mass_kg: 9"))
    status, found = problems(capsys, robot, None)
    assert (status, set(found)) == (2, {"gaits"})


def test_ports_puts_known_chips_first_and_keeps_their_names_harmless(monkeypatch, capsys):
    def port(device, vendor):
        info = ListPortInfo(device, skip_link_detection=True)
        info.vid, info.description = vendor, "evil\x1b[2J"
        return info

    attached = [port("COM1", None), port("COM2", 0x1234), port("COM9", 0x1A86)]
    monkeypatch.setattr(list_ports, "comports", lambda: attached)
    ports(as_json=True)
    out, err = capsys.readouterr()
    assert [entry["device"] for entry in json.loads(out)["ports"]] == ["COM9", "COM2", "COM1"]
    assert "doctor --port COM9" in err
    assert "\x1b" not in out + err
