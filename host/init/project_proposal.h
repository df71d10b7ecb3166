#pragma once

#include "host/init/proposal.h"

namespace sil::init {

// For hand-written code. Each of its tests has been loaded and planned. Throws InputError.
Proposal proposal_for_project(Request request);

}  // namespace sil::init
