"""The user's overrides for an import, and the record of what had to be guessed."""

from dataclasses import dataclass, field

from robotrl.errors import listed


@dataclass(frozen=True)
class Overrides:
    """The flags of `robotrl init`, one to a field. Directions are in the URDF's root frame."""

    forward: str | None = None
    up: str | None = None
    legs: tuple[str, ...] = ()  # each leg's first joint
    knees: str | None = None
    scale: float | None = None
    mass_kg: float | None = None
    shank_m: float | None = None
    height_m: float | None = None
    ignore_limits: bool = False
    imu: bool | None = None


@dataclass
class Notes:
    """What an import found and what it guessed, as lines for the user."""

    found: list[str] = field(default_factory=list)
    guessed: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # meshes, each with the cause
    lacks_masses: bool = False  # some were to come from those meshes

    def explaining(self, refusal: object) -> str:
        """A refusal, followed by what may have led to it."""
        return "\n".join([str(refusal), *self.on_meshes(), *(f"Guess: {g}" for g in self.guessed)])

    def on_meshes(self) -> list[str]:
        return [f"Meshes done without: {listed(self.unread)}"] if self.unread else []

    def guess(self, what: str, override: str) -> None:
        if (line := f"{what}. Override: {override}") not in self.guessed:
            self.guessed.append(line)


class Unsuitable(Exception):
    """A robot that cannot be imported. It gives cause and next step; the path is added later."""
