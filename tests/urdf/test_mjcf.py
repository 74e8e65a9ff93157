import mujoco
import numpy as np
import pytest
import trimesh

from robotrl.body.kinematics import Kinematics
from robotrl.errors import InputError

# Two joints in one body, an offset shaft, a turned frame, a `ref`, and angles in degrees.
LEG = """<body name="{n}_thigh" pos="{x} {y} 0" childclass="leg">
<joint name="{n}_roll" axis="1 0 0" range="-30 30"/><joint name="{n}_hip" pos="0 0 -0.01"/>
<geom fromto="0 0 0 0 0 -0.06"/>
<frame pos="0 0 -0.06" euler="0 -90 0"><body name="{n}_shank">
<joint name="{n}_knee" ref="-90" range="-150 -10"/><geom fromto="0 0 0 0 0 -0.07"/>
<site name="{n}_toe" pos="0 0 -0.07"/></body></frame></body>"""
PLACES = {"fl": (0.07, 0.04), "fr": (0.07, -0.04), "br": (-0.07, -0.04), "bl": (-0.07, 0.04)}
SERVO = '<position joint="{0}_roll"/><position joint="{0}_hip"/>'
SERVO += '<position joint="{0}_knee" ctrlrange="-2.5 0"/>'
DOG = f"""<mujoco><compiler meshdir="parts"/>
<default><default class="leg"><joint axis="0 1 0" range="-80 80"/>
<geom type="capsule" size="0.005" mass="0.02"/></default></default>
<asset><mesh file="torso.stl" scale="0.001 0.001 0.001"/></asset>
<worldbody><body name="torso" pos="1 2 0.3"><freejoint/><geom type="mesh" mesh="torso"/>
{"".join(LEG.format(n=n, x=x, y=y) for n, (x, y) in PLACES.items())}</body></worldbody>
<actuator>{"".join(map(SERVO.format, PLACES))}</actuator></mujoco>"""
SCENE = """<mujoco><include file="dog.xml"/>
<extension><plugin plugin="nobody.has.this"/></extension>
<asset><texture name="t" file="absent.png"/><material name="m" texture="t"/></asset>
<worldbody><light/><geom type="plane" size="1 1 1" material="m"/>
<body name="ball"><freejoint/><geom size="0.5"/></body></worldbody></mujoco>"""
TORSO_KG = 1000 * 0.16 * 0.07 * 0.03


@pytest.fixture
def dog(tmp_path):
    (tmp_path / "model/parts").mkdir(parents=True)
    trimesh.creation.box([160, 70, 30]).export(tmp_path / "model/parts/torso.stl")

    def write(old="", new=""):
        assert old in DOG
        (path := tmp_path / "model/dog.xml").write_text(DOG.replace(old, new, 1))
        return path

    return write


@pytest.mark.usefixtures("formula_start")
def test_feet_move_as_mujoco_moves_them(dog, imported):
    path = dog()
    (scene := path.with_name("scene.xml")).write_text(SCENE)
    body, said = imported(scene)
    model = mujoco.MjModel.from_xml_path(str(path))
    data, theirs = mujoco.MjData(model), []
    poses = np.random.default_rng(0).uniform(body.min_rad, body.max_rad, (5, 12))
    for pose in poses:
        for name, angle in zip(body.joint_names, pose, strict=True):
            data.joint(name).qpos = angle
        mujoco.mj_kinematics(model, data)
        theirs.append([data.site(f"{leg}_toe").xpos.copy() for leg in PLACES])
    assert np.ptp((Kinematics(body).feet(poses) - theirs).reshape(-1, 3), axis=0).max() < 2e-4
    assert body.torso.mass_kg == pytest.approx(TORSO_KG)
    assert (body.torso.length_m, body.legs[0].foot_radius_m) == (0.16, 0.005)
    limits = [(joint.min_deg, joint.max_deg) for joint in body.legs[0].joints]
    assert limits == [(-30, 30), (-80, 80), (-143.23, -10)]
    assert "keeps the servos cool" in said


@pytest.mark.parametrize("cause", ["missing", "damaged"])
def test_an_unread_mesh_does_not_take_its_mass_away(cause, dog, drafted, in_process):
    mesh = dog().parent / "parts/torso.stl"
    mesh.unlink() if cause == "missing" else mesh.write_text("version https://git-lfs")
    body, said = drafted(dog())
    assert f"torso.stl ({cause})" in said
    assert "masses are missing" in said
    assert body.mass_kg == pytest.approx(TORSO_KG + 8 * 0.02, rel=0.1)  # by its size
    body, said = drafted(dog('mesh="torso"', 'mesh="torso" mass="0.4"'))
    assert (body.torso.mass_kg, "masses are missing" in said) == (0.4, False)


JOINED = '<equality><joint joint1="fl_knee" joint2="fl_hip"/></equality><actuator>'
COPIES = '<replicate count="999">' * 3 + '<geom size="1"/>' + "</replicate>" * 3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("<freejoint/>", '<plugin plugin="mujoco.sdf.bolt"/>', "line 5: <plugin> would run"),
        ("<freejoint/>", '<attach model="other" prefix="a"/>', "would read another model"),
        ("<freejoint/>", '<flexcomp name="f" type="gmsh" file="../a.msh"/>', "soft body"),
        ("<freejoint/>", '<novelty file="../private.xml"/>', "would read a file"),
        ("<freejoint/>", '<include file="../private.xml"/>', "never read"),
        ("<freejoint/>", '<include file="absent.xml"/>', "absent.xml cannot be found"),
        ("<freejoint/>", '<include file="dog.xml"/>', "limit of 200 includes"),
        ("<freejoint/>", COPIES, "limit of 50000 elements"),
        ("<freejoint/>", '<geom size="wide"/>', "MuJoCo cannot read it.*size"),
        ("<actuator>", JOINED, "fl_knee mimics another joint"),
        ('<position joint="br_hip"/>', "", "br_hip .* has no actuator"),
    ],
)
def test_what_is_not_plain_mjcf_is_refused(old, new, message, dog, drafted, in_process, tmp_path):
    (tmp_path / "private.xml").write_text("<mujoco><site/></mujoco>")
    with pytest.raises(InputError, match=f"dog.xml.*{message}"):
        drafted(dog(old, new))
