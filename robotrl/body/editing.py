"""Changing values in a user's robot file, keeping its comments and a backup."""

import io
import os
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.util import load_yaml_guess_indent

from robotrl.body.description import Body, Wiring, load_body
from robotrl.body.imu import ImuMounting
from robotrl.errors import InputError
from robotrl.files.text import read_bytes, read_text, replace, shipped_folder, write_new
from robotrl.files.yaml_tree import MAX_BYTES


class RobotFile:
    """An editable robot file. In `practice` a twin is calibrated, which clears no real robot."""

    def __init__(self, path: Path, practice: bool = False) -> None:
        self.path = path.resolve()  # so that a link to the file stays a link
        self._practice = practice
        self.body = self._load()
        if _is_shipped(path):
            raise InputError(
                f"{path}: ships with robotrl, and is never changed. Make your own copy with "
                f"`robotrl init --like {self.path.stem} --out robot.yaml`, and calibrate that."
            )
        if not os.access(self.path, os.W_OK):
            raise InputError(f"{path}: is read-only. Make it writable, or work on a copy.")

    def back_up(self) -> Path:
        """Copy the file, unless an earlier backup is the same. No backup is ever overwritten."""
        content = read_bytes(self.path, MAX_BYTES)
        backups = (self.path.with_name(f"{self.path.name}.{n}.bak") for n in count(1))
        for backup in backups:
            if not os.path.lexists(backup):
                break
            if read_bytes(backup, MAX_BYTES) == content:
                return backup
        write_new(backup, content)
        return backup

    def set_joint(self, name: str, **values: Any) -> None:
        """Writes a joint's keys, and removes those that are None.

        A joint that held its new channel swaps, and is uncalibrated.
        """
        channels = {joint.name: joint.wiring.channel for joint in self.body.wired}
        changes = {name: values}
        for other, channel in channels.items():
            if other != name and channel == values.get("channel"):
                changes[other] = {"channel": channels[name], "calibrated": False}
        self._edit(partial(self._change_joints, changes))

    def import_joints(self, changes: dict[str, dict[str, Any]]) -> None:
        """Writes every joint's keys at once, and that the robot has yet to be seen standing."""

        def change(document: Any) -> None:
            self._change_joints(changes, document)
            _set_near_top(document, "first_stand", "due")

        self._edit(change)

    def confirm_stand(self) -> None:
        def change(document: Any) -> None:
            if self._practice:
                _set_near_top(document, "first_stand", "practised")
            else:
                document.pop(_spelling(document, "first_stand"), None)

        self._edit(change)

    def set_servo(self, joint: str | None = None, **figures: float) -> None:
        """Writes to the robot's servo or, if this joint has its own, to every entry like that."""
        entries = {known.name: known.servo for known in self.body.joints}
        own = entries[joint] if joint else None

        def change(document: Any) -> None:
            pairs = zip(_joints(document), entries.values(), strict=False)  # held joints come last
            for holder in [held for held, entry in pairs if entry == own] if own else [document]:
                model = _entry(holder, "servo")
                if isinstance(model, str):
                    holder[_spelling(holder, "servo")] = {"model": model}
                servo = _entry(holder, "servo")
                if "band_deg" in figures:
                    servo.pop(_spelling(servo, "lag_s"), None)  # which gave the band
                servo.update({_spelling(servo, key): value for key, value in figures.items()})

        self._edit(change)

    def set_imu(self, mounting: ImuMounting) -> None:
        entry = _on_one_line(mounting.plain() | ({"practised": True} if self._practice else {}))
        self._edit(lambda document: _set_near_top(document, "imu_mounting", entry))

    def _change_joints(self, changes: dict[str, dict[str, Any]], document: Any) -> None:
        for known, joint in zip(self.body.wired, _joints(document), strict=True):
            for key, value in changes.get(known.name, {}).items():
                section = _entry(joint, "wiring") if key in Wiring.model_fields else joint
                if key == "calibrated":
                    _mark(section, bool(value), self._practice)
                elif value is None:
                    section.pop(_spelling(section, key), None)
                else:
                    section[_spelling(section, key)] = _on_one_line(value)

    def _edit(self, change: Callable[[Any], None]) -> None:
        # Read afresh, because the user may be correcting the file in an editor meanwhile.
        now = load_body(self.path)
        if (now.joint_names, now.held_names) != (self.body.joint_names, self.body.held_names):
            raise InputError(f"{self.path}: its joints were changed meanwhile. Start again.")
        plain = now.plain()
        change(plain)
        try:
            Body.model_validate(plain)
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(
                f"{self.path}: left as it was, because the new values do not fit "
                f"({problem['msg']}). Check the robot file, and try again."
            ) from error
        mode = self.path.stat().st_mode
        replace(self.path, _rewritten(read_text(self.path, MAX_BYTES), change))
        self.path.chmod(mode)
        self.body = self._load()

    def _load(self) -> Body:
        plain = load_body(self.path).plain()
        for joint in _joints(plain) if self._practice else ():
            joint["wiring"]["calibrated"] |= joint["wiring"].get("practised", False)
        if self._practice:
            plain.get("imu_mounting", {}).pop("practised", None)
        return Body.model_validate(plain)


def copy_of(path: Path, name: str, keep_calibration: bool) -> str:
    """The text of a robot file, for another robot of the same build."""

    def change(document: Any) -> None:
        document[_spelling(document, "name")] = name
        if not _is_shipped(path):  # a maker's holds for the whole kit, an owner's for one robot
            document.pop(_spelling(document, "imu_mounting"), None)
        if not keep_calibration:
            document.pop(_spelling(document, "first_stand"), None)
        for joint in () if keep_calibration else _joints(document):
            _mark(_entry(joint, "wiring"), done=False, practice=False)

    return _rewritten(read_text(path, MAX_BYTES), change)


def _is_shipped(path: Path) -> bool:
    return path.resolve().parent == shipped_folder("calibrations").resolve()


def _set_near_top(document: Any, key: str, value: Any) -> None:
    """Sets a key of the whole file. A new one follows the name, where it will be seen."""
    key = _spelling(document, key)
    if key not in document and isinstance(document, CommentedMap):
        document.insert(list(document).index(_spelling(document, "name")) + 1, key, value)
    document[key] = value


def _on_one_line(value: Any) -> Any:
    if isinstance(value, dict):
        value = CommentedMap(value)
        value.fa.set_flow_style()
    return value


def _mark(wiring: Any, done: bool, practice: bool) -> None:
    wiring[_spelling(wiring, "calibrated")] = done and not practice
    wiring.pop(_spelling(wiring, "practised"), None)
    if done and practice:
        wiring["practised"] = True


def _rewritten(text: str, change: Callable[[Any], None]) -> str:
    newline, text = "\r\n" if "\r\n" in text else "\n", text.replace("\r\n", "\n")
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, MAX_BYTES
    document, indent, dash_indent = load_yaml_guess_indent(text, yaml=yaml)
    yaml.indent(sequence=indent, offset=dash_indent)
    change(document)
    written = io.StringIO(newline=newline)
    yaml.dump(document, written)
    return written.getvalue()


def _joints(document: Any) -> list[Any]:
    posed = [joint for leg in _entry(document, "legs") for joint in _entry(leg, "joints")]
    return [*posed, *(document.get(_spelling(document, "held")) or ())]


def _spelling(mapping: Any, key: str) -> str:
    """The key as this mapping spells it, since keys may be typed in any letter case."""
    return next((known for known in mapping if known.strip().lower() == key), key)


def _entry(mapping: Any, key: str) -> Any:
    return mapping[_spelling(mapping, key)]
