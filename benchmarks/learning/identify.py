"""How well `identify` predicts unseen gaits of the hidden robots, after 30 walks.

python -m benchmarks.learning.identify [CASE ...]
"""

import resource
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.learning.cases import CASES, EVERY_CASE, SEEDS
from robotrl.bench.operator import Operator
from robotrl.learn import DEFAULT_REHEARSAL
from robotrl.tuning.command import tune
from robotrl.tuning.identify import identify
from robotrl.tuning.options import TuneOptions

TRIALS = 26  # and four walks of the start


def cpu_s():
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def main():
    options = TuneOptions(trials=TRIALS, rehearse=DEFAULT_REHEARSAL, check_pairs=0)
    for name in sys.argv[1:] or CASES:
        with TemporaryDirectory() as folder:
            setup = EVERY_CASE[name].recipe(name, options).setup(SEEDS[0])
            tune(setup, options, Path(folder, "run"), Operator())
            began_s = cpu_s()
            found = identify(
                Path(folder, "run"), Path(folder, "world.yaml"), Operator()
            ).predictions
        before, after = (
            found.error_m_s(each) / found.mean_speed_m_s
            for each in (found.before_m_s, found.after_m_s)
        )
        print(f"{name}: {before:.0%} before, {after:.0%} after; {cpu_s() - began_s:.0f} s of CPU")


if __name__ == "__main__":
    main()
