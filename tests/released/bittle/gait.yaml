# The run is unfinished, so this gait is unchecked.
# Resuming the run rewrites this file, so edit a copy.
format_version: 1
robot: bittle
parameters:
  period_s: 0.352
  duty: 0.451745
  stride_m: 0.064238
  front_lift_m: 0.011425
  rear_lift_m: 0.009116
  front_height_m: 0.072357
  rear_height_m: 0.070315
  front_offset_m: -0.003756
  rear_offset_m: -0.010664
  rear_phase: 0.540511
  skew: 0.04023
  lift_bias: -0.096805
