#pragma once

#include "host/result/result.h"
#include "proto/sil/agent.pb.h"

// What an agent says of its machine, as results record it.
namespace sil::target {

TargetInfo info_of(const v1::Description& description);
Conditions conditions_of(const v1::Conditions& told);

}  // namespace sil::target
