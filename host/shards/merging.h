#pragma once

#include <string>
#include <vector>

#include "host/result/result.h"

namespace sil::shards {

// What one shard wrote: a run for each board.
struct Part {
  // For messages.
  std::string file;
  std::vector<RunResult> runs;
};

// The runs that they make together. One is incomplete if a shard of it is. Throws InputError unless
// the parts are each shard of one run, once, from like targets.
std::vector<RunResult> merge(std::vector<Part> parts);

}  // namespace sil::shards
