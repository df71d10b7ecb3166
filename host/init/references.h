#pragma once

#include <optional>
#include <span>
#include <string>

#include "host/init/draft.h"
#include "host/init/inventory.h"

namespace sil::init {

struct FoundReference {
  const Function* function = nullptr;
  // What follows the file in `reference`: "gold", or "gold(out, in, n)".
  std::string call;
};

// The CPU function among `sources` that computes what `tested` does, if there is good evidence: its
// name says so, it starts no work on the GPU, each of its parameters has a counterpart of the same
// type in the draft, and it gets every output. Of equals, the first source's is taken.
std::optional<FoundReference> reference_for(const Function& tested, const Draft& draft,
                                            std::span<const Inventory* const> sources);

// Whether a name has a word such as cpu, gold or reference.
bool is_named_as_reference(const std::string& name);

}  // namespace sil::init
