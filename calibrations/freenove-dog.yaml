# Freenove's Robot Dog Kit for Raspberry Pi: twelve leg servos on a PCA9685. Its head is left limp.
# From github.com/Freenove/Freenove_Robot_Dog_Kit_for_Raspberry_Pi: the hips' spacing, the links' lengths, the
# channels, directions and zeros, the servo, and its travel of 72 degrees either way.
# Assumed: every mass, the torso's box, the feet's radius and the hips' limits.
# x points forward, y left and z up. Lengths are measured with every joint at zero: legs straight down.
format_version: 1
name: freenove-dog
driver: bridge
back_end: freenove  # for `robotrl bridge`, on its Raspberry Pi; freenove-v1 for shields V1.0 to V1.9
baud: 115200
servo:
  model: es08ma  # a figure written here, such as speed_rad_s, overrides the catalogue's
torso:
  length_m: 0.19
  width_m: 0.08
  height_m: 0.04
  mass_kg: 0.36  # weigh it with the battery, without the legs
  centre_of_mass_m: [0, 0, 0]  # where it balances, from the middle of the torso
battery:
  full_v: 8.4
  low_v: 6.8  # walking stops below this
sensors: {imu: true, battery: true, range: false}  # what the twin is fitted with
# Each leg is a chain of joints from the torso outwards.
#   origin_m   the joint's shaft, from the previous shaft or from the middle of the torso
#   axis       positive angles turn right-handed about it: [0, 1, 0] swings a hanging leg back
#   mass_kg    the part that this joint moves, up to the next joint, with any servo it carries
#   stand_deg  the pose that gaits are built around; rest_deg is a crouch, safe to go limp from
#   wiring     filled in by `robotrl calibrate`
#   foot_m     the centre of the foot, from the last shaft
legs:
  - name: left_front
    joints:
      - name: left_front_hip
        origin_m: [0.068, 0.038, 0]
        axis: [1, 0, 0]
        mass_kg: 0.018
        min_deg: -30
        max_deg: 30
        stand_deg: 8
        rest_deg: 8
        wiring: {channel: 4, direction: -1, zero_us: 1500, us_per_deg: 11.12, calibrated: false}
      - name: left_front_shoulder
        origin_m: [0, 0, -0.023]
        axis: [0, 1, 0]
        mass_kg: 0.008
        min_deg: -40
        max_deg: 72
        stand_deg: 36
        rest_deg: 60
        wiring: {channel: 3, direction: 1, zero_us: 1500, us_per_deg: 11.12, calibrated: false}
      - name: left_front_knee
        origin_m: [0, 0, -0.055]
        axis: [0, 1, 0]
        mass_kg: 0.016
        min_deg: -140
        max_deg: -18
        stand_deg: -55
        rest_deg: -125
        wiring: {channel: 2, direction: -1, zero_us: 499, us_per_deg: 11.12, calibrated: false}
    foot_m: [0, 0, -0.05]
    foot_radius_m: 0.005
  - name: right_front
    joints:
      - name: right_front_hip
        origin_m: [0.068, -0.038, 0]
        axis: [1, 0, 0]
        mass_kg: 0.018
        min_deg: -30
        max_deg: 30
        stand_deg: -8
        rest_deg: -8
        wiring: {channel: 11, direction: -1, zero_us: 1500, us_per_deg: 11.12, calibrated: false}
      - name: right_front_shoulder
        origin_m: [0, 0, -0.023]
        axis: [0, 1, 0]
        mass_kg: 0.008
        min_deg: -40
        max_deg: 72
        stand_deg: 36
        rest_deg: 60
        wiring: {channel: 12, direction: -1, zero_us: 1500, us_per_deg: 11.12, calibrated: false}
      - name: right_front_knee
        origin_m: [0, 0, -0.055]
        axis: [0, 1, 0]
        mass_kg: 0.016
        min_deg: -140
        max_deg: -18
        stand_deg: -55
        rest_deg: -125
        wiring: {channel: 13, direction: 1, zero_us: 2501, us_per_deg: 11.12, calibrated: false}
    foot_m: [0, 0, -0.05]
    foot_radius_m: 0.005
  - name: right_back
    joints:
      - name: right_back_hip
        origin_m: [-0.068, -0.038, 0]
        axis: [1, 0, 0]
        mass_kg: 0.018
        min_deg: -30
        max_deg: 30
        stand_deg: -8
        rest_deg: -8
        wiring: {channel: 8, direction: -1, zero_us: 1500, us_per_deg: 11.12, calibrated: false}
      - name: right_back_shoulder
        origin_m: [0, 0, -0.023]
        axis: [0, 1, 0]
        mass_kg: 0.008
        min_deg: -40
        max_deg: 72
        stand_deg: 41
        rest_deg: 60
        wiring: {channel: 9, direction: -1, zero_us: 1500, us_per_deg: 11.12, calibrated: false}
      - name: right_back_knee
        origin_m: [0, 0, -0.055]
        axis: [0, 1, 0]
        mass_kg: 0.016
        min_deg: -140
        max_deg: -18
        stand_deg: -55
        rest_deg: -125
        wiring: {channel: 10, direction: 1, zero_us: 2501, us_per_deg: 11.12, calibrated: false}
    foot_m: [0, 0, -0.05]
    foot_radius_m: 0.005
  - name: left_back
    joints:
      - name: left_back_hip
        origin_m: [-0.068, 0.038, 0]
        axis: [1, 0, 0]
        mass_kg: 0.018
        min_deg: -30
        max_deg: 30
        stand_deg: 8
        rest_deg: 8
        wiring: {channel: 7, direction: -1, zero_us: 1500, us_per_deg: 11.12, calibrated: false}
      - name: left_back_shoulder
        origin_m: [0, 0, -0.023]
        axis: [0, 1, 0]
        mass_kg: 0.008
        min_deg: -40
        max_deg: 72
        stand_deg: 41
        rest_deg: 60
        wiring: {channel: 6, direction: 1, zero_us: 1500, us_per_deg: 11.12, calibrated: false}
      - name: left_back_knee
        origin_m: [0, 0, -0.055]
        axis: [0, 1, 0]
        mass_kg: 0.016
        min_deg: -140
        max_deg: -18
        stand_deg: -55
        rest_deg: -125
        wiring: {channel: 5, direction: -1, zero_us: 499, us_per_deg: 11.12, calibrated: false}
    foot_m: [0, 0, -0.05]
    foot_radius_m: 0.005
