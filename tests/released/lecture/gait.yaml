# The run is unfinished, so this gait is unchecked.
# Resuming the run rewrites this file, so edit a copy.
format_version: 1
robot: quad12
parameters:
  period_s: 0.791009
  duty: 0.571132
  stride_m: 0.047597
  front_lift_m: 0.012749
  rear_lift_m: 0.012095
  front_height_m: 0.082748
  rear_height_m: 0.083473
  front_offset_m: -0.00451
  rear_offset_m: -0.004216
  rear_phase: 0.441636
  skew: 0.000934
  lift_bias: -0.019033
