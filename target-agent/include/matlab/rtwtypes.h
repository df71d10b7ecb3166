// Stands in for the header that generated code mostly brings along.
#pragma once

#include "tmwtypes.h"
