import numpy as np
import pytest
from scipy import stats

from robotrl.bench.check import Check, wanted_pairs
from robotrl.bench.journal.records import (
    BatteryChange,
    BenchConfig,
    Budget,
    Correction,
    Header,
    Reconfiguration,
    Trial,
)
from robotrl.bench.journal.run import CheckRound, Run
from robotrl.bench.journal.specs import CompareSpec
from robotrl.bench.journal.storage import Journal
from robotrl.bench.objectives import OBJECTIVES, SPEED, STRAIGHTNESS
from robotrl.bench.verdict import LAST_LOOK, comparison, look_risk, paired_interval
from robotrl.gait.named import NamedGait
from robotrl.twin.world import load_world
from robotrl.ui.wording import gain_sentence, interval_sentence, verdict_remarks
from tests.support import short_run, space_of

SPACE = space_of("quad12")
HEADER = Header(
    spec=CompareSpec(),
    simulated=True,
    config=BenchConfig(),
    body=SPACE.family.body,
    parameters=SPACE.parameters,
    start=SPACE.start,
    trials=0,
    check_pairs=6,
)
SEQUENTIAL = HEADER.model_copy(update={"check_pairs": LAST_LOOK, "check_is_sequential": True})


def check(speed, swap_after=None, unannounced=False, header=HEADER, run=None, **facts):
    """`speed`, like each other fact, is given the side and the number of walks so far."""
    journal, gait = Journal(run or Run(header)), NamedGait("start", SPACE.start)
    plan, run = Check(gait, gait), journal.run
    while task := plan.next_task(journal):
        walks = len(run.trials)
        if unannounced and walks == swap_after:  # noticed only once the next walk has begun
            journal.append(BatteryChange(cause="swap"))
        journal.append(
            Trial(
                number=walks + 1,
                phase="check",
                side=task.side,
                outcome="walked",
                speed_m_s=speed(task.side, walks),
                battery=len(run.batteries),
                battery_walks=walks,
                **{name: fact(task.side, walks) for name, fact in facts.items()},
            )
        )
        if not unannounced and walks + 1 == swap_after:
            journal.append(BatteryChange(cause="swap"))
    plan.conclude(journal)
    return run


@pytest.mark.parametrize(("fade", "least"), [(0.0, 0.03), (0.2, 0.0)])
def test_a_gait_is_called_different_from_itself_one_time_in_twenty(fade, least):
    rng = np.random.default_rng(0)
    verdicts = [
        check(lambda _, walks: (1 - fade * walks / 12) * rng.normal(1, 0.05)).comparison.verdict
        for _ in range(1000)
    ]
    assert least <= 1 - verdicts.count("not proven") / 1000 <= 0.06


@pytest.mark.parametrize(
    ("gain", "verdict"), [(0.1, "faster"), (-0.1, "slower"), (0, "not proven")]
)
def test_the_verdict_is_on_the_second_gait(gain, verdict):
    assert check(lambda side, _: 1 + gain * side).comparison.verdict == verdict


def test_readings_that_agree_exactly_prove_nothing_about_a_tiny_gain():
    assert check(lambda side, _: 1 + 0.005 * side).comparison.verdict == "not proven"


def test_the_interval_is_students():
    first, second = [1.0, 0.9, 1.2, 1.1], [1.1, 1.2, 1.15, 1.3]
    expected = stats.ttest_rel(second, first).confidence_interval()
    assert paired_interval(np.column_stack([first, second])) == pytest.approx(expected)


def test_no_pair_spans_a_battery_swap():
    run = check(lambda _, walks: 1.0 if walks < 5 else 2.0, swap_after=5)
    assert [trial.side for trial in run.trials[:8]] == [0, 1, 1, 0, 0, 0, 1, 1]
    assert sum(run.comparison.gain_interval_m_s) == pytest.approx(0)


@pytest.mark.parametrize("unannounced", [False, True])
@pytest.mark.parametrize("swap_after", range(1, 6))
def test_no_swap_pairs_a_gait_with_itself(swap_after, unannounced):
    judged = check(lambda side, _: 1 + side, swap_after, unannounced).comparison
    assert (judged.speeds_m_s, judged.pairs) == ((1, 2), 6)


def test_a_gain_shows_through_a_fading_battery_that_gets_swapped():
    fading = load_world("lab").model_copy(update={"battery_fade": 0.2, "battery_life_walks": 12})
    run = short_run(world=fading, trials=14, pairs=4)
    assert run.comparison.verdict == "faster"
    after, swap = run.batteries[0]
    assert swap.cause == "swap"
    assert [trial.phase for trial in run.trials[after : after + 2]] == ["reference"] * 2


def test_going_nowhere_is_not_faster_than_going_backwards():
    assert check(lambda side, _: (-0.079, 0.002)[side]).comparison.verdict == "not proven"


def verdict_chance(check_round, is_sequential, gain=0.0, runs=100_000):
    """The chance of a verdict, for an operator who would end the check at any lucky moment."""
    gains = np.random.default_rng(0).normal(gain, size=(runs, check_round.most_pairs))
    has_verdict = False
    for pairs in range(2, check_round.most_pairs + 1):
        so_far, risk = gains[:, :pairs], look_risk(pairs, check_round, is_sequential)
        least_t = stats.t.isf(risk / 2, pairs - 1)
        has_verdict |= abs(so_far.mean(axis=1)) * pairs**0.5 > least_t * so_far.std(axis=1, ddof=1)
    return has_verdict.mean()


@pytest.mark.parametrize(
    ("pairs", "is_sequential"), [(LAST_LOOK, True), (2, False), (3, False), (6, False)]
)
def test_all_the_looks_of_all_a_runs_checks_come_to_one_false_verdict_in_twenty(
    pairs, is_sequential
):
    first = verdict_chance(CheckRound(pairs), is_sequential)
    later = sum(
        look_risk(look, CheckRound(2 * pairs, tries), is_sequential)
        for tries in range(1, 1000)
        for look in range(2, 2 * pairs + 1)
    )
    assert first > 0.038 and first + later < 0.05


def test_a_check_after_a_failed_one_proves_a_real_gain_about_as_often():
    first, second = (
        verdict_chance(each, True, 1.5, runs=5000)
        for each in (CheckRound(LAST_LOOK), CheckRound(2 * LAST_LOOK, 1))
    )
    assert min(first, second) > 0.89


def noisy(gain):
    """Speeds whose differences have a t of 2 at four pairs, for each 0.1 of gain."""
    return lambda side, walks: 1 + side * (gain + 0.0866 * (-1) ** (walks // 2))


@pytest.mark.parametrize(
    "records",
    [
        [Budget(trials=1, check_pairs=6), Budget(trials=0, check_pairs=6)],
        [Reconfiguration(config=BenchConfig(), body=SPACE.family.body)],
        [Correction(number=number, outcome="void") for number in range(1, 13)],
    ],
)
def test_a_gain_that_would_pass_at_first_is_not_enough_after_a_failed_try(records):
    def second_verdict(first_gain, gain):
        run = check(noisy(first_gain))
        for record in records:
            run.apply(record)
        return check(noisy(gain), run=run).comparison.verdict

    assert second_verdict(0, 0.15) == "not proven"
    assert second_verdict(0, 0.4) == second_verdict(0.15, 0.15) == "faster"


def test_a_check_that_is_abandoned_counts_as_a_try_and_the_next_gets_more_pairs():
    run = Run(SEQUENTIAL)
    for trial in check(noisy(0)).trials[:6]:
        run.apply(trial)
    assert wanted_pairs(run) == LAST_LOOK
    run.apply(Budget(trials=1, check_pairs=LAST_LOOK))
    assert wanted_pairs(run) == 2 * LAST_LOOK


def test_mending_a_slip_costs_the_check_nothing():
    true = noisy(0.15)
    run = check(lambda side, walks: true(side, walks) * (1 if walks else 2))
    assert run.comparison.verdict == "not proven"
    run.apply(Correction(number=1, outcome="walked", speed_m_s=1))
    assert check(true, run=run).comparison.gain_interval == check(true).comparison.gain_interval


def test_ending_a_check_at_a_lucky_moment_proves_nothing():
    planned = check(noisy(0.2), header=HEADER.model_copy(update={"check_pairs": 4}))
    run = Run(HEADER)
    run.apply(Budget(trials=0, check_pairs=4))
    assert planned.comparison.verdict == "faster"
    assert check(noisy(0.2), run=run).comparison.verdict == "not proven"


@pytest.mark.parametrize(
    ("walks_known", "words"), [(0, "The veer is unknown, so"), (4, "unknown in 4 of the 6 pairs")]
)
def test_an_unknown_veer_does_not_pass_for_none(walks_known, words):
    run = check(
        lambda *_: 1.0,
        stride_time_s=lambda *_: 3.0,
        turn_rad_s=lambda side, walks: None if side and walks >= walks_known else 0.2,
    )
    assert sum(run.comparison.gain_interval) == pytest.approx(0)
    assert run.comparison.veers_rad_s is None
    assert words in " ".join(verdict_remarks(run))


@pytest.mark.parametrize(
    ("gain", "pairs", "verdict"), [(1.0, 3, "faster"), (-0.7, 3, "slower"), (0.0, 8, "not proven")]
)
def test_a_sequential_check_takes_only_the_pairs_that_it_needs(gain, pairs, verdict):
    rng = np.random.default_rng(1)
    run = check(lambda side, _: (1 + gain * side) * rng.normal(1, 0.03), header=SEQUENTIAL)
    assert (run.comparison.pairs, len(run.trials)) == (pairs, 2 * pairs)
    assert run.comparison.verdict == verdict


@pytest.mark.parametrize("objective", [*OBJECTIVES.values(), STRAIGHTNESS], ids=lambda o: o.name)
def test_no_interval_is_impossible_however_few_and_wild_the_walks(objective):
    run = Run(HEADER.model_copy(update={"spec": CompareSpec(objective=objective.name)}))
    rng, turn = np.random.default_rng(0), {"left": 1, "right": -1}.get(objective.name, 0)

    def walk(fall_chance):
        size = rng.lognormal(-2)
        if rng.random() < fall_chance:
            return Trial(outcome="fell")
        angles = {"turn_rad_s": turn * size, "sway_rad": size, "heading_drift_rad": size}
        speed_m_s = objective.fixes.direction * size
        return Trial(outcome="walked", speed_m_s=speed_m_s, power_w=2, stride_time_s=3, **angles)

    for chances in rng.choice([0, 0, 0.5, 1], (60, 2)):
        judged = comparison(run, [tuple(map(walk, chances)) for _ in range(2)])
        (low, high), (lesser, greater) = judged.gain_interval, judged.values[:: objective.sign]
        assert (
            -lesser <= low <= greater - lesser + 1e-9 and greater - lesser - 1e-9 <= high <= greater
        )
        if judged.ratio_interval:
            low, high = judged.ratio_interval
            assert 0 <= low <= judged.ratio <= (np.inf if high is None else high) + 1e-9


def test_the_verdict_gives_both_speeds_and_a_possible_interval_even_of_an_old_run():
    judged = check(lambda side, _: (0.076, 0.347)[side]).comparison
    assert gain_sentence(SPEED, judged) == "4.6 times as fast: 0.347 m/s against 0.076."
    assert "4.5 to 4.7 times, from 6 pairs" in interval_sentence(SPEED, judged)
    stored = {"ratio": None, "ratio_interval": None, "gain_interval": (0.097, 0.445)}
    assert "+0.097 to +0.347 m/s" in interval_sentence(SPEED, judged.model_copy(update=stored))
