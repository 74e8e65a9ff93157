# Drift of 12.9 deg on the twin, from 21.8 deg: straighter.
format_version: 1
robot: quad12
parameters:
  period_s: 0.5
  duty: 0.6
  stride_m: 0.044
  front_lift_m: 0.0132
  rear_lift_m: 0.0132
  front_height_m: 0.0836
  rear_height_m: 0.0836
  front_offset_m: -0.0039
  rear_offset_m: -0.0039
  rear_phase: 0.5
  skew: 0.08
  lift_bias: 0.0
reflex:
  bias_m: -1.1e-05
  heading_m_per_rad: -0.010715
  rate_m_per_rad: -0.002565
  sum_m_per_rad: -0.001389
  roll_m_per_rad: 1.1e-05
  stopping_m: -0.00019
