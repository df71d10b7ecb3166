// Everything that this header declares comes with the runtime's.
#pragma once

#include "cuda_runtime.h"
