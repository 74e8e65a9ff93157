# How quad12 gets up after a fall, as `robotrl getup` learnt it. Give it to --getup.
# A rule says which pose to take next, on the first try and on the second, by what the robot is
# lying on, its band of tilt and the pose that it holds. Joints are in the robot file's order.
format_version: 1
robot: quad12
build: 5c7430b2566b
poses_deg:
  rest:
  - 0.0
  - 65.0
  - -130.0
  - 0.0
  - 65.0
  - -130.0
  - 0.0
  - 65.0
  - -130.0
  - 0.0
  - 65.0
  - -130.0
  left rest, right -++:
  - 0.0
  - 65.0
  - -130.0
  - 22.5
  - 107.8
  - -16.0
  - 22.5
  - 107.8
  - -16.0
  - 0.0
  - 65.0
  - -130.0
  left rest, right 0-+:
  - 0.0
  - 65.0
  - -130.0
  - 0.0
  - -15.8
  - -16.0
  - 0.0
  - -15.8
  - -16.0
  - 0.0
  - 65.0
  - -130.0
  left -+-, right +-+:
  - -28.5
  - 107.8
  - -144.2
  - -28.5
  - -15.8
  - -16.0
  - -28.5
  - -15.8
  - -16.0
  - -28.5
  - 107.8
  - -144.2
  left -++, right rest:
  - -22.5
  - 107.8
  - -16.0
  - 0.0
  - 65.0
  - -130.0
  - 0.0
  - 65.0
  - -130.0
  - -22.5
  - 107.8
  - -16.0
  left 0--, right 0++:
  - 0.0
  - -15.8
  - -144.2
  - 0.0
  - 107.8
  - -16.0
  - 0.0
  - 107.8
  - -16.0
  - 0.0
  - -15.8
  - -144.2
  left 0-+, right rest:
  - 0.0
  - -15.8
  - -16.0
  - 0.0
  - 65.0
  - -130.0
  - 0.0
  - 65.0
  - -130.0
  - 0.0
  - -15.8
  - -16.0
  left 0++, right rest:
  - 0.0
  - 107.8
  - -16.0
  - 0.0
  - 65.0
  - -130.0
  - 0.0
  - 65.0
  - -130.0
  - 0.0
  - 107.8
  - -16.0
  left 0++, right 0--:
  - 0.0
  - 107.8
  - -16.0
  - 0.0
  - -15.8
  - -144.2
  - 0.0
  - -15.8
  - -144.2
  - 0.0
  - 107.8
  - -16.0
  limp on its belly:
  - 10.6
  - 91.0
  - -144.2
  - -4.1
  - 99.6
  - -144.2
  - -1.3
  - -8.2
  - -117.1
  - 2.7
  - -2.0
  - -117.1
  limp on its left side:
  - -28.5
  - 84.3
  - -77.7
  - 25.5
  - 37.2
  - -82.2
  - 28.5
  - 36.9
  - -81.9
  - -28.5
  - 46.5
  - -107.4
  limp on its right side:
  - -27.8
  - 37.4
  - -82.5
  - 28.5
  - 84.4
  - -77.8
  - 28.5
  - 45.9
  - -100.3
  - -28.5
  - 37.4
  - -82.3
rules:
- lying_on: belly
  tilt_deg: 0
  pose: limp on its belly
  next:
  - rest
- lying_on: left side
  tilt_deg: 50
  pose: limp on its left side
  next:
  - left rest, right 0-+
  - left 0++, right 0--
- lying_on: right side
  tilt_deg: 50
  pose: limp on its right side
  next:
  - left 0-+, right rest
  - left 0--, right 0++
- lying_on: left side
  tilt_deg: 80
  pose: left rest, right 0-+
  next:
  - left -++, right rest
  - left 0++, right rest
- lying_on: belly
  tilt_deg: 0
  pose: left 0++, right 0--
  next:
  - rest
- lying_on: right side
  tilt_deg: 80
  pose: left 0-+, right rest
  next:
  - left rest, right -++
- lying_on: belly
  tilt_deg: 0
  pose: left 0--, right 0++
  next:
  - rest
- lying_on: right side
  tilt_deg: 50
  pose: left 0--, right 0++
  next:
  - left -+-, right +-+
  - left 0++, right rest
- lying_on: belly
  tilt_deg: 0
  pose: left -++, right rest
  next:
  - rest
- lying_on: belly
  tilt_deg: 0
  pose: left 0++, right rest
  next:
  - rest
- lying_on: belly
  tilt_deg: 0
  pose: left rest, right -++
  next:
  - rest
- lying_on: belly
  tilt_deg: 0
  pose: left -+-, right +-+
  next:
  - rest
