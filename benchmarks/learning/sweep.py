"""The classic rules' perturbation and step size, on seeds that the benchmark does not report.

python -m benchmarks.learning.sweep
"""

from functools import partial
from statistics import geometric_mean

from benchmarks.learning import ours, store
from benchmarks.learning.cases import CASES, Subject

SUBJECTS = [Subject(robot, world, seed) for seed in (1, 2) for robot, world in CASES]
SETTINGS = {
    "lecture": [(0.1, 0.1), (0.15, 0.025), (0.15, 0.1), (0.2, 0.1)],
    "kohl-stone": [(0.1, 0.15), (0.1, 0.25), (0.1, 0.4)],
}


def main():
    for method, settings in SETTINGS.items():
        for epsilon, step in settings:
            name = f"sweep-{method}-{epsilon}-{step}"
            store.complete(
                name, SUBJECTS, partial(ours.run_classic, method, epsilon=epsilon, step=step)
            )
            runs = store.load(name).values()
            # A run that ends up going backwards counts as a tenth of the start.
            gains = [max(run["speeds_m_s"][-1] / run["start_m_s"], 0.1) for run in runs]
            print(f"{method}, epsilon {epsilon}, step {step}: {geometric_mean(gains):.2f} times")


if __name__ == "__main__":
    main()
