#pragma once

#include "host/reference/callee.h"
#include "host/reference/helper_builds.h"

namespace sil::examine {

// A test's functions on the host, ready to be called. Everything here throws target::TestStopped
// and target::TargetLost.
class Helpers {
 public:
  // Only those that `opens` has.
  Helpers(const suite::Test& test, const reference::HelperOpens& opens, target::AgentClient& agent,
          os::SharedArena& arena);

  // Null if there is none.
  [[nodiscard]] reference::Callee* find(suite::Purpose purpose) const;

  // Null unless a recording stands in for some.
  [[nodiscard]] const reference::AddedCases* recorded_additions() const {
    return recorded_additions_ ? &*recorded_additions_ : nullptr;
  }

  // The drawn inputs, with what `prepare` gave in their place.
  [[nodiscard]] Tensors with_prepared(const plan::Case& planned, Tensors drawn,
                                      const Tensors& prepared) const;
  // `is_undefined` is set to what the answer of `prepare` says, if the test has one.
  Tensors inputs_of(const plan::Case& planned, bool* is_undefined = nullptr) const;

  // Blames the reference, or `expected`, for a bad extent.
  [[nodiscard]] verdict::Arrangement arrange(const plan::Case& planned, const Tensors& want) const;

  // Blames the reference for an output that is smaller than declared, if the code has no way to
  // tell that output's size.
  void require_told_sizes(const plan::Case& planned, const Tensors& want, const Tensors& got) const;

  // Calls the reference again, to be sure that what is wanted owes nothing to chance or to memory
  // that it never wrote.
  void audit(const verdict::Question& question) const;

 private:
  const suite::Test& test_;
  os::SharedArena& arena_;
  std::map<suite::Purpose, std::unique_ptr<reference::Callee>> callees_;
  std::optional<reference::AddedCases> recorded_additions_;
};

}  // namespace sil::examine
