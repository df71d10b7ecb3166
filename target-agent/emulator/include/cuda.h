// Many sources include this header and use nothing from it. The driver API is not emulated, so a
// build that uses one of its names is `unsupported`.
#pragma once

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 12000
