// Reads commands: a letter and up to three whole numbers, on a line. Portable.
#pragma once

#include <stdint.h>

struct Command {
  static const uint8_t kMostNumbers = 3;

  char letter;  // 0 if the line was garbled
  uint8_t count;
  int16_t numbers[kMostNumbers];
};

class CommandReader {
 public:
  // True if this byte ends a line that is not blank.
  bool feed(char byte, Command& command) {
    if (byte != '\n' && byte != '\r') {
      is_garbled_ = is_garbled_ || !take(byte);
      return false;
    }
    const bool is_blank = !command_.letter && !is_garbled_;
    command = command_;
    if (is_garbled_ || !endNumber()) command.letter = 0;
    *this = CommandReader();
    return !is_blank;
  }

 private:
  static const uint8_t kMostDigits = 4;

  bool take(char byte) {
    if (byte == ' ' || byte == ',') return endNumber();
    if (!command_.letter) {
      command_.letter = byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
      return byte != 0;
    }
    if (!sign_) {
      if (command_.count++ == Command::kMostNumbers) return false;
      sign_ = byte == '-' ? -1 : 1;
      if (byte == '-' || byte == '+') return true;
    }
    if (byte < '0' || byte > '9' || ++digits_ > kMostDigits) return false;
    int16_t& number = command_.numbers[command_.count - 1];
    number = 10 * number + sign_ * (byte - '0');
    return true;
  }

  bool endNumber() {
    const bool is_whole = !sign_ || digits_;
    sign_ = digits_ = 0;
    return is_whole;
  }

  Command command_ = {};
  int8_t sign_ = 0;  // 0 between numbers
  uint8_t digits_ = 0;
  bool is_garbled_ = false;
};
