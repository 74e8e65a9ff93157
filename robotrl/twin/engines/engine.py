"""What the twin needs of a physics engine, and the solids that it is to simulate."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Protocol

from robotrl.body.description import Torso
from robotrl.body.kinematics import Array
from robotrl.errors import InputError

Triple = tuple[float, float, float]
SOFT_FLOOR_S = 0.03  # such a floor's damping is twice this times its stiffness
# Ridges are half-sunk rods across a square about the start. These are their places ahead of it.
RIDGED_M = 6.0
RIDGES_AT_M = [0.13 * (number + 0.5) for number in range(-23, 23)]


class Rotor(NamedTuple):
    """A servo's inertia, which turns at its joint's speed plus `ratio` times its lead's."""

    inertia_kg_m2: float
    lead: int | None = None  # a joint higher up the leg, whose own rotor has no lead
    ratio: float = 0.0


@dataclass(frozen=True)
class Link:
    """A rod on a hinge. With every joint at zero, its frame is parallel to the torso's."""

    parent: int  # -1 is the torso
    origin_m: Triple
    axis: Triple  # of unit length
    span_m: Triple  # to its far end. Its mass is centred halfway
    mass_kg: float
    inertia_kg_m2: Triple
    rotor: Rotor
    radius_m: float
    touches_floor: bool  # with its rod. A foot always does
    foot_radius_m: float | None  # of the ball at its far end


@dataclass(frozen=True)
class Solids:
    """A robot as an engine sees it. Link n is moved by joint n of a pose."""

    torso: Torso
    inertia_kg_m2: Triple
    links: tuple[Link, ...]
    floor_n_m: float | None = None  # a soft floor's stiffness, under each foot
    ridge_height_m: float = 0.0

    def on_soft_floor(self, stiffness_n_m: float) -> "Solids":
        """Leaves out the shanks' rods. One ends inside its foot, and would double the spring."""
        links = (replace(x, touches_floor=False) if x.foot_radius_m else x for x in self.links)
        return replace(self, links=tuple(links), floor_n_m=stiffness_n_m)


class NoWindow(InputError):
    """There is no screen, or no OpenGL."""

    def __init__(self) -> None:
        super().__init__(
            "--gui: no OpenGL window could be opened. Run on a desktop, or drop --gui."
        )


class Joints(Protocol):
    """What servos drive: an engine, or something between them and one."""

    angles_rad: Array
    speeds_rad_s: Array

    def step(self, torques_n_m: Array) -> None: ...


class Engine(ABC):
    """One robot on a level floor. Its joints have inertia, and no motor, friction or limit.

    With `gui` it opens a window, and raises `KeyboardInterrupt` once the user has closed that.
    """

    angles_rad: Array
    speeds_rad_s: Array
    most_abreast: ClassVar[int] = 1  # how many are worth stepping in turn, by one servo model

    @abstractmethod
    def __init__(self, solids: Solids, step_s: float, gui: bool) -> None: ...

    @abstractmethod
    def reset(
        self, angles_rad: Array, position_m: Triple, rotation: Triple, friction: float
    ) -> None:
        """Sets the robot down at rest, as `torso` would report it, with no memory of contacts."""

    @abstractmethod
    def step(self, torques_n_m: Array) -> None:
        """Advances one physics step."""

    @abstractmethod
    def torso(self) -> tuple[Triple, Triple]:
        """The position of its centre of mass, and its roll, pitch and yaw."""

    @abstractmethod
    def set_gravity(self, gravity_m_s2: Triple) -> None: ...

    @abstractmethod
    def set_rotors(self, rotors: Sequence[Rotor]) -> None:
        """Changes the rotors' inertias and ratios, as a four-bar does when it moves."""

    @abstractmethod
    def show(self) -> None:
        """Brings the window up to date."""

    @abstractmethod
    def close(self) -> None:
        """Closes any window, and frees the scene until the next `reset`."""
