#include "../../core.h"
