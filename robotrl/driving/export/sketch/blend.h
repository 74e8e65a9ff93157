// The blend of anchors that gives a motion, as in robotrl/gait/gait_set.py. Portable.
#pragma once

#include "robot.h"

class Blend {
 public:
  Blend() = default;

  // Along each column to the speed, then across the columns to the turn.
  explicit Blend(Motion wanted) {
    Between rows[kColumns];
    float turns_rad_s[kColumns];
    for (uint8_t column = 0; column < kColumns; column++) {
      const Between row = rows[column] =
          between(kColumnStarts[column], kColumnStarts[column + 1], wanted.forward_m_s,
                  [](uint8_t n) { return fromFlash(kAnchors[n].motion.forward_m_s); });
      float& turn_rad_s = turns_rad_s[column] = fromFlash(kAnchors[row.low].motion.turn_rad_s);
      if (row.share == 0) continue;
      turn_rad_s += row.share * (fromFlash(kAnchors[row.low + 1].motion.turn_rad_s) - turn_rad_s);
    }
    const Between across =
        between(0, kColumns, wanted.turn_rad_s, [&](uint8_t n) { return turns_rad_s[n]; });
    addColumn(rows[across.low], 1 - across.share);
    if (across.share > 0) addColumn(rows[across.low + 1], across.share);
  }

  // Every joint's angle, at a phase from 0 up to 1.
  void poseAt(float phase, int16_t* pose) const {
    const Place in_tracks = placeOf(phase, kFrames), in_table = placeOf(phase, GAIT_FRAMES);
    for (uint8_t joint = 0; joint < GAIT_JOINTS; joint++) {
      int32_t sum = kWhole / 2;
      for (uint8_t n = 0; n < count_; n++) {
        const Part& part = parts_[n];
        const int16_t angle = !ROBOT_HAS_SET && part.first_track == kInGaitH
                                  ? tableAngle(joint, in_table)
                                  : trackAngle(part.first_track + joint, in_tracks);
        sum += int32_t(angle) * part.weight;
      }
      pose[joint] = sum >> kWholeBits;
    }
  }

  Motion motion = {0, 0};  // what was wanted, or the nearest that the set can do
  float cadence_hz = 0, heat = 0;

 private:
  // Angles are worked out in integers, since an AVR's floats would take half of each tick.
  static const uint8_t kWholeBits = 14;
  static const int16_t kWhole = 1 << kWholeBits;

  struct Between {
    uint8_t low;
    float share;  // of the knot after `low`
  };
  struct Part {
    uint16_t first_track;
    int16_t weight;  // of kWhole
  };
  struct Place {
    uint16_t frame;
    uint8_t part;  // in 256ths of a frame
  };

  // Past either end of the rising knots, that end serves.
  template <typename Knots>
  static Between between(uint8_t first, uint8_t end, float value, Knots knot) {
    if (value <= knot(first)) return {first, 0};
    for (uint8_t n = first; n + 1 < end; n++) {
      const float low = knot(n), high = knot(n + 1);
      if (value < high) return {n, (value - low) / (high - low)};
    }
    return {uint8_t(end - 1), 0};
  }

  void addColumn(Between row, float share) {
    add(row.low, share * (1 - row.share));
    if (row.share > 0) add(row.low + 1, share * row.share);
  }

  void add(uint8_t number, float weight) {
    const Anchor anchor = fromFlash(kAnchors[number]);
    parts_[count_++] = {anchor.first_track, int16_t(weight * kWhole + 0.5f)};
    motion.forward_m_s += weight * anchor.motion.forward_m_s;
    motion.turn_rad_s += weight * anchor.motion.turn_rad_s;
    cadence_hz += weight * anchor.cadence_hz;
    heat += weight * anchor.heat;
  }

  static Place placeOf(float phase, uint16_t frames) {
    const uint32_t parts = phase * frames * 256;
    return {uint16_t(uint16_t(parts >> 8) % frames), uint8_t(parts)};
  }

  static int16_t tableAngle(uint8_t joint, Place place) {
    const uint16_t next = place.frame + 1 == GAIT_FRAMES ? 0 : place.frame + 1;
    const int32_t from = fromFlash(gait_angles[place.frame][joint]);
    return from + ((fromFlash(gait_angles[next][joint]) - from) * place.part >> 8);
  }

  static int16_t trackAngle(uint16_t number, Place place) {
    const Track track = fromFlash(kTracks[number]);
    uint16_t frame = place.frame + track.shift;
    if (frame >= kFrames) frame -= kFrames;
    const int8_t from = fromFlash(kShapes[track.shape][frame]);
    const int8_t to = fromFlash(kShapes[track.shape][frame + 1 == kFrames ? 0 : frame + 1]);
    const int16_t level = from * (256 - place.part) + to * place.part;
    return track.middle + (int32_t(level) * track.gain * 2 >> 16);
  }

  Part parts_[4] = {};
  uint8_t count_ = 0;
};
