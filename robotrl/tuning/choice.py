"""Has the robot walk the designs, gentlest first, and chooses the one to tune."""

from dataclasses import replace

from robotrl.bench.journal.records import Choice, Notice
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.specs import Design
from robotrl.bench.journal.storage import Journal
from robotrl.bench.problem import model_of
from robotrl.bench.scoring import Scorer
from robotrl.gait.named import NamedGait
from robotrl.learn.bandit import Bandit

_FASTER = "The designs come next. They may be several times as fast as the start."


def next_design(journal: Journal, designs: tuple[Design, ...]) -> NamedGait | None:
    """The design to walk now. Once none is left, or the search is ended, it records the choice."""
    run = journal.run
    bandit = _bandit(run, designs)
    arm = bandit.next_arm() if run.is_searching else None
    if arm is not None:
        if _FASTER not in run.notices:
            journal.append(Notice(text=_FASTER))
        return replace(
            run.start, name=f"the {designs[arm].name} design", parameters=designs[arm].gait
        )
    best = designs[bandit.best]
    journal.append(Choice(design=bandit.best, gait=best.gait))
    if bandit.best:
        journal.append(Notice(text=f"The {best.name} design suits this robot best, and is tuned."))
    else:
        journal.append(Notice(text="No design beat the start on this robot, so that is tuned."))
    return None


def _bandit(run: Run, designs: tuple[Design, ...]) -> Bandit:
    scorer, trials = Scorer.of(run), run.scored["baseline"] + run.scored["design"]
    walks = [[scorer.observation(t) for t in trials if t.gait == each.gait] for each in designs]
    return Bandit([each.twins for each in designs], walks, model_of(scorer))
