"""What each parameter usually does. Rounded from fits to twin trials; a run's own overrule it."""

# Ranges are the robot's usual ones. `SearchSpace` allows for wider bounds.
# The share of its range that a parameter can move before the robot walks quite differently.
USUAL_LENGTHS = {
    "period_s": 0.5,
    "duty": 0.7,
    "stride_m": 0.7,
    "front_lift_m": 1.1,
    "rear_lift_m": 1.1,
    "front_height_m": 1.0,
    "rear_height_m": 1.0,
    "front_offset_m": 1.3,
    "rear_offset_m": 1.3,
    "rear_phase": 0.35,
    "skew": 0.7,
    "lift_bias": 1.5,
    "forward": 0.7,
}

WAVE_LENGTH = 1.0  # the same for each number of a waveform: a guess, where the others were fitted

# Parameters that a gait sits on a sharp peak of, and how far the peak reaches to either side.
PEAK_HALF_WIDTHS = {"rear_phase": 0.1}

# What its whole range adds to the log-odds of a fall. Long, high steps on feet that stand close
# together tip a robot over, often with no warning from the gaits around them.
USUAL_FALL_LOG_ODDS = {
    "duty": -1.5,
    "stride_m": 6.0,
    "front_lift_m": 1.0,
    "rear_lift_m": 2.5,
    "front_height_m": 1.5,
    "front_offset_m": -3.0,
    "rear_offset_m": 5.5,
}
