# Tired servos, a slippery floor, a rough calibration and a fading battery.
format_version: 1
name: worn
friction: 0.45
servo_torque_scale: 0.7
servo_speed_scale: 0.7
joint_offset_sd_deg: 2
servo_sd: 0.06
friction_sd: 0.08
robot_veer_sd_deg_m: 15
walk_veer_sd_deg_m: 15
measuring_sd: 0.1
imu_sd_deg: 0.6
gyro_drift_sd_deg_s: 0.1
range_sd_m: 0.006
range_dropout: 0.08
battery_fade: 0.08
battery_life_walks: 160
