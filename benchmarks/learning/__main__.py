"""Speed reached for each walk: our methods against general optimisers.

pip install -r benchmarks/learning/requirements.txt
python -m benchmarks.learning [--trot TABLE] [NAME ...]
"""

from argparse import ArgumentParser
from functools import partial
from itertools import count, islice

from benchmarks.learning import ours, peers, report, store
from benchmarks.learning.cases import (
    MISLEADING,
    REHEARSED_BUDGET,
    ROBOTS,
    SEEDS,
    Subject,
    open_bench,
)
from robotrl.bench.schedule import BASELINE_WALKS


def subjects(*worlds):
    return [Subject(robot, world, seed) for seed in SEEDS for robot in ROBOTS for world in worlds]


def misdescribed():
    """`tune` refuses a robot whose start always falls, so the next seed takes its place."""
    for robot in ROBOTS:
        candidates = (Subject(robot, MISLEADING, seed) for seed in count(SEEDS.start))
        yield from islice(filter(_walks_its_start, candidates), len(SEEDS))


def _walks_its_start(subject):
    with open_bench(subject) as bench:
        return not all(bench.trial(bench.start).fell for _ in range(BASELINE_WALKS))


def main():
    everyone = subjects("lab", "worn")
    jobs = {name: (everyone, partial(peers.run_peer, name)) for name in peers.PEERS}
    jobs |= {name: (everyone, partial(ours.run_classic, name)) for name in ours.CLASSIC}
    jobs |= {
        "gp-bandit": (
            everyone,
            lambda subject: peers.run_bandit(subject, store.load("gp")[subject]),
        ),
        "pooled": (everyone, ours.run_pooled),
        "finer": (
            everyone,
            lambda subject: ours.run_finer(subject, store.load("pooled")[subject]["gait"]),
        ),
        "rehearsed": (subjects("worn"), partial(ours.run_rehearsed, budget=REHEARSED_BUDGET)),
        "misled": (misdescribed(), partial(ours.run_rehearsed, budget=60)),
        "unmisled": (misdescribed(), partial(ours.run_pooled, budgets=[60])),
    }
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"only these: {', '.join(jobs)}")
    parser.add_argument("--trot", metavar="TABLE", help="Bittle's factory trot, as a joint table")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(jobs):
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    if arguments.trot:
        bittles = [subject for subject in subjects("lab") if subject.robot == "bittle"]
        store.complete("trot", bittles, partial(ours.run_table, table=arguments.trot))
    for name in arguments.names or jobs:
        store.complete(name, *jobs[name])
    if not arguments.names:
        report.main()


if __name__ == "__main__":
    main()
