# 0.085 m/s on the twin, from 0.085 m/s: not proven.
# Resuming the run rewrites this file, so edit a copy.
format_version: 1
robot: quad12
parameters:
  period_s: 0.85
  duty: 0.6
  stride_m: 0.044
  front_lift_m: 0.0132
  rear_lift_m: 0.0132
  front_height_m: 0.0836
  rear_height_m: 0.0836
  front_offset_m: -0.0039
  rear_offset_m: -0.0039
  rear_phase: 0.5
  skew: 0.0
  lift_bias: 0.0
