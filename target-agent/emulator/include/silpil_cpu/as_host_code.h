// What nvcc gives the host code of a .cu file unasked, for a reference that lies in one.
#pragma once

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../cuda_runtime.h"
#include "math.h"
