import zipfile

import numpy as np
import pytest

from tests.urdf.builder import SHANK_M, Builder

# A spike along x, in centimetres, which its node turns to point down from the shank's middle.
DAE = """<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit name="cm" meter="0.01"/><up_axis>Y_UP</up_axis></asset>
<library_geometries><geometry id="spike"><mesh><source id="corners">
<float_array id="numbers" count="12">-3 1 0 -3 -1 1 -3 -1 -1 2.5 0 0</float_array>
<technique_common><accessor source="#numbers" count="4" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="points"><input semantic="POSITION" source="#corners"/></vertices>
<polylist count="2"><input semantic="VERTEX" source="#points" offset="0"/>
<vcount>3 3</vcount><p>0 1 2 0 1 3</p></polylist></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="scene"><node><translate>0 0 -1</translate>
<node><rotate>0 1 0 90</rotate><instance_geometry url="#spike"/></node></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#scene"/></scene>
</COLLADA>"""


@pytest.fixture
def spider(tmp_path):
    file = Builder(tmp_path, "spider", feet="missing mesh")
    for names in file.joint_names:
        file.edit(f"{names[-1][1:]}.STL", "shin.DAE")
    return file.path


def test_a_dae_mesh_shows_the_feet_in_its_own_unit_and_nodes(spider, drafted):
    (spider.parent / "shin.DAE").write_text(DAE)
    body, said = drafted(spider)
    for leg in body.legs:
        tip = np.subtract(leg.foot_m, [0, 0, leg.foot_radius_m])
        assert tip == pytest.approx([0, 0, -SHANK_M], abs=2e-4)
    assert not any(words in said for words in ("--shank-m", "done without", "another unit"))


@pytest.mark.parametrize("fault", ["archive", "entity", "cut short", "too slow"])
def test_a_dae_that_is_unsafe_to_read_is_named(fault, spider, drafted, in_process, monkeypatch):
    mesh, cause = spider.parent / "shin.DAE", "damaged"
    if fault == "archive":
        with zipfile.ZipFile(mesh, "w") as archive:
            archive.writestr("shin.dae", DAE)
    elif fault == "entity":
        mesh.write_text(DAE.replace("<COLLADA", '<!DOCTYPE c [<!ENTITY e "1">]><COLLADA'))
    elif fault == "cut short":
        mesh.write_text(DAE[:500])
    else:
        mesh.write_text(DAE)
        monkeypatch.setattr("robotrl.setup.urdf.shapes.MAX_S", 0)
        cause = "past 0 s in all"
    assert f"shin.DAE ({cause})" in drafted(spider)[1]
