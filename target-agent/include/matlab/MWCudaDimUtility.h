// The name that older releases include.
#pragma once

#include "MWCudaDimUtility.hpp"
