"""How many walks a run has left, and how long they will take."""

from itertools import pairwise
from statistics import median

from robotrl.bench.journal.run import Run
from robotrl.bench.verdict import FIRST_LOOK
from robotrl.learn import MOST_DESIGN_WALKS

BASELINE_WALKS = 3
_REFERENCES_PER_BATTERY = 2
SEARCHES_PER_REFERENCE = 20
REST_S = 2.0
# Until the run has timings of its own.
_TWIN_SPEED_UP = 30
_RAMPS_AND_RISING_S = 4.0
_HANDS_S = 20.0  # to measure the walk and carry the robot back
_HOMING_S = 15.0
_PACE_TRIALS = 20
# Of its budget, after which a search usually stops by itself: with no design, and around one.
_USUAL_SHARES = 1 / 2, 1 / 6
_USUAL_DESIGN_WALKS = 2
_OVERDUE_TRIALS = 2  # that are still expected of a search that has gone on longer


def walks_in_search(trials: int) -> int:
    """Search trials, with the baseline and the reference walks that go with them."""
    return BASELINE_WALKS + trials + max(trials - 1, 0) // SEARCHES_PER_REFERENCE


def walks_done(run: Run) -> int:
    return sum(map(len, run.scored.values()))


def walks_left(run: Run) -> int:
    """The most that there may be."""
    return _walks_left(run, run.budget.trials, run.budget.check_pairs, MOST_DESIGN_WALKS)


def likely_walks_left(run: Run) -> int:
    """As many as there usually are, where the search or the check may end by itself."""
    trials, pairs = run.budget.trials, run.budget.check_pairs
    if run.budget.may_stop:
        usual = round(trials * _USUAL_SHARES[run.is_designed or is_choosing(run)])
        trials = min(max(usual, len(run.scored["search"]) + _OVERDUE_TRIALS), trials)
    if run.header.check_is_sequential:
        pairs = min(max(FIRST_LOOK, len(run.scored["check"]) // 2 + 1), pairs)
    return _walks_left(run, trials, pairs, _USUAL_DESIGN_WALKS)


def walks_phrase(run: Run) -> str:
    """How many are left, such as `probably 21, at most 84`."""
    likely, most = likely_walks_left(run), walks_left(run)
    return f"probably {likely}, at most {most}" if likely < most else str(most)


def is_choosing(run: Run) -> bool:
    """Whether a design is still to be chosen."""
    return bool(getattr(run.spec, "designs", None)) and run.choice is None


def _walks_left(run: Run, trials: int, pairs: int, design_walks: int) -> int:
    scored = run.scored
    checks = 0 if run.comparison else max(2 * pairs - len(scored["check"]), 0)
    if not run.spec.has_baseline:
        return checks + max(trials - len(scored["baseline"]) - len(scored["search"]), 0)
    if not run.is_searching:
        return checks
    done = walks_in_search(len(scored["search"])) - BASELINE_WALKS + len(scored["baseline"])
    designs = max(design_walks - len(scored["design"]), 0) * is_choosing(run)
    return checks + walks_in_search(trials) - done + designs


def seconds_left(run: Run) -> float:
    """For the likely walks."""
    recent = run.trials[-_PACE_TRIALS:]
    gaps_s = [later.unix_time_s - earlier.unix_time_s for earlier, later in pairwise(recent)]
    # The median, so that a tea break or a night's sleep does not count.
    pace_s = median(gaps_s) if len(gaps_s) >= 3 else _guess_per_walk_s(run)
    return likely_walks_left(run) * pace_s


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 90 else f"{minutes // 60} h {minutes % 60} min"


def _guess_per_walk_s(run: Run) -> float:
    config = run.config
    walk_s = config.walk_s + _RAMPS_AND_RISING_S
    if config.watches_arena:
        return (walk_s + REST_S + _HOMING_S) / (1 if config.port else 3)
    by_hand = not run.header.simulated or config.by_hand
    return (walk_s + REST_S if config.port else walk_s / _TWIN_SPEED_UP) + by_hand * _HANDS_S


def reference_is_due(run: Run) -> bool:
    walks = (
        run.scored["baseline"]
        + run.scored["design"]
        + run.scored["reference"][-_REFERENCES_PER_BATTERY:]
    )
    latest = sorted(walks, key=lambda trial: trial.number)[-_REFERENCES_PER_BATTERY:]
    if any(trial.battery != len(run.batteries) for trial in latest):
        return True
    searches = run.scored["search"][-SEARCHES_PER_REFERENCE:]
    return len(searches) == SEARCHES_PER_REFERENCE and searches[0].number > latest[-1].number
