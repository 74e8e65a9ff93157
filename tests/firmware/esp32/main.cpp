// A sketch, and the board that it is on. Both macros come from build_for_esp32.
#include <Arduino.h>

#include SKETCH

ModelledBoard modelled_board = {setup, loop, BOARD};
