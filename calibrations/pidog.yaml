# SunFounder's PiDog: eight leg servos on a Robot HAT. Three more hold its head level, and its tail is not driven.
# From github.com/sunfounder/pidog: the hips' spacing, the links' lengths, the channels, directions and zeros, the
# IMU's axes, the balance that its gaits allow for, and limits within what its own actions use.
# Assumed: every mass, the torso's box, the feet's radius, and SunFounder's SF006PRO servo. If yours are the older
# SF006FM, add stall_torque_n_m: 0.14. A thigh and a shank each carry a servo of about 13.5 g. The head's mass was
# not found, so it counts as part of the torso.
# x points forward, y left and z up. Lengths are measured with every joint at zero: legs straight down.
format_version: 1
name: pidog
driver: bridge
back_end: robot-hat  # for `robotrl bridge`, on its Raspberry Pi
baud: 115200
servo:
  model: sf006pro  # a figure written here, such as speed_rad_s, overrides the catalogue's
torso:
  length_m: 0.16
  width_m: 0.08
  height_m: 0.05
  mass_kg: 0.358  # weigh it with the battery and the head, without the legs
  centre_of_mass_m: [0.01, 0, 0]  # where it balances, from the middle of the torso
battery:
  full_v: 8.4
  low_v: 6.8  # walking stops below this
sensors: {imu: true, battery: true, range: false}  # what the twin is fitted with
imu_mounting: {forward: -y, up: -x}
# Each leg is a chain of joints from the torso outwards.
#   origin_m   the joint's shaft, from the previous shaft or from the middle of the torso
#   axis       positive angles turn right-handed about it: [0, 1, 0] swings a hanging leg back
#   mass_kg    the part that this joint moves, up to the next joint, with any servo it carries
#   stand_deg  the pose that gaits are built around; rest_deg is a crouch, in which it is left
#   wiring     filled in by `robotrl calibrate`
#   foot_m     the centre of the foot, from the last shaft
legs:
  - name: left_front
    joints:
      - name: left_front_shoulder
        origin_m: [0.0585, 0.049, 0]
        axis: [0, 1, 0]
        mass_kg: 0.018
        min_deg: -60
        max_deg: 90
        stand_deg: 39
        rest_deg: 85
        wiring: {channel: 2, direction: 1, zero_us: 1500, us_per_deg: 11.11, calibrated: false}
      - name: left_front_knee
        origin_m: [0, 0, -0.042]
        axis: [0, 1, 0]
        mass_kg: 0.018
        min_deg: -135
        max_deg: -20
        stand_deg: -47
        rest_deg: -125
        wiring: {channel: 3, direction: 1, zero_us: 2500, us_per_deg: 11.11, calibrated: false}
    foot_m: [0, 0, -0.071]
    foot_radius_m: 0.005
  - name: right_front
    joints:
      - name: right_front_shoulder
        origin_m: [0.0585, -0.049, 0]
        axis: [0, 1, 0]
        mass_kg: 0.018
        min_deg: -60
        max_deg: 90
        stand_deg: 39
        rest_deg: 85
        wiring: {channel: 7, direction: -1, zero_us: 1500, us_per_deg: 11.11, calibrated: false}
      - name: right_front_knee
        origin_m: [0, 0, -0.042]
        axis: [0, 1, 0]
        mass_kg: 0.018
        min_deg: -135
        max_deg: -20
        stand_deg: -47
        rest_deg: -125
        wiring: {channel: 8, direction: -1, zero_us: 500, us_per_deg: 11.11, calibrated: false}
    foot_m: [0, 0, -0.071]
    foot_radius_m: 0.005
  - name: right_back
    joints:
      - name: right_back_shoulder
        origin_m: [-0.0585, -0.049, 0]
        axis: [0, 1, 0]
        mass_kg: 0.018
        min_deg: -60
        max_deg: 90
        stand_deg: 43
        rest_deg: 85
        wiring: {channel: 10, direction: -1, zero_us: 1500, us_per_deg: 11.11, calibrated: false}
      - name: right_back_knee
        origin_m: [0, 0, -0.042]
        axis: [0, 1, 0]
        mass_kg: 0.018
        min_deg: -135
        max_deg: -20
        stand_deg: -47
        rest_deg: -125
        wiring: {channel: 11, direction: -1, zero_us: 500, us_per_deg: 11.11, calibrated: false}
    foot_m: [0, 0, -0.071]
    foot_radius_m: 0.005
  - name: left_back
    joints:
      - name: left_back_shoulder
        origin_m: [-0.0585, 0.049, 0]
        axis: [0, 1, 0]
        mass_kg: 0.018
        min_deg: -60
        max_deg: 90
        stand_deg: 43
        rest_deg: 85
        wiring: {channel: 0, direction: 1, zero_us: 1500, us_per_deg: 11.11, calibrated: false}
      - name: left_back_knee
        origin_m: [0, 0, -0.042]
        axis: [0, 1, 0]
        mass_kg: 0.018
        min_deg: -135
        max_deg: -20
        stand_deg: -47
        rest_deg: -125
        wiring: {channel: 1, direction: 1, zero_us: 2500, us_per_deg: 11.11, calibrated: false}
    foot_m: [0, 0, -0.071]
    foot_radius_m: 0.005
held:  # at zero, where the head is level and faces ahead
  - name: head_yaw
    wiring: {channel: 4, zero_us: 1500, calibrated: false}
  - name: head_roll
    wiring: {channel: 6, zero_us: 1500, calibrated: false}
  - name: head_pitch
    wiring: {channel: 5, zero_us: 2000, calibrated: false}
