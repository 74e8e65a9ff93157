# Speed of 0.126 m/s on the twin, from 0.100 m/s: not proven.
format_version: 1
robot: quad12
parameters:
  period_s: 0.8727
  duty: 0.666057
  stride_m: 0.069406
  front_lift_m: 0.020538
  rear_lift_m: 0.028147
  front_height_m: 0.097518
  rear_height_m: 0.081393
  front_offset_m: -0.010231
  rear_offset_m: -0.037801
  rear_phase: 0.496987
  skew: 0.014191
  lift_bias: 0.019266
# Checksum 5dda9a47, by which robotrl notices your edits and keeps them.
