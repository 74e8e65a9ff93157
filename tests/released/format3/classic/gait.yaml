# The run is unfinished, so this gait is unchecked.
format_version: 1
robot: quad12
parameters:
  period_s: 1.01
  duty: 0.72
  stride_m: 0.055
  front_lift_m: 0.0213
  rear_lift_m: 0.0305
  front_height_m: 0.0999
  rear_height_m: 0.0817
  front_offset_m: -0.0131
  rear_offset_m: -0.0393
  rear_phase: 0.5
  skew: 0.0
  lift_bias: 0.2
# Checksum d9e72118, by which robotrl notices your edits and keeps them.
