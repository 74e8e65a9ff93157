"""Makes the README's animation: `python -m benchmarks.animation`, or `make animation`.

It tunes as a plain `robotrl tune` does, or takes a finished dry run, and films one new walk of
each gait in that run's twin. The speeds are those of the run's check.
"""

import argparse
from pathlib import Path

from PIL import Image

from benchmarks.animation.scene import Scene
from robotrl.bench.journal.storage import Reader
from robotrl.bench.operator import Operator
from robotrl.runs.options import describe_bench
from robotrl.runs.report import animate
from robotrl.tuning.command import tune
from robotrl.tuning.options import TuneOptions

_COLOURS = 40
_HOLD_S = 0.4, 1.6  # on the first frame and on the last


def write_gif(pictures: list[Image.Image], frame_s: float, out: Path) -> None:
    """Gives all frames one palette and no dither, so that only what moves is stored."""
    palette = pictures[-1].quantize(_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=4)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    times_s = [_HOLD_S[0], *[frame_s] * (len(pictures) - 2), _HOLD_S[1]]
    times_ms = [round(1000 * time_s) for time_s in times_s]
    first.save(out, save_all=True, append_images=rest, duration=times_ms, loop=0, optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, nargs="?")
    parser.add_argument("--out", type=Path, default=Path("docs/before-after.gif"))
    asked = parser.parse_args()
    if asked.run:
        run = Reader(asked.run).run
    else:
        run = tune(describe_bench(), TuneOptions(), None, Operator())
    if run.config.port or not run.comparison:
        parser.error(f"{asked.run}: give a dry run that has finished its check.")
    film = animate(run)
    if trouble := next((replay.trouble for replay in film.replays if replay.trouble), None):
        parser.error(f"A gait's walk went wrong: {trouble}")
    scene = Scene(run.header.body, film.replays, run.comparison.speeds_m_s)
    write_gif(list(scene.pictures()), film.frame_s, asked.out)
    print(f"Wrote {asked.out}: {asked.out.stat().st_size / 1000:.0f} kB.")


if __name__ == "__main__":
    main()
