"""The whole of `robotrl getup`: check what was asked, learn, try, and write the files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from robotrl.bench.control.getup.attitude import BELLY, POSITIONS
from robotrl.bench.control.getup.policy import Policy
from robotrl.bench.operator import Operator
from robotrl.body.description import Body
from robotrl.driving.getup.training import Episode, Training
from robotrl.driving.getup.trying import LONGEST_S, Outcome, try_on_each
from robotrl.driving.getup.twins import PLACED, SHOVED, TOPPLED, fallen_twins
from robotrl.files import schema
from robotrl.files.text import require_new, write_new
from robotrl.runs.getup import unfit_to_get_up
from robotrl.runs.option import require_within
from robotrl.runs.options import one_of
from robotrl.runs.robots import named_robot
from robotrl.twin.engines import ENGINES, default_engine, load_engine, quickest_engine
from robotrl.twin.world import load_world

_TRAINING_FALLS = 60
_CAUSES = TOPPLED, SHOVED, PLACED
_COMMENT = """How {} gets up after a fall, as `robotrl getup` learnt it. Give it to --getup.
A rule says which pose to take next, on the first try and on the second, by what the robot is
lying on, its band of tilt and the pose that it holds. Joints are in the robot file's order."""


@dataclass(frozen=True)
class TrainedPolicy:
    """A policy, and how it did on falls that it had not learnt from."""

    body: Body
    policy: Policy
    episodes: Sequence[Episode]
    outcomes: Sequence[Outcome]
    engine: str
    files: Sequence[Path]  # the policy, the learning curve and the sequence

    @property
    def headline(self) -> str:
        """The cause of the falls that `success_rate` counts."""
        return TOPPLED if self.of(TOPPLED) else PLACED

    @property
    def inescapable(self) -> list[str]:
        met = {each.position for each in self.episodes} | {each.position for each in self.outcomes}
        met -= {each.position for each in self.outcomes if each.is_success}  # it slid off them
        return [each for each in POSITIONS if each in met and not self.policy.escapes(each)]

    def of(self, cause: str | None = None, position: str | None = None) -> list[Outcome]:
        return [
            each
            for each in self.outcomes
            if cause in (None, each.cause) and position in (None, each.position)
        ]

    def summary(self) -> dict[str, Any]:
        """As `--json` prints it."""
        times_s = self._times_s()
        return {
            "success_rate": _tally(self.of(self.headline))["success_rate"],
            "success_rate_of": self.headline,
            "all_falls": _tally(self.outcomes),
            "by_cause": {cause: _tally(self.of(cause)) for cause in _CAUSES},
            "by_position": {each: _tally(self.of(position=each)) for each in POSITIONS},
            "cannot_escape": self.inescapable,
            "median_s": round(median(times_s), 2) if times_s else None,
            "longest_s": round(max(times_s), 2) if times_s else None,
            "servo_heat": round(max(each.servo_heat for each in self.outcomes), 3),
            "robot": self.body.name,
            "engine": self.engine,
            "policy": str(self.files[0]),
            "plots": list(map(str, self.files[1:])),
        }

    def lines(self) -> Iterator[str]:
        tally = _tally(self.of(self.headline))
        how = {
            TOPPLED: "pushed just hard enough to topple",
            PLACED: "laid down by hand, as no push toppled it",
        }
        yield (
            f"{self.body.name} stood within {LONGEST_S:g} s after {tally['stood']} of "
            f"{tally['falls']} fresh falls ({tally['success_rate']:.0%}), {how[self.headline]}. "
            f"That is in {self.engine} twins, not on a robot."
        )
        yield f"{'Came to rest on':<16}" + "".join(f"{cause:>10}" for cause in _CAUSES)
        for position in (*POSITIONS, None):
            cells = (_tally(self.of(cause, position)) for cause in _CAUSES)
            yield f"{position or 'anything':<16}" + "".join(
                ("{stood}/{falls}".format(**cell) if cell["falls"] else "-").rjust(10)
                for cell in cells
            )
        if times_s := self._times_s():
            yield f"Standing took {median(times_s):.1f} s, and at most {max(times_s):.1f} s."
        if stuck := self.inescapable:
            yield f"It found no way up from its {' or '.join(stuck)}, and there calls for help."
        yield "Wrote {}, with its learning curve, {}, and its moves, {}.".format(*self.files)
        if reason := unfit_to_get_up(self.body):
            yield f"--getup cannot use it: {reason}."
        elif reason := unfit_to_get_up(self.body, on_port=True):
            yield f"--getup can use it only in the twin: {reason}."

    def _times_s(self) -> list[float]:
        return [each.stood_s for each in self.outcomes if each.stood_s and each.is_success]


def getup(
    robot: str | Path | Body,
    out: Path,
    operator: Operator,
    episodes: int,
    falls: int,
    seed: int = 0,
    world: str | Path | None = None,
    engine: str | None = None,
) -> TrainedPolicy:
    """Learns in the quickest engine, and is tried in `engine`, on other twins and other falls."""
    require_within("--episodes", episodes, 10, 20_000)
    require_within("--falls", falls, 1, 2000)
    require_within("--seed", seed, 0, 2**32 - 1)
    body, tried_in = named_robot(robot).body, load_world(world) if world else None
    engine = default_engine() if engine is None else one_of("--engine", engine, ENGINES)
    load_engine(engine)
    require_new(out)
    plots = [out.with_name(f"{out.stem}-{name}.svg") for name in ("learning", "sequence")]
    for plot in plots:
        require_new(plot)
    learning_rng, trying_rng = np.random.default_rng(seed).spawn(2)
    operator.say(f"Knocking twins of {body.name} over.")
    fresh = fallen_twins(body, falls, trying_rng, engine, tried_in)
    count = min(_TRAINING_FALLS, episodes // 4)
    fallen = fallen_twins(body, count, learning_rng, quickest_engine())
    operator.say(f"Learning from {episodes} tries at getting up.")
    training = Training(body, fallen, learning_rng)
    policy = training.run(episodes)
    operator.say(f"Trying it on {len(fresh)} fresh falls.")
    outcomes = try_on_each(policy, fresh)
    learnt = TrainedPolicy(body, policy, training.episodes, outcomes, engine, [out, *plots])
    write_new(out, schema.dump(policy, _COMMENT.format(body.name)))
    _plot(learnt)
    return learnt


def _tally(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    stood = sum(each.is_success for each in outcomes)
    rate = round(stood / len(outcomes), 3) if outcomes else None
    return {"falls": len(outcomes), "stood": stood, "success_rate": rate}


def _plot(learnt: TrainedPolicy) -> None:
    from robotrl.driving.getup.figures import learning_curve, sequences  # imports matplotlib

    shown = {}
    for position in POSITIONS:
        if outcomes := learnt.of(position=position):
            usual = next((each for each in outcomes if each.is_success), outcomes[0])
            shown[position] = usual.moments
    if len(shown) > 1:
        shown.pop(BELLY, None)
    write_new(learnt.files[1], learning_curve(learnt.episodes))
    write_new(learnt.files[2], sequences(learnt.body, shown))
