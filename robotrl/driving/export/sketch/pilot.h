// Decides what the robot does each tick: it obeys commands, and stops when it must. Portable.
#pragma once

#include "commands.h"
#include "servos.h"
#if ROBOT_HAS_SET
#include "drive.h"
#else
#include "reflex.h"
#endif

enum class Report : uint8_t {
  kLimp,
  kMoving,  // between lying and standing
  kStanding,
  kWalking,
  // The rest are troubles. Each is kept until `s` or the button, so that the robot does not start
  // again in someone's hands.
  kUncalibrated,
  kNoServos,
  kNoImu,
  kRestless,
  kFallen,
  kLowBattery,
  kHot,
  kPressed,
};

class Pilot {
 public:
  // `detect` looks for the board's parts again. The button's walk lasts `outing_s` between ramps.
  Pilot(Bridge& bridge, void (*detect)(), float outing_s)
      : servos_(bridge), detect_(detect), outing_s_(outing_s) {}

  void begin() {
    detect_();
    servos_.greet();
  }

  // Starts a short walk, or ends whatever the robot is doing.
  void press() {
    const bool is_idle = stage_ == Stage::kLimp && goal_ == Goal::kLie;
    if (is_idle) trouble_ = Report::kLimp;
    // Or the next command would undo the press.
    if (goal_ == Goal::kDrive || goal_ == Goal::kStand) giveUp(Report::kPressed);
    aim(is_idle ? Goal::kOuting : Goal::kLie);
  }

  // False if it is no command, which then does not break a silence either.
  bool obey(const Command& command) {
    if (command.letter == 'd') return ROBOT_HAS_SET && drive(command);
    if (command.count) return false;
    switch (command.letter) {
      case 's': stop(); break;
      case 'u': aim(Goal::kStand); break;
      case 'l': aim(Goal::kLie); break;
      case 'w': if (stage_ != Stage::kWalking) aim(Goal::kOuting); break;
      case '?': break;
      default: return false;
    }
    return true;
  }

  // Call it every kTickS.
  void tick(const Senses& senses) {
    keepTime();
    if (stage_ > Stage::kChecking) guard(senses);
    switch (stage_) {
      case Stage::kLimp: lie(senses); break;
      case Stage::kChecking: check(senses); break;
      case Stage::kPosing: changePosture(); break;
      case Stage::kStanding: stand(senses); break;
      case Stage::kWalking: walk(senses); break;
    }
    const float heating = stage_ == Stage::kWalking ? walk_.heat() : isPowered() * kStandingHeat;
    heat_ += (heating - heat_) * (kTickS / kThermalS);
    if (isPowered() && !servos_.move(pose_)) drop(Report::kNoServos);
  }

  Report report() const {
    if (hasTrouble()) return trouble_;
    if (stage_ < Stage::kStanding) return isPowered() ? Report::kMoving : Report::kLimp;
    return stage_ == Stage::kWalking ? Report::kWalking : Report::kStanding;
  }

  bool hasTrouble() const { return trouble_ != Report::kLimp; }
  bool isPowered() const { return stage_ > Stage::kChecking; }
  const int16_t* pose() const { return pose_; }

 private:
  enum class Stage : uint8_t { kLimp, kChecking, kPosing, kStanding, kWalking };
  enum class Goal : uint8_t { kLie, kStand, kDrive, kOuting };

  static const uint16_t kUsualHoldMs = 500, kLongestHoldMs = 5000;  // of one `d`
  static const uint16_t kPatienceTicks = 10 / kTickS;              // standing, and told nothing
  static const uint8_t kCheckTicks = 1 / kTickS, kSettleTicks = 0.3f / kTickS + 0.5f;
  static const uint8_t kLowBatteryTicks = 0.5f / kTickS + 0.5f;
  static const uint16_t kSaggingMv = 0.95f * kLowBatteryMv;
  static constexpr float kSlowestPace = 0.5f;

  bool drive(const Command& command) {
    const uint16_t hold_ms = command.count == 3 ? command.numbers[2] : kUsualHoldMs;
    if (command.count < 2 || hold_ms < kTickMs || hold_ms > kLongestHoldMs) return false;
    const Motion told = {command.numbers[0] * 0.001f, command.numbers[1] * (100 * kRadPerCdeg)};
    if (told.isStill()) {
      stop();
    } else {
      told_ = told;
      hold_ticks_ = hold_ms / kTickMs;
      aim(Goal::kDrive);
    }
    return true;
  }

  // It never wakes a robot.
  void stop() {
    if (isPowered() && goal_ != Goal::kLie) return aim(Goal::kStand);
    aim(Goal::kLie);
    if (!isPowered()) trouble_ = Report::kLimp;
  }

  void aim(Goal goal) {
    if (hasTrouble()) return;
    goal_ = goal;
    quiet_ticks_ = 0;
    is_silent_ = false;
    if (ROBOT_HAS_SET && goal == Goal::kOuting) told_ = {kTopForwardMS, 0};
    is_told_new_ = true;
  }

  void keepTime() {
    quiet_ticks_++;
    if (goal_ == Goal::kDrive && quiet_ticks_ > hold_ticks_) {
      aim(Goal::kStand);
      is_silent_ = true;
    }
    if (goal_ == Goal::kStand && quiet_ticks_ > kPatienceTicks) goal_ = Goal::kLie;
  }

  // As robotrl/hal/guard.py. Stepping sags a healthy pack, so only a lasting dip counts.
  void guard(const Senses& senses) {
    low_ticks_ = isBatteryUnder(senses, kSaggingMv) ? low_ticks_ + 1 : 0;
    if (low_ticks_ > kLowBatteryTicks) giveUp(Report::kLowBattery);
    if (had_imu_ && !senses.has_imu) giveUp(Report::kNoImu);
    if (pace() == 0) giveUp(Report::kHot);
    if (isTilted(senses)) drop(Report::kFallen);
  }

  // A robot file with no battery gives a limit of 0.
  static bool isBatteryUnder(const Senses& senses, uint16_t limit_mv) {
    return senses.has_battery && senses.battery_mv < limit_mv;
  }

  static bool isTilted(const Senses& senses) {
    const Attitude& attitude = senses.attitude;
    const float roll_rad = attitude.roll_cdeg * kRadPerCdeg;
    const float pitch_rad = attitude.pitch_cdeg * kRadPerCdeg;
    return senses.has_imu && cos(roll_rad) * cos(pitch_rad) < kLeastUpright;
  }

  // The share of a command that the servos may be given, as in robotrl/driving/control/governors.py.
  // One gait has no slower form, so it walks at full pace until it must rest.
  float pace() const {
    if (heat_ <= kSlowHeat) return 1;
    const float strain = (heat_ - kSlowHeat) / (kRestHeat - kSlowHeat);
    return strain >= 1 ? 0 : 1 - (1 - kSlowestPace) * strain;
  }

  // Stops, lies down and goes limp.
  void giveUp(Report trouble) {
    trouble_ = trouble;
    goal_ = Goal::kLie;
    is_hot_ = is_hot_ || trouble == Report::kHot;
  }

  // Goes limp where it is.
  void drop(Report trouble) {
    giveUp(trouble);
    servos_.relax();
    enter(Stage::kLimp);
  }

  void enter(Stage stage) {
    stage_ = stage;
    wait_ticks_ = stage == Stage::kChecking ? kCheckTicks : kSettleTicks;
  }

  void lie(const Senses& senses) {
    is_hot_ = is_hot_ && heat_ > kRestedHeat;
    had_imu_ = had_imu_ || senses.has_imu;
    if (goal_ != Goal::kLie) {
      begin();
      enter(Stage::kChecking);
    } else if (!GAIT_CALIBRATED) {
      giveUp(Report::kUncalibrated);
    } else if (is_fresh_ && !senses.has_servos) {
      giveUp(Report::kNoServos);
    }
    is_fresh_ = false;
  }

  Report unfitness(const Senses& senses) const {
    if (!GAIT_CALIBRATED) return Report::kUncalibrated;
    if (!senses.has_servos) return Report::kNoServos;
    if (had_imu_ && !senses.has_imu) return Report::kNoImu;
    if (isBatteryUnder(senses, kLowBatteryMv)) return Report::kLowBattery;
    if (is_hot_) return Report::kHot;
    if (senses.has_imu && !senses.knows_gyro_bias) return Report::kRestless;
    return isTilted(senses) ? Report::kFallen : Report::kLimp;
  }

  // It waits a little for a gyro that has only just been switched on.
  void check(const Senses& senses) {
    const Report trouble = unfitness(senses);
    had_imu_ = had_imu_ || senses.has_imu;
    if (goal_ == Goal::kLie) return enter(Stage::kLimp);
    if (trouble == Report::kRestless && --wait_ticks_) return;
    if (trouble != Report::kLimp) return drop(trouble);
    servos_.wake();
    steering_.forget();
    low_ticks_ = risen_ticks_ = 0;
    takePosture();
    enter(Stage::kPosing);
    wait_ticks_ += GAIT_JOINTS;  // they wake one a tick
  }

  // It pauses at either end, so that the servos arrive.
  void changePosture() {
    const uint16_t end = goal_ == Goal::kLie ? 0 : kRiseTicks;
    const bool is_waking = risen_ticks_ == 0 && wait_ticks_;
    if (risen_ticks_ != end && !is_waking) {
      risen_ticks_ += end ? 1 : -1;
      takePosture();
      wait_ticks_ = kSettleTicks;
    } else if (wait_ticks_) {
      wait_ticks_--;
    } else if (end) {
      enter(Stage::kStanding);
    } else {
      servos_.relax();
      enter(Stage::kLimp);
    }
  }

  void takePosture() {
    const float risen = ease(float(risen_ticks_) / kRiseTicks);
    for (uint8_t n = 0; n < GAIT_JOINTS; n++) {
      const Joint joint = fromFlash(kJoints[n]);
      pose_[n] = joint.rest + int16_t(risen * (joint.centre - joint.rest));
    }
  }

  void stand(const Senses& senses) {
    if (goal_ == Goal::kLie) return enter(Stage::kPosing);
    if (goal_ == Goal::kStand) return;
    is_outing_ = goal_ == Goal::kOuting;
    walk_.begin(steering_.begin(), is_outing_ ? outing_s_ : INFINITY);
    enter(Stage::kWalking);
    walk(senses);
  }

  void walk(const Senses& senses) {
    Motion wanted = {0, 0};
    if (goal_ < Goal::kDrive) {
      const bool is_urgent = is_silent_ || hasTrouble() || pace() < 1;
      walk_.stop(is_urgent ? kQuickStopS : is_outing_ ? kRampOutS : kStopS);
    } else if (ROBOT_HAS_SET) {
      if (is_told_new_) told_ = Blend(told_).motion;
      is_told_new_ = false;
      wanted = {pace() * told_.forward_m_s, pace() * told_.turn_rad_s};
    }
    if (walk_.step(pose_)) return steering_.steer(walk_, wanted, senses);
    if (is_outing_ && goal_ == Goal::kOuting) goal_ = Goal::kLie;
    enter(Stage::kStanding);
  }

  Servos servos_;
  void (*const detect_)();
  const float outing_s_;
  Walk walk_;
  Steering steering_;
  int16_t pose_[GAIT_JOINTS] = {};

  Stage stage_ = Stage::kLimp;
  Goal goal_ = Goal::kLie;
  Report trouble_ = Report::kLimp;  // which is none
  Motion told_ = {0, 0};
  bool is_told_new_ = false;  // so not yet cut down to what the set can do
  bool is_fresh_ = true;
  bool is_silent_ = false, is_outing_ = false, is_hot_ = false, had_imu_ = false;
  uint16_t quiet_ticks_ = 0, hold_ticks_ = 0, risen_ticks_ = 0;
  uint8_t wait_ticks_ = 0, low_ticks_ = 0;
  float heat_ = 0;
};
