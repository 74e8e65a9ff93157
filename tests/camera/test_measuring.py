"""The sensor, on rendered frames of walks whose true speed is known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from benchmarks.camera_walks import SETUP, Puppet, Script, gait_family, random_walk
from robotrl.bench.measure.camera.arena import Arena
from robotrl.bench.measure.camera.track import Sighting, steady_speed
from robotrl.errors import Fell, NeedsHands, VoidTrial
from robotrl.hal.streaming import TICK_S
from robotrl.twin.camera_scene import Scene, Webcam

ARENA = Arena.for_robot(SETUP, gait_family().body)


@pytest.mark.parametrize("seed", range(2))
def test_speed_and_heading_under_a_flawed_camera(seed):
    puppet, told = random_walk(seed)
    measured = puppet.measure(puppet.sensor(told))
    assert measured.speed_m_s == pytest.approx(puppet.true_speed_m_s, rel=0.02)
    assert measured.heading_drift_rad == pytest.approx(puppet.true_drift_rad, abs=0.02)


@given(st.floats(-0.5, 0.5), st.floats(0.3, 1.2), st.floats(-7, 7), st.floats(0, 7))
def test_sway_and_sidling_are_not_progress(speed, period_s, heading, phase):
    times = np.arange(0, 1.7 * period_s, 1 / 30)
    ahead = speed * times + 0.02 * np.sin(2 * np.pi * times / period_s + phase)
    places = (ahead + 0.1j * times) * np.exp(1j * heading)
    path = [Sighting(t, at.real, at.imag, heading) for t, at in zip(times, places, strict=True)]
    assert steady_speed(path, path[0], [period_s]) == pytest.approx(speed, abs=1e-6)


def test_a_gait_that_crouches_is_not_called_slower():
    low = SETUP.model_copy(
        update={"camera_height_m": 1.1, "arena_length_m": 1.05, "arena_width_m": 0.75}
    )
    webcam = Webcam(field_deg=76)
    puppets = [Puppet(Script(0.08, rise_m=rise_m), low, webcam) for rise_m in (0.006, -0.012)]
    tall, crouched = (puppet.measure(puppet.sensor()).speed_m_s for puppet in puppets)
    assert crouched == pytest.approx(tall, rel=0.005)  # uncorrected, they differ by 1.8%


@pytest.mark.parametrize(
    "script",
    [
        Script(speed_m_s=0.5, steady_s=10),
        Script(speed_m_s=-0.3, steady_s=10, start=(ARENA.start_x_m - 0.07, 0, 0)),
        Script(speed_m_s=0.3, steady_s=10, turn_rad_s=0.6),
    ],
    ids=["fast", "backwards", "veering"],
)
def test_a_walk_ends_inside_the_arena_and_is_still_scored(script):
    puppet = Puppet(script)
    measured = puppet.measure(puppet.sensor())
    assert 0 < ARENA.clearance_m(Sighting(0, *puppet.place)) < 0.2
    if not script.turn_rad_s:
        assert measured.speed_m_s == pytest.approx(script.speed_m_s, rel=0.08)


def test_the_robot_stops_once_the_marker_has_been_lost_for_0_3_s():
    puppet = Puppet(Script(hidden_s=(1.0, 9)), webcam=Webcam(latency_s=0, lost_share=0))
    sensor = puppet.sensor()
    with pytest.raises(VoidTrial, match="marker was lost"):
        puppet.measure(sensor)
    assert puppet.time_s - 1.0 == pytest.approx(0.3, abs=2 * TICK_S)


def test_a_briefly_hidden_marker_does_not_matter():
    puppet = Puppet(Script(hidden_s=(1.5, 0.2)), webcam=Webcam(lost_share=0))
    measured = puppet.measure(puppet.sensor())
    assert measured.speed_m_s == pytest.approx(puppet.true_speed_m_s, rel=0.02)


def test_too_few_sightings_void_the_trial():
    puppet = Puppet(Script(), webcam=Webcam(frames_per_s=7, lost_share=0))
    with pytest.raises(VoidTrial, match="seen only"):
        puppet.measure(puppet.sensor())


def test_a_picture_that_comes_late_is_noticed():
    puppet = Puppet(Script(speed_m_s=0.2, steady_s=1.5), webcam=Webcam(latency_s=0.7))
    sensor = puppet.sensor()
    with pytest.raises(NeedsHands, match="too late"):
        puppet.measure(sensor)


@pytest.mark.parametrize("start", [(0.17, 0, 0), (1.2, 0, 0)], ids=["at the edge", "facing it"])
def test_no_walk_begins_without_room(start):
    puppet = Puppet(Script(start=start))
    with pytest.raises(NeedsHands, match="too near the arena's edge"):
        puppet.sensor().start(puppet.read())


@pytest.mark.parametrize(
    ("axis", "last_seen_rad"), [((1, 0, 0), 3), ((-1, 0, 0), 0.55), ((0, 1, 0), 3), ((0, -1, 0), 3)]
)
def test_tipping_over_is_a_fall_and_not_a_lost_marker(axis, last_seen_rad):
    class Toppling(Puppet):
        def marker(self):
            centre, turn = super().marker()
            tipped_rad = np.clip(4 * (self.time_s - 1.5), 0, np.pi)
            tipped_rad = np.pi if tipped_rad > last_seen_rad else tipped_rad
            return centre, Rotation.from_rotvec(tipped_rad * np.array(axis)).as_matrix() @ turn

    puppet = Toppling(Script(wobble_deg=0), webcam=Webcam(lost_share=0))
    with pytest.raises(Fell):
        puppet.measure(puppet.sensor())
    assert puppet.time_s > 1.5


def test_a_knocked_camera_is_fitted_again():
    puppet = Puppet(Script(steady_s=2))
    sensor = puppet.sensor()
    knocked = replace(puppet.scene.webcam, tilt_deg=20, bearing_deg=30)
    puppet.source.scene = Scene(SETUP, knocked, np.random.default_rng(0))
    assert puppet.measure(sensor).speed_m_s == pytest.approx(puppet.true_speed_m_s, rel=0.02)
