// The name that older releases include.
#pragma once

#include "MWLaunchParametersUtilities.hpp"
