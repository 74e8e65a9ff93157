"""Converts MJCF to URDF. MuJoCo compiles it, so defaults, frames and masses mean what they should.

Every link of the URDF is square to the world, with all joints at zero. Nothing is simulated.
"""

import math
from dataclasses import asdict
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import mujoco
import numpy as np

from robotrl.errors import InputError
from robotrl.setup.urdf.child import allow_for
from robotrl.setup.urdf.mjcf_source import Source, read_source
from robotrl.setup.urdf.outline import outermost
from robotrl.setup.urdf.overrides import Notes

_GEOM, _JOINT = mujoco.mjtGeom, mujoco.mjtJoint
_KINDS = {_JOINT.mjJNT_HINGE: "revolute", _JOINT.mjJNT_SLIDE: "prismatic"}
_KINDS |= {_JOINT.mjJNT_BALL: "spherical", _JOINT.mjJNT_FREE: "fixed"}
_LEAST = 1e-13  # mass and inertia, since MuJoCo refuses a moving body with none


def convert(path: Path) -> tuple[str, dict[str, Any]]:
    """The URDF, and the fields of the notes on it."""
    mujoco.set_mju_user_warning(lambda _: None)  # or it would leave a log file
    try:
        source = read_source(path, _is_mesh)
        spec = mujoco.MjSpec.from_string(source.xml, assets=source.assets)
        notes = Notes(unread=source.unread, lacks_masses=_lacks_masses(spec, source))
        spec.compiler.balanceinertia, spec.compiler.boundinertia = True, _LEAST
        spec.compiler.boundmass = max(spec.compiler.boundmass, _LEAST)
        model = spec.compile()
    except (ValueError, RecursionError) as error:
        cause = " ".join(str(error).split()).partition(", line")[0][:300]
        raise InputError(f"{path}: MuJoCo cannot read it ({cause}). Correct that.") from error
    return tostring(_Converter(model, source).robot(), encoding="unicode"), asdict(notes)


def _is_mesh(name: str, content: bytes) -> bool:
    allow_for(content)
    alone = f'<mujoco><asset><mesh file="{name}" inertia="shell"/></asset></mujoco>'
    try:
        mujoco.MjModel.from_xml_string(alone, {name: content})
    except ValueError:
        return False
    return True


def _lacks_masses(spec: Any, source: Source) -> bool:
    """Whether a mass was to come from the volume of a mesh that was not read."""
    from_geoms = spec.compiler.inertiafromgeom == mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_TRUE
    return any(
        geom.meshname in source.absent and math.isnan(geom.mass) and geom.density > 0
        for body in spec.bodies
        if from_geoms or not body.explicitinertial
        for geom in body.geoms
    )


class _Converter:
    def __init__(self, model: Any, source: Source) -> None:
        self._model, self._data, self._absent = model, mujoco.MjData(model), source.absent
        self._hinges = _where(model.jnt_type == _JOINT.mjJNT_HINGE)
        self._data.qpos[model.jnt_qposadr[self._hinges]] = 0  # a `ref` is the angle as drawn
        mujoco.mj_kinematics(model, self._data)
        self._robot = Element("robot")
        self._places: dict[str, Any] = {}  # of each link
        self._outlines: dict[int, Any] = {}  # of each mesh
        self._linked = self._linked_joints()

    def robot(self) -> Element:
        """The tree with the most hinges, since a scene may hold other things too."""
        model = self._model
        root = np.bincount(model.body_rootid[model.jnt_bodyid[self._hinges]], minlength=1).argmax()
        links = {0: self._link("world", np.zeros(3))}
        for body in _where(model.body_rootid == root):
            link, name = links[model.body_parentid[body]], f"{model.body(body).name} #{body}"
            for joint in _where(model.jnt_bodyid == body):
                link = self._joint(link, joint)
            links[body] = link = self._fixed(link, name, self._data.xpos[body])
            self._fill(link, body)
            for site in _where(model.site_bodyid == body):  # one may mark a foot
                name = f"{model.site(site).name} #{body}.{site}"
                self._fixed(link, name, self._data.site_xpos[site])
        return self._robot

    def _link(self, name: str, place: Any) -> Element:
        self._places[name] = place
        return SubElement(self._robot, "link", name=name)

    def _origin(self, element: Element, link: Element, place: Any) -> None:
        SubElement(element, "origin", xyz=_text(place - self._places[link.attrib["name"]]))

    def _join(self, parent: Element, child: Element, name: str, kind: str) -> Element:
        joint = SubElement(self._robot, "joint", name=name, type=kind)
        SubElement(joint, "parent", link=parent.attrib["name"])
        SubElement(joint, "child", link=child.attrib["name"])
        self._origin(joint, parent, self._places[child.attrib["name"]])
        return joint

    def _fixed(self, parent: Element, name: str, place: Any) -> Element:
        link = self._link(name, place)
        self._join(parent, link, name, "fixed")
        return link

    def _joint(self, parent: Element, index: int) -> Element:
        model, data = self._model, self._data
        link = self._link(f"#{index}.", data.xanchor[index])
        kind = _KINDS[_JOINT(model.jnt_type[index])]
        joint = self._join(parent, link, model.joint(index).name or f"joint_{index}", kind)
        SubElement(joint, "axis", xyz=_text(data.xaxis[index]))
        low, high = self._limits(index)
        SubElement(joint, "limit", lower=_text(low), upper=_text(high))
        if index in self._linked:
            SubElement(joint, "mimic")
        return link

    def _limits(self, joint: int) -> tuple[float, float]:
        """The joint's range, within what any position servo on it may be told."""
        model = self._model
        low, high = model.jnt_range[joint] if model.jnt_limited[joint] else (-math.inf, math.inf)
        for servo in map(model.actuator, _where(model.actuator_trnid[:, 0] == joint)):
            is_affine = servo.biastype[0] == mujoco.mjtBias.mjBIAS_AFFINE
            is_direct = servo.dyntype[0] != mujoco.mjtDyn.mjDYN_INTEGRATOR and servo.gear[0]
            is_servo = is_affine and is_direct and servo.gainprm[0] == -servo.biasprm[1] != 0
            if is_servo and servo.ctrllimited[0]:
                least, most = sorted(servo.ctrlrange / servo.gear[0])
                if max(low, least) < min(high, most):
                    low, high = max(low, least), min(high, most)
        return low, high

    def _linked_joints(self) -> set[int]:
        """The hinges that a constraint moves, or that have no actuator where others do."""
        model = self._model
        linked = set(self._hinges) - set(model.actuator_trnid[:, 0]) if model.nu else set()
        for index in _where(model.eq_active0):
            ends = [model.eq_obj1id[index], model.eq_obj2id[index]]
            if model.eq_type[index] == mujoco.mjtEq.mjEQ_JOINT:
                linked.add(ends[0])
                continue
            on_sites = model.eq_objtype[index] == mujoco.mjtObj.mjOBJ_SITE
            bodies = model.body_weldid[model.site_bodyid[ends] if on_sites else ends]
            linked |= set(_where(np.isin(model.jnt_bodyid, bodies)))
        return linked

    def _fill(self, link: Element, body: int) -> None:
        model, data = self._model, self._data
        inertial = SubElement(link, "inertial")
        self._origin(inertial, link, data.xipos[body])
        SubElement(inertial, "mass", value=_text(model.body_mass[body]))
        for geom in _where(model.geom_bodyid == body):
            touches = model.geom_contype[geom] or model.geom_conaffinity[geom]
            rotation = data.geom_xmat[geom].reshape(3, 3)
            for centre, tag, attributes in self._shapes(geom, rotation):
                element = SubElement(link, "collision" if touches else "visual")
                self._origin(element, link, data.geom_xpos[geom] + centre)
                SubElement(SubElement(element, "geometry"), tag, attributes)

    def _shapes(self, geom: int, rotation: Any) -> list[tuple[Any, str, dict[str, str]]]:
        """A geom as balls or as a cloud of points, each with its offset."""
        model = self._model
        kind, size = _GEOM(model.geom_type[geom]), model.geom_size[geom]
        if kind in (_GEOM.mjGEOM_SPHERE, _GEOM.mjGEOM_CAPSULE):
            ends = (0,) if kind == _GEOM.mjGEOM_SPHERE else (-size[1], size[1])
            return [(end * rotation[:, 2], "sphere", {"radius": _text(size[0])}) for end in ends]
        corners = 2 * np.indices((2, 2, 2)).reshape(3, -1).T - 1
        if kind == _GEOM.mjGEOM_BOX:
            points = corners * size
        elif kind == _GEOM.mjGEOM_CYLINDER:
            points = corners * [size[0] / math.sqrt(2), size[0] / math.sqrt(2), size[1]]
        elif kind == _GEOM.mjGEOM_ELLIPSOID:
            points = np.vstack([np.diag(size), -np.diag(size)])
        elif kind == _GEOM.mjGEOM_MESH:
            points = self._outline(model.geom_dataid[geom])
        else:
            return []
        return [(0, "points", {"xyz": _text(points @ rotation.T, 4)})] if len(points) else []

    def _outline(self, mesh: int) -> Any:
        if mesh not in self._outlines:
            model = self._model
            count = 0 if model.mesh(mesh).name in self._absent else model.mesh_vertnum[mesh]
            vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][:count]
            self._outlines[mesh] = outermost(vertices.astype(float))
        return self._outlines[mesh]


def _where(flags: Any) -> list[int]:
    return list(map(int, np.flatnonzero(flags)))


def _text(numbers: Any, digits: int = 9) -> str:
    return " ".join(f"{number:.{digits}g}" for number in np.ravel(numbers))
