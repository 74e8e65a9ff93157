"""Ask/tell methods: arrays in, arrays out, no robot and no I/O."""

# By name, so that listing them imports nothing heavy.
METHODS = {
    "pooled": "robotrl.learn.pooled:Pooled",
    "lecture": "robotrl.learn.lecture:Lecture",
    "kohl-stone": "robotrl.learn.kohl_stone:KohlStone",
}
DEFAULT_METHOD = "pooled"
DEFAULT_TRIALS = 60  # a method that can tell when it is done may stop sooner
MOST_TRIALS = 100_000
DEFAULT_REHEARSAL = 6000  # walks in twins, before those of a robot on a port
STEERING_TRIALS, BENCH_STEERING_TRIALS = 400, 30
