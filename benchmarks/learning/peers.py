"""General optimisers at their recommended settings, on the same bench as our methods."""

import warnings

import numpy as np

from benchmarks.learning.cases import BUDGETS, open_bench, scores
from robotrl.learn.bandit import FINALISTS, Finalists, bandit_trials

_BISECTIONS = 7
_CMA_SIGMA = 0.25  # of the range, as Hansen advises
_LEAST_NOISE = 0.03  # of the speed: friction and veer vary, however well a walk is measured


def _optuna(sampler_name):
    def search(start, seed, walk, walks):
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
        names = [f"x{index:02}" for index in range(len(start))]
        sampler = getattr(optuna.samplers, sampler_name)(seed=seed)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        study.enqueue_trial(dict(zip(names, start.tolist(), strict=True)))
        study.optimize(
            lambda trial: walk(np.array([trial.suggest_float(name, 0, 1) for name in names])), walks
        )

    return search


def _cma_es(start, seed, walk, walks):
    from cmaes import CMA

    optimiser = CMA(start.copy(), _CMA_SIGMA, np.tile([0.0, 1.0], (len(start), 1)), seed=seed)
    walk(start)
    generation = []
    for _ in range(walks - 1):
        point = optimiser.ask()
        generation.append((point, -walk(point)))
        if len(generation) == optimiser.population_size:
            optimiser.tell(generation)
            generation = []


PEERS = {
    "gp": _optuna("GPSampler"),
    "tpe": _optuna("TPESampler"),
    "cma-es": _cma_es,
    "random": _optuna("RandomSampler"),
}


def run_peer(name, subject, budgets=BUDGETS):
    """A peer recommends its best walk so far, so one search serves every budget."""
    walks = []
    with open_bench(subject) as bench:

        def walk(point):
            point = _nearest_walkable(bench, point)
            trial = bench.trial(point)
            walks.append(
                {"point": point.round(6).tolist(), "speed_m_s": trial.speed_m_s, "fell": trial.fell}
            )
            return trial.speed_m_s

        PEERS[name](bench.start, subject.seed, walk, max(budgets))
        best = [max(walks[:budget], key=lambda seen: seen["speed_m_s"]) for budget in budgets]
        gaits = [bench.gait(seen["point"]) for seen in best]
    return {
        "budgets": budgets,
        "speeds_m_s": scores(subject, gaits),
        "falls": [sum(seen["fell"] for seen in walks[:budget]) for budget in budgets],
        "finalists": [finalists(walks[: budget - bandit_trials(budget)]) for budget in budgets],
    }


def finalists(walks):
    best = sorted(walks, key=lambda seen: -seen["speed_m_s"])[:FINALISTS]
    return [[round(seen["speed_m_s"], 4), np.round(seen["point"], 3).tolist()] for seen in best]


def run_bandit(subject, search):
    """A peer's search, with the last walks of each budget given to its best three gaits."""
    world, gaits = subject.load_world(), []
    for budget, best in zip(search["budgets"], search["finalists"], strict=True):
        speeds_m_s, points = zip(*best, strict=True)
        noise_m_s = max(world.measuring_sd, _LEAST_NOISE) * speeds_m_s[0]
        totals_m_s, walks = np.array(speeds_m_s), np.ones(len(points))
        searched = budget - bandit_trials(budget)
        charge = 1 - world.battery_fade * searched / (world.battery_life_walks or np.inf)
        with open_bench(
            subject,
            servo_torque_scale=world.servo_torque_scale * charge,
            servo_speed_scale=world.servo_speed_scale * charge,
        ) as bench:
            bench.skip(searched)
            points = [_nearest_walkable(bench, np.array(point)) for point in points]
            for _ in range(bandit_trials(budget)):
                finalist = Finalists(totals_m_s / walks, walks, noise_m_s).next_finalist()
                totals_m_s[finalist] += bench.trial(points[finalist]).speed_m_s
                walks[finalist] += 1
            winner = Finalists(totals_m_s / walks, walks, noise_m_s).ranking()[0]
            gaits.append(bench.gait(points[winner]))
    return {"budgets": search["budgets"], "speeds_m_s": scores(subject, gaits)}


def _nearest_walkable(bench, point):
    """On the line back to the start. So a rejection costs no walk, and shows the peer no cliff."""
    if bench.walkable(point):
        return point
    inside, outside = bench.start, point
    for _ in range(_BISECTIONS):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if bench.walkable(middle) else (inside, middle)
    return inside
