"""Optuna driving the bench. It needs `pip install optuna`.

python examples/optuna_bench.py NEW_FOLDER [TRIALS]
"""

import sys

import optuna

import robotrl

folder, trials = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 40

with robotrl.connect(robot="quad12", out=folder) as bench:

    def speed(trial):
        gait = {p.name: trial.suggest_float(p.name, p.low, p.high) for p in bench.parameters}
        return bench.trial(gait).long_walk_m_s  # 0 if it fell or was rejected

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    study.enqueue_trial({p.name: p.start for p in bench.parameters})
    study.optimize(speed, n_trials=trials)

print(f"The best walk did {study.best_value:.3f} m/s. Prove it: robotrl compare start {folder}")
