# The run is unfinished, so this gait is unchecked.
# Resuming the run rewrites this file, so edit a copy.
format_version: 1
robot: quad12
parameters:
  period_s: 0.607024
  duty: 0.482489
  stride_m: 0.064763
  front_lift_m: 0.010954
  rear_lift_m: 0.006574
  front_height_m: 0.079204
  rear_height_m: 0.085443
  front_offset_m: -0.001615
  rear_offset_m: -0.016086
  rear_phase: 0.58855
  skew: -0.01585
  lift_bias: -0.138913
