"""Ask/tell methods: arrays in, arrays out, no robot and no I/O."""

# By name, so that listing them imports nothing heavy.
METHODS = {
    "gradient": "robotrl.learn.gradient:Gradient",
    "pooled": "robotrl.learn.pooled:Pooled",
    "lecture": "robotrl.learn.lecture:Lecture",
    "kohl-stone": "robotrl.learn.kohl_stone:KohlStone",
}
DEFAULT_METHOD = "gradient"
DEFAULT_TRIALS = 60  # a method that can tell when it is done may stop sooner
MOST_TRIALS = 100_000
DEFAULT_REHEARSAL = 100_000  # walks in twins, to design gaits
MOST_DESIGN_WALKS = 6  # on the robot, to choose: one of each design, and of each new one
STEERING_TRIALS, BENCH_STEERING_TRIALS = 400, 30
