"""Reading a Petoi skill, from a Skill Composer file or a C array, as one cycle of poses."""

import re
from pathlib import Path

import numpy as np

from robotrl.body.description import Body
from robotrl.body.kinematics import Array
from robotrl.errors import InputError
from robotrl.files.sheet import MAX_BYTES
from robotrl.files.text import read_text
from robotrl.gait import opencat

SUFFIXES = (".md", ".h")
_DATA_HEADING = re.compile(r"^#+ *Data *\r?$", re.MULTILINE)
_COMMENT = re.compile(r"//.*|/\*[^*]*\*/")
_ARRAY = re.compile(r"\{(\s*-?\d+\s*,[^{}]*)\}")
_OWN_NYBOARD_NOTE = re.compile(r"A behaviour for NyBoard\..{0,99} at (\d\d?\.\d{3}) s a cycle")
_GAIT_HEADER, _BEHAVIOUR_HEADER = 4, 7
_BEHAVIOUR_ROW = opencat.JOINTS + 4  # then a speed, a delay, and a trigger's axis and angle
_DELAY_S = 0.05


def is_skill_file(path: Path) -> bool:
    suffix = path.suffix.lower()
    return suffix in SUFFIXES or (suffix == ".txt" and bool(_arrays(read_text(path, MAX_BYTES))))


def read_skill(path: Path, body: Body) -> tuple[Array, float, str]:
    """The evenly spaced poses of one cycle, its period, and a note on how it was timed."""
    text = read_text(path, MAX_BYTES)
    numbers = _numbers(path, text)
    count, ratio = int(numbers[0]), int(numbers[3])
    if count == 1:
        raise InputError(f"{path}: is a posture, which does not move. Give a gait's skill.")
    header, width = (
        (_GAIT_HEADER, len(opencat.LEGS)) if count > 0 else (_BEHAVIOUR_HEADER, _BEHAVIOUR_ROW)
    )
    if len(numbers) != header + abs(count) * width or ratio not in (1, 2):
        raise InputError(
            f"{path}: a skill of {abs(count)} frames has {header + abs(count) * width} numbers, of "
            f"which the fourth is 1 or 2. This has {len(numbers)}, and {ratio}. Copy it again."
        )
    joints, frames = opencat.JointMap(body), numbers[header:].reshape(-1, width)
    if count > 0:
        poses_rad = joints.to_rad(np.pad(ratio * frames, ((0, 0), (opencat.LEGS[0], 0))))
        frame_s = opencat.BIBOARD_GAIT_FRAME_S
        note = f"Read as a Petoi gait of {count} frames, at a BiBoard's {1000 * frame_s:g} ms each."
        return poses_rad, count * frame_s, note
    first, last, _ = numbers[_GAIT_HEADER:header]
    if not 0 <= first < last < len(frames) or frames[first : last + 1, -2].any():
        raise InputError(
            f"{path}: this behaviour has no steady loop to walk. Give one that repeats two frames "
            "or more, with no trigger."
        )
    own = _OWN_NYBOARD_NOTE.search(text)  # each NyBoard has its own pace, which an export records
    board = opencat.NYBOARD if own else opencat.described_board(body)
    pass_s = body.playback.frame_s if body.playback else opencat.BIBOARD_PASS_S
    poses_rad = _played(frames[first : last + 1], ratio, joints, board, pass_s)
    note = f"Read as the loop of a Petoi behaviour, as a {board.name} plays it."
    return poses_rad, float(own[1]) if own else len(poses_rad) * pass_s, note


def _arrays(text: str) -> list[str]:
    """What lies between braces and may be a skill. Notes, before the data, may hold anything."""
    data = _COMMENT.sub("", _DATA_HEADING.split(text)[-1])
    return [array for array in _ARRAY.findall(data) if array.count(",") >= opencat.JOINTS]


def _numbers(path: Path, text: str) -> opencat.Degrees:
    arrays = _arrays(text)
    if len(arrays) != 1:
        raise InputError(
            f"{path}: holds {len(arrays) or 'no'} Petoi skills. Give a file with one skill's "
            "numbers, between { and }."
        )
    cells = [cell.strip() for cell in arrays[0].rstrip().removesuffix(",").split(",")]
    for place, cell in enumerate(cells, 1):
        if not (re.fullmatch(r"-?\d{1,3}", cell) and -128 <= int(cell) <= 127):
            raise InputError(
                f"{path}, number {place} of the skill: {cell[:20]!r} is not a whole number from "
                "-128 to 127. Correct it."
            )
    return np.array(list(map(int, cells)))


def _played(
    loop: opencat.Degrees,
    ratio: int,
    joints: opencat.JointMap,
    board: opencat.BoardSpec,
    pass_s: float,
) -> Array:
    """The pose at each pass, as the firmware eases to each key frame and waits there."""
    keys_deg, poses = ratio * loop[:, : opencat.JOINTS], []
    for index, (speed, delay) in enumerate(loop[:, opencat.JOINTS : -2].tolist()):
        move_deg = np.abs(keys_deg[index] - keys_deg[index - 1]).max()
        passes = opencat.eased_passes(move_deg, speed / board.speed_scale)
        left = 0.5 - 0.5 * np.cos(np.linspace(0, np.pi, passes))[::-1]
        left = np.pad(left, (0, round(abs(delay) * _DELAY_S / pass_s)))
        before, after = joints.to_rad(keys_deg[[index - 1, index]])
        poses.append(after + left[:, None] * (before - after))
    return np.concatenate(poses)
