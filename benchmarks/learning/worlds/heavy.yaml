# A robot much heavier than its file, which sags on slow and very soft servos.
format_version: 1
name: heavy
friction: 0.7
mass_scale: 1.35
servo_band_scale: 3
servo_speed_scale: 0.7
joint_offset_sd_deg: 1.5
servo_sd: 0.05
friction_sd: 0.06
robot_veer_sd_deg_m: 10
walk_veer_sd_deg_m: 8
measuring_sd: 0.04
imu_sd_deg: 0.4
gyro_drift_sd_deg_s: 0.05
battery_fade: 0.06
battery_life_walks: 160
