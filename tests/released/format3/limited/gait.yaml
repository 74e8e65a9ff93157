# Speed of 0.019 m/s on the twin, from 0.098 m/s: slower. It breaks power_w<=1.
format_version: 1
robot: quad12
parameters:
  period_s: 1.015341
  duty: 0.745467
  stride_m: 0.011
  front_lift_m: 0.0235
  rear_lift_m: 0.029385
  front_height_m: 0.099979
  rear_height_m: 0.0891
  front_offset_m: 0.003287
  rear_offset_m: -0.0415
  rear_phase: 0.462424
  skew: 0.00182
  lift_bias: 0.487328
# Checksum f83582f4, by which robotrl notices your edits and keeps them.
