"""Has the robot walk the designs, gentlest first, and chooses the one to tune."""

from dataclasses import replace

from robotrl.bench.designs import designs_of
from robotrl.bench.journal.records import Choice, Notice
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.storage import Journal
from robotrl.bench.problem import model_of
from robotrl.bench.scoring import Scorer
from robotrl.gait.named import NamedGait
from robotrl.learn.bandit import Bandit

_FASTER = "The designs come next. They may be several times as fast as the start."


def next_design(journal: Journal) -> NamedGait | None:
    """The design to walk now, if any is still worth a walk."""
    run = journal.run
    if (arm := _bandit(run).next_arm()) is None:
        return None
    if _FASTER not in run.notices:
        journal.append(Notice(text=_FASTER))
    design = designs_of(run)[arm]
    return replace(run.start, name=f"the {design.name} design", parameters=design.gait)


def choose(journal: Journal) -> None:
    """Records the choice of the best design so far."""
    arm = _bandit(journal.run).best
    best = designs_of(journal.run)[arm]
    journal.append(Choice(design=arm, gait=best.gait))
    if arm:
        journal.append(Notice(text=f"The {best.name} design suits this robot best, and is tuned."))
    else:
        journal.append(Notice(text="No design beat the start on this robot, so that is tuned."))


def _bandit(run: Run) -> Bandit:
    designs = designs_of(run)
    scorer, trials = Scorer.of(run), run.scored["baseline"] + run.scored["design"]
    walks = [[scorer.observation(t) for t in trials if t.gait == each.gait] for each in designs]
    return Bandit([each.twins for each in designs], walks, model_of(scorer))
