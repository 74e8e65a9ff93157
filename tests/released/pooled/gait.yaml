# 0.546 m/s on the twin, from 0.084 m/s: faster.
# Resuming the run rewrites this file, so edit a copy.
format_version: 1
robot: quad12
parameters:
  period_s: 0.26
  duty: 0.435139
  stride_m: 0.088
  front_lift_m: 0.008795
  rear_lift_m: 0.015174
  front_height_m: 0.084567
  rear_height_m: 0.080543
  front_offset_m: 0.004008
  rear_offset_m: -0.009667
  rear_phase: 0.525597
  skew: -0.008361
  lift_bias: 0.22945
