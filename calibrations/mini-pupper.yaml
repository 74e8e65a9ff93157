# MangDang's Mini Pupper 2: twelve serial servos behind an ESP32, which `robotrl bridge` drives as if by pulses.
# From github.com/mangdangroboticsclub/mini_pupper_2_bsp: the torso's box, the hips' spacing, the links' lengths,
# the knees' linkage, the servo, and the channels, directions, centres and scale. Its limits are wider than these.
# The legs' masses are rounded from mini_pupper_ros, which also gives the IMU's axes.
# Assumed: the whole mass of 0.45 kg, and the feet's radius.
# x points forward, y left and z up. Lengths are measured with every joint at zero: legs straight down.
format_version: 1
name: mini-pupper
driver: bridge
back_end: mini-pupper  # for `robotrl bridge`, on its Raspberry Pi; mini-pupper-pro for a 2 Pro
baud: 115200
servo:
  model: scs0009  # a figure written here, such as speed_rad_s, overrides the catalogue's
torso:
  length_m: 0.176
  width_m: 0.06
  height_m: 0.045
  mass_kg: 0.322  # weigh it with the battery, without the legs
  centre_of_mass_m: [0, 0, 0]  # where it balances, from the middle of the torso
battery:
  full_v: 8.4
  low_v: 6.8  # walking stops below this
sensors: {imu: true, battery: true, range: false}  # what the twin is fitted with
imu_mounting: {forward: +y, up: -z}
# Each leg is a chain of joints from the torso outwards.
#   origin_m   the joint's shaft, from the previous shaft or from the middle of the torso
#   axis       positive angles turn right-handed about it: [0, 1, 0] swings a hanging leg back
#   mass_kg    the part that this joint moves, up to the next joint, with any servo it carries
#   stand_deg  the pose that gaits are built around; rest_deg is a crouch, safe to go limp from
#   wiring     filled in by `robotrl calibrate`
#   foot_m     the centre of the foot, from the last shaft
#   linkage    a knee's servo sits at the hip, and sets the shank against the torso. These limits are its own
legs:
  - name: left_front
    joints:
      - name: left_front_hip
        origin_m: [0.059, 0.0235, 0]
        axis: [1, 0, 0]
        mass_kg: 0.025
        min_deg: -30
        max_deg: 30
        stand_deg: 0
        rest_deg: 0
        wiring: {channel: 3, direction: -1, zero_us: 1500, us_per_deg: 6.11, calibrated: false}
      - name: left_front_shoulder
        origin_m: [0, 0.026, 0]
        axis: [0, 1, 0]
        mass_kg: 0.004
        min_deg: -20
        max_deg: 120
        stand_deg: 46
        rest_deg: 75
        wiring: {channel: 4, direction: -1, zero_us: 1775, us_per_deg: 6.11, calibrated: false}
      - name: left_front_knee
        origin_m: [0, 0, -0.05]
        axis: [0, 1, 0]
        mass_kg: 0.003
        min_deg: -145
        max_deg: -10
        stand_deg: -64
        rest_deg: -130
        linkage: {plus: left_front_shoulder, min_deg: -125, max_deg: 50}
        wiring: {channel: 5, direction: -1, zero_us: 1225, us_per_deg: 6.11, calibrated: false}
    foot_m: [0, 0, -0.055]
    foot_radius_m: 0.005
  - name: right_front
    joints:
      - name: right_front_hip
        origin_m: [0.059, -0.0235, 0]
        axis: [1, 0, 0]
        mass_kg: 0.025
        min_deg: -30
        max_deg: 30
        stand_deg: 0
        rest_deg: 0
        wiring: {channel: 0, direction: -1, zero_us: 1500, us_per_deg: 6.11, calibrated: false}
      - name: right_front_shoulder
        origin_m: [0, -0.026, 0]
        axis: [0, 1, 0]
        mass_kg: 0.004
        min_deg: -20
        max_deg: 120
        stand_deg: 46
        rest_deg: 75
        wiring: {channel: 1, direction: 1, zero_us: 1225, us_per_deg: 6.11, calibrated: false}
      - name: right_front_knee
        origin_m: [0, 0, -0.05]
        axis: [0, 1, 0]
        mass_kg: 0.003
        min_deg: -145
        max_deg: -10
        stand_deg: -64
        rest_deg: -130
        linkage: {plus: right_front_shoulder, min_deg: -125, max_deg: 50}
        wiring: {channel: 2, direction: 1, zero_us: 1775, us_per_deg: 6.11, calibrated: false}
    foot_m: [0, 0, -0.055]
    foot_radius_m: 0.005
  - name: right_back
    joints:
      - name: right_back_hip
        origin_m: [-0.059, -0.0235, 0]
        axis: [1, 0, 0]
        mass_kg: 0.025
        min_deg: -30
        max_deg: 30
        stand_deg: 0
        rest_deg: 0
        wiring: {channel: 6, direction: 1, zero_us: 1500, us_per_deg: 6.11, calibrated: false}
      - name: right_back_shoulder
        origin_m: [0, -0.026, 0]
        axis: [0, 1, 0]
        mass_kg: 0.004
        min_deg: -20
        max_deg: 120
        stand_deg: 50
        rest_deg: 75
        wiring: {channel: 7, direction: 1, zero_us: 1225, us_per_deg: 6.11, calibrated: false}
      - name: right_back_knee
        origin_m: [0, 0, -0.05]
        axis: [0, 1, 0]
        mass_kg: 0.003
        min_deg: -145
        max_deg: -10
        stand_deg: -64
        rest_deg: -130
        linkage: {plus: right_back_shoulder, min_deg: -125, max_deg: 50}
        wiring: {channel: 8, direction: 1, zero_us: 1775, us_per_deg: 6.11, calibrated: false}
    foot_m: [0, 0, -0.055]
    foot_radius_m: 0.005
  - name: left_back
    joints:
      - name: left_back_hip
        origin_m: [-0.059, 0.0235, 0]
        axis: [1, 0, 0]
        mass_kg: 0.025
        min_deg: -30
        max_deg: 30
        stand_deg: 0
        rest_deg: 0
        wiring: {channel: 9, direction: 1, zero_us: 1500, us_per_deg: 6.11, calibrated: false}
      - name: left_back_shoulder
        origin_m: [0, 0.026, 0]
        axis: [0, 1, 0]
        mass_kg: 0.004
        min_deg: -20
        max_deg: 120
        stand_deg: 50
        rest_deg: 75
        wiring: {channel: 10, direction: -1, zero_us: 1775, us_per_deg: 6.11, calibrated: false}
      - name: left_back_knee
        origin_m: [0, 0, -0.05]
        axis: [0, 1, 0]
        mass_kg: 0.003
        min_deg: -145
        max_deg: -10
        stand_deg: -64
        rest_deg: -130
        linkage: {plus: left_back_shoulder, min_deg: -125, max_deg: 50}
        wiring: {channel: 11, direction: -1, zero_us: 1225, us_per_deg: 6.11, calibrated: false}
    foot_m: [0, 0, -0.055]
    foot_radius_m: 0.005
