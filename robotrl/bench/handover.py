"""Decides which gait a run hands over: the best that nothing is known against."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from robotrl.bench.check import verdict_due
from robotrl.bench.journal.records import Comparison, RobustnessEstimate, Trial
from robotrl.bench.journal.run import Run
from robotrl.bench.journal.storage import source_run
from robotrl.bench.limits import check_limits
from robotrl.bench.objectives import objective_of
from robotrl.bench.verdict import mean_metrics
from robotrl.gait.named import NamedGait
from robotrl.hal.guard import MAX_TILT_RAD

NEARLY_FALLEN_RAD = 0.85 * MAX_TILT_RAD


@dataclass(frozen=True)
class Evidence:
    """What a run knows of one gait."""

    run: Run
    gait: NamedGait
    walks: Sequence[Trial]
    checks: Sequence[Comparison]  # that judged it against the first gait

    @property
    def has_fallen(self) -> bool:
        return any(walk.fell for walk in self.walks)

    @property
    def has_failed(self) -> bool:
        """Whether it fell or nearly did, ran hot, or did worse than even the start."""
        is_worse = not self.run.spec.against and _proven_worse(self)
        return self.has_fallen or bool(_nearly_fell(self) or _ran_hot(self) or is_worse)

    @property
    def reasons(self) -> list[str]:
        """Why it must not be handed over. Each is a phrase that follows the gait's name."""
        return [reason for rule in _RULES if (reason := rule(self))]


def _fell(known: Evidence) -> str | None:
    falls = sum(walk.fell for walk in known.walks)
    return f"fell in {falls} of its {len(known.walks)} walks" if falls else None


def _nearly_fell(known: Evidence) -> str | None:
    lurches = sum((walk.max_tilt_rad or 0.0) > NEARLY_FALLEN_RAD for walk in known.walks)
    if lurches < 2 or known.has_fallen or known.gait.parameters == known.run.header.start:
        return None
    return f"nearly fell in {lurches} of its {len(known.walks)} walks"


def _proven_worse(known: Evidence) -> str | None:
    worse = objective_of(known.run).verdicts[1]
    return f"was proven {worse}" if any(each.verdict == worse for each in known.checks) else None


def _broke_a_limit(known: Evidence) -> str | None:
    spec = known.run.spec
    limits = [limit for check in known.checks for limit in check.limits]
    if known.walks and not known.checks:  # with no start beside it, only the user's limits apply
        alone = check_limits(spec, objective_of(known.run), [(w, w) for w in known.walks])
        limits = list(alone[: len(spec.limits)])
    broken = {str(limit): None for limit in limits if limit.mean is not None and not limit.met}
    return f"broke the limit {' and '.join(broken)}" if broken else None


def _ran_hot(known: Evidence) -> str | None:
    heat = mean_metrics(known.walks)["servo_heat"] or 0.0
    if heat <= 1 or known.gait.parameters == known.run.header.start:
        return None
    return f"ran at a servo heat of {heat:.2f}, where 1 is all that a servo can sustain"


def _unscreened(known: Evidence) -> str | None:
    run = known.run
    if run.is_cut_off and known.gait.parameters == run.gait != run.origin:
        return "is not screened for heat until the run is resumed"
    return None


def _unproven_reflex(known: Evidence) -> str | None:
    if not (known.run.spec.trains_reflex and known.gait.reflex):
        return None
    better, worse = objective_of(known.run).verdicts
    is_judged = any(check.verdict in (better, worse) for check in known.checks)
    return None if is_judged else f"was not proven {better}"


_RULES: list[Callable[[Evidence], str | None]] = [
    _fell,
    _nearly_fell,
    _proven_worse,
    _broke_a_limit,
    _ran_hot,
    _unscreened,
    _unproven_reflex,
    lambda known: inherited_reason(known.run, known.gait),
]


@dataclass(frozen=True)
class Handover:
    """The two gaits of a run's best check, and which of them the user is to have."""

    run: Run  # as of that check
    start: Evidence  # or the existing gait, which then takes its place in all of this
    tuned: Evidence

    @property
    def is_tuned(self) -> bool:
        return not self.tuned.reasons

    @property
    def gait(self) -> NamedGait | None:
        """The tuned gait, or else the start, or nothing. A table or a skill is no gait file."""
        sound = (each.gait for each in (self.tuned, self.start) if not each.reasons)
        return next((gait for gait in sound if gait.has_parameters), None)

    @property
    def outlook(self) -> RobustnessEstimate | None:
        """What to expect of real servos. Nothing is promised of a gait that is not kept."""
        return self.run.outlook if self.is_tuned else None

    @property
    def refusal(self) -> str | None:
        """Says why the tuned gait is not handed over, and what is."""
        if self.is_tuned:
            return None
        why, start_why = (", and ".join(each.reasons) for each in (self.tuned, self.start))
        if against := self.run.spec.against:
            if start_why:
                return f"No gait is kept: the tuned gait {why}. {against.name} {start_why}."
            return f"Keep your existing gait, {against.name}: the tuned gait {why}."
        if self.tuned.gait.parameters == self.start.gait.parameters and why == start_why:
            return f"No gait is kept: the run's gait {why}."
        is_steering = self.run.spec.trains_reflex
        tuned, start = ("reflex", "plain gait") if is_steering else ("tuned gait", "starting gait")
        if self.gait:
            return f"The {start} is kept, because the {tuned} {why}."
        return f"No gait is kept: the {tuned} {why}. The {start} {start_why}."


def handover(run: Run) -> Handover:
    """Chooses among the run's checks. A view of an earlier check gives the whole run's answer."""
    rounds = _rounds(run.whole)
    checked = [view for view in rounds if view.comparison] or rounds[:1]
    return max((_judged(view, rounds) for view in checked), key=_rank)


def latest_evidence(run: Run) -> Evidence:
    """What is known of the newest gait, whether or not it is handed over."""
    return _judged(run, _rounds(run.whole)).tuned


def _rounds(run: Run) -> list[Run]:
    """The run as it is, and then as of each earlier check, the latest first."""
    earlier = run.at_earlier_checks()
    for view in earlier:  # one that lost its verdict to a correction gets a new one
        if verdict := verdict_due(view):
            view.apply(verdict)
    return [run, *reversed(earlier)]


def _judged(view: Run, rounds: Sequence[Run]) -> Handover:
    start, tuned = view.compared_gaits
    checks = [
        each.comparison
        for each in rounds
        if each.comparison
        and each.compared_gaits[1] == tuned
        and (each is view or not each.is_outdated)
    ]
    return Handover(
        view,
        Evidence(view, start, _walks(view, start), ()),
        Evidence(view, tuned, _walks(view, tuned), checks),
    )


def _walks(view: Run, gait: NamedGait) -> list[Trial]:
    """The gait's walks in this check, and all its others since the robot last changed."""
    trials = {trial.number: trial for trial in (*view.scored["check"], *view.present_trials)}
    is_steering = view.spec.trains_reflex  # whose training walks are noisy on purpose
    return [
        trial
        for trial in trials.values()
        if trial.outcome in ("walked", "fell")
        and trial.gait == (gait.parameters if gait.has_parameters else None)
        and (not is_steering or (trial.phase == "check" and trial.reflex == gait.reflex))
    ]


def _rank(handed: Handover) -> tuple[bool, bool, bool, float]:
    """Ranks a check. Its gain is over its own start, as two may be of different batteries."""
    run = handed.run
    if not (handed.is_tuned and run.comparison):
        return False, False, False, 0.0
    is_proven = run.comparison.verdict == objective_of(run).verdicts[0]
    gain = abs(run.comparison.values[1] - run.comparison.values[0])
    return True, is_proven, not run.is_outdated, gain * is_proven


def inherited_reason(run: Run, gait: NamedGait) -> str | None:
    """What the run that a gait came from now holds against it, as a phrase like `reasons`."""
    for source in run.sources_of(gait):
        if earlier := source_run(run, source):
            known = _evidence_of(earlier, gait)
            if reasons := known.reasons if source.was_kept or known.has_fallen else None:
                return f"came from {earlier.folder}, where it {', and '.join(reasons)}"
    return None


def _evidence_of(run: Run, gait: NamedGait) -> Evidence:
    """The best that a run can say of a gait. With a reflex that it never had, of the plain gait."""
    rounds = _rounds(run)
    judged = [_judged(view, rounds) for view in rounds]
    sides = [each.tuned for each in judged] + [each.start for each in judged]
    same = [s for s in sides if s.gait.has_parameters and s.gait.parameters == gait.parameters]
    if run.spec.trains_reflex:
        reflex = gait.reflex if any(s.gait.reflex == gait.reflex for s in same) else None
        same = [side for side in same if side.gait.reflex == reflex]
    unchecked = Evidence(run, gait, _walks(run, gait), ())
    return min(same, key=lambda side: len(side.reasons), default=unchecked)
