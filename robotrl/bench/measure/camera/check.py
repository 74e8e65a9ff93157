"""One check of the camera's view, as the set-up step reports it."""

from dataclasses import dataclass, field

from robotrl.bench.measure.camera.markers import ROBOT
from robotrl.bench.measure.camera.pose_tracker import PoseTracker
from robotrl.bench.measure.camera.recording import RecordedWalk, recorded_walks, survey_recording
from robotrl.bench.measure.camera.setup import CameraSetup
from robotrl.bench.measure.camera.survey import Survey, robot_problems
from robotrl.bench.measure.camera.track import Sighting, locate

MIN_FRAMES_PER_S = 12


@dataclass(frozen=True)
class CameraCheck:
    """What the camera sees, and the problems to fix before it can measure."""

    survey: Survey
    problems: list[str]
    robot: Sighting | None = None
    frames_per_s: float | None = None  # of a live camera
    walks: list[RecordedWalk] = field(default_factory=list)  # in a recording


def check_live(tracker: PoseTracker) -> CameraCheck:
    survey, setup = tracker.survey(), tracker.setup
    problems = survey.problems + robot_problems(survey, setup)
    if tracker.frames_per_s < MIN_FRAMES_PER_S:
        problems.append(
            f"Only {int(tracker.frames_per_s)} frames a second arrive, and {MIN_FRAMES_PER_S} are "
            "needed. Add light, since webcams slow down in the dim, and close other programs."
        )
    robot = None
    if survey.view and ROBOT in survey.corners_px:
        robot = locate(0, survey.corners_px[ROBOT], survey.view, setup.marker_height_m, 0)
    return CameraCheck(survey, problems, robot, tracker.frames_per_s)


def check_recording(setup: CameraSetup) -> CameraCheck:
    survey = survey_recording(setup)
    # The robot may come into a film later than its first frames.
    seen = ROBOT in survey.corners_px
    if problems := survey.problems + (robot_problems(survey, setup) if seen else []):
        return CameraCheck(survey, problems)
    walks = recorded_walks(setup, survey)
    nothing = "No walk is found. Film the robot's marker through 3 s of walking or more."
    return CameraCheck(survey, [] if walks else [nothing], walks=walks)
