import sys

import numpy as np
import pytest

from robotrl.errors import InputError
from robotrl.setup.urdf.child import read_in_child
from robotrl.setup.urdf.importer import read_robot
from tests.urdf.builder import Builder

LEG = """<xacro:macro name="leg" params="name x side:=1 *foot">
<xacro:property name="y" value="${side * sizes.hips['width'] / 2}"/>
<link name="${name}_thigh"><inertial><mass value="${2 ** -6}"/></inertial></link>
<link name="${name}_shank"><inertial><mass value="${max([0.01, 0.005])}"/></inertial>
<collision><xacro:insert_block name="foot"/><geometry><sphere radius="0.005"/></geometry>
</collision></link>
<joint name="${name + '_hip'}" type="revolute"><parent link="torso"/><child link="${name}_thigh"/>
<origin xyz="${x} ${y} 0"/><axis xyz="0 1 0"/><limit lower="${-pi / 2}" upper="${sizes.swing}"/>
</joint>
<joint name="${name.lower()}_knee" type="revolute"><parent link="${name}_thigh"/>
<child link="${name}_shank"/><origin xyz="0 0 ${-0.1 * math.sin(radians(30))}"/><axis xyz="0 1 0"/>
<limit lower="-2.5" upper="${0 if x > 0 else 0.1}"/></joint></xacro:macro>"""
ROBOT = """<xacro:arg name="mass" default="0.3"/>
<xacro:property name="sizes" value="${xacro.load_yaml('$(find dog)/config/sizes.yaml')}"/>
<xacro:include filename="$(find legs)/le*.xacro" ns="parts"/>
<xacro:include filename="$(find dog)/urdf/colours.xacro"/>
<link name="torso"><inertial><mass value="${$(eval mass) + $(optenv DOG_LOAD 0)}"/></inertial>
</link>
<xacro:macro name="pair" params="row x"><xacro:unless value="${row == 'middle'}">
<xacro:parts.leg name="${row}_left" x="${x}"><origin xyz="0 0 -0.06"/></xacro:parts.leg>
<xacro:parts.leg name="${row}_right" x="${x}" side="-1"><origin xyz="0 0 -0.06"/></xacro:parts.leg>
</xacro:unless></xacro:macro>
<xacro:pair row="front" x="0.06"/><xacro:pair row="middle" x="0"/><xacro:pair row="rear" x="-0.06"/>
"""


def write(path, inside):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'<robot xmlns:xacro="http://www.ros.org/wiki/xacro">{inside}</robot>')
    return path


def test_a_package_is_expanded_without_ros(drafted, tmp_path, monkeypatch):
    path = write(tmp_path / "dog-main/urdf/dog.urdf.xacro", ROBOT)
    write(tmp_path / "legs/leg.xacro", LEG)
    for package in ("dog-main", "legs"):
        (tmp_path / package / "package.xml").touch()
    (tmp_path / "dog-main/config").mkdir()
    (tmp_path / "dog-main/config/sizes.yaml").write_text("hips: {width: 0.08}\nswing: !degrees 80")
    (path.parent / "xacro.py").write_text("raise SystemExit('a module beside the model was run')")
    monkeypatch.chdir(path.parent)
    monkeypatch.setenv("DOG_LOAD", "1")
    body, said = drafted(path)
    hip, knee = body.legs[0].joints
    assert (hip.name, hip.min_deg, hip.max_deg) == ("front_left_hip", -90, 80)
    assert np.array([hip.origin_m, knee.origin_m, body.legs[0].foot_m]) == pytest.approx(
        np.array([[0.06, 0.04, 0], [0, 0, -0.05], [0, 0, -0.06]])
    )
    assert (len(body.legs), body.torso.mass_kg) == (4, 0.3)
    assert all(words in said for words in ("colours.xacro", "mass=0.3", "DOG_LOAD=0"))


OPEN = "open('made', 'w')"
TWICE = "".join(f'<xacro:property name="p{n + 1}" value="${{p{n}}}${{p{n}}}"/>' for n in range(40))
REFUSED = {
    f"${{{OPEN}}}": "'open' not defined",
    f"$(eval {OPEN})": "cannot be expanded",
    "${python.type(1)}": "'.type' is not available",
    "${[x.__class__ for x in [1]]}": "'.__class__' is not available",
    "${(lambda: 1)()}": "Lambda",
    "${'a'.format(1)}": "'.format' is not available",
    "${xacro.load_yaml.__self__}": "is not available",
    "${9 ** 9 ** 9}": "range",
    "${factorial(10 ** 9)}": "not defined",
    "${range(10 ** 9)}": "over the limit",
    "$(env HOME)": r"\$\(env HOME\) is not available",
    "$(arg size)": "argument 'size' a default",
    "${load_yaml('../private.yaml')}": "never read",
    "${load_yaml('notes.txt')}": "not a YAML file",
    '<xacro:include filename="../private.xacro"/>': "never read",
    '<xacro:include filename="../priv*"/>': "never read",
    '<xacro:include filename="$(find ..)/../private.xacro"/>': "never read",
    '<xacro:include filename=".hidden/part.xacro"/>': "never read",
    '<xacro:include filename="link.xacro"/>': "never read",
    '<xacro:include filename="entities.xacro"/>': "entities",
    '<xacro:include filename="r.xacro"/>': "limit of 200 includes",
    '<xacro:include filename="leg.xacro"/><xacro:leg/>': "leg.xacro, which cannot be found",
    '<xacro:macro name="m"><xacro:m/></xacro:macro><xacro:m/>': "without end",
    f'<xacro:property name="p0" value="ha"/>{TWICE}${{p40}}': "past the limit",
    '<link name="a"><inertial><mass value="${\'x\'}"/></inertial></link>': "link 'a': value",
}


@pytest.mark.parametrize("inside", REFUSED, ids=lambda inside: inside[:50])
def test_nothing_is_run_and_nothing_else_is_read(
    inside, drafted, in_process, tmp_path, monkeypatch
):
    path = write(tmp_path / "model/r.xacro", inside)
    write(tmp_path / "model/.hidden/part.xacro", "")
    (tmp_path / "model/link.xacro").symlink_to(write(tmp_path / "private.xacro", ""))
    for name in ("private.yaml", "model/notes.txt"):
        (tmp_path / name).write_text("a: 1")
    (tmp_path / "model/entities.xacro").write_text('<!DOCTYPE r [<!ENTITY e "1">]><robot/>')
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=f"xacro.*{REFUSED[inside]}"):
        drafted(path)
    assert not (tmp_path / "made").exists()


def test_the_home_folder_is_never_taken_for_a_package(in_process, tmp_path, monkeypatch):
    path = write(tmp_path / "robots/r.xacro", '<xacro:include filename="../part.xacro"/>')
    write(tmp_path / "part.xacro", '<link name="a"/>')
    assert read_robot(path)[0].all("link")
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    with pytest.raises(InputError, match="never read"):
        read_robot(path)


def test_a_refusal_comes_back_from_the_child(tmp_path):
    with pytest.raises(InputError, match="'width' is not defined"):
        read_robot(write(tmp_path / "r.xacro", "${width}"))


DOUBLING = "".join(
    f'<xacro:macro name="m{n}"><xacro:m{n + 1}/><xacro:m{n + 1}/></xacro:macro>' for n in range(40)
)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no timer of a process's work")
@pytest.mark.parametrize(
    "inside", [f'{DOUBLING}<xacro:macro name="m40"/><xacro:m0/>', "${round(1, -999999999)}", None]
)
def test_work_that_would_not_end_is_stopped(inside, tmp_path, monkeypatch):
    monkeypatch.setattr("robotrl.setup.urdf.child._WORK_S", 0.1)
    path = write(tmp_path / "r.xacro", inside or "")
    if not inside:
        path.write_text('<mujoco><worldbody><replicate count="999999999"/></worldbody></mujoco>')
    with pytest.raises(InputError, match="far more work to read than any robot needs"):
        read_robot(path)


def test_a_reader_that_does_not_answer_is_stopped(tmp_path):
    with pytest.raises(InputError, match="not read within the limit"):
        read_in_child("macros:expand", write(tmp_path / "r.xacro", ""), limit_s=0.01)


def test_prefixes_need_no_declaration(in_process, drafted, tmp_path):
    file = Builder(tmp_path, "cat")
    (tmp_path / "mass.xacro").write_text('<robot><xacro:property name="kg" value="0.3"/></robot>')
    file.edit('<robot name="r">', '<robot name="r"><xacro:include filename="mass.xacro"/>')
    assert drafted(file.edit('"0.25"', '"${kg}"'))[0].torso.mass_kg == 0.3
