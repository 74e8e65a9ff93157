"""The camera's error and frame rate on rendered 720p walks.

python -m benchmarks.camera_accuracy [--walks N] [--films N] [--first-seed N]
"""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from benchmarks.camera_walks import Puppet, Script, random_walk
from robotrl.bench.measure.camera.markers import MarkerTracker
from robotrl.bench.measure.camera.recording import RecordingSensor
from robotrl.bench.measure.camera.sources import read_video
from robotrl.errors import RobotrlError


def study(title, seeds, measure):
    """A void walk counts as a miss. A refused set-up is no walk, and is counted apart."""
    errors, drifts, failures = [], [], Counter()
    for seed in seeds:
        puppet, told = random_walk(seed)
        try:
            measured = measure(puppet, told)
        except RobotrlError as error:
            failures["void" if error.exit_status == 3 else "set-up refused"] += 1
            print(f"  seed {seed}, {puppet.script.speed_m_s:.2f} m/s: {str(error)[-150:]}")
            continue
        errors.append(100 * (measured.speed_m_s / puppet.true_speed_m_s - 1))
        drifts.append(abs(np.degrees(measured.heading_drift_rad - puppet.true_drift_rad)))
    sizes, walks = np.abs(errors), len(errors) + failures["void"]
    print(
        f"{title}: {(sizes < 2).sum()} of {walks} walks within 2% {dict(failures)}\n"
        f"  speed error: mean {np.mean(errors):+.2f}%, s.d. {np.std(errors):.2f}%, "
        f"95th percentile {np.percentile(sizes, 95):.2f}%, worst {sizes.max():.2f}%\n"
        f"  heading drift error: 95th percentile {np.percentile(drifts, 95):.2f} deg"
    )


def live(puppet, told):
    return puppet.measure(puppet.sensor(told))


def filmed(puppet, told, video):
    puppet.film(video)
    sensor = RecordingSensor(told.model_copy(update={"source": str(video)}))
    sensor.start(puppet.read())
    return sensor.finish()


def frame_rates(video):
    puppet = Puppet(Script())
    puppet.film(video)
    images = [frame.image for frame in read_video(video)]
    jpegs = [cv2.imencode(".jpg", np.dstack([image] * 3))[1] for image in images]
    tracker = MarkerTracker()

    def from_jpeg(jpeg):
        tracker.find(cv2.cvtColor(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), cv2.COLOR_BGR2GRAY))

    for title, items, work in (
        ("tracking", images, tracker.find),
        ("decoding a webcam's JPEG and tracking", jpegs, from_jpeg),
        ("decoding MP4 and tracking", read_video(video), lambda frame: tracker.find(frame.image)),
        ("searching the whole picture", images, lambda image: MarkerTracker().find(image)),
    ):
        began_s = time.process_time()
        for item in items:
            work(item)
        print(f"{title}: {len(images) / (time.process_time() - began_s):.0f} frames a CPU second")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--walks", type=int, default=200)
    parser.add_argument("--films", type=int, default=40)
    parser.add_argument("--first-seed", type=int, default=2000)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    seeds = range(options.first_seed, options.first_seed + options.walks)
    study("Live", seeds, live)
    with tempfile.TemporaryDirectory() as folder:
        video = Path(folder, "walk.mp4")
        study("From MP4", seeds[: options.films], lambda *walk: filmed(*walk, video))
        frame_rates(video)


if __name__ == "__main__":
    main()
