#pragma once

#include "host/code/source.h"

namespace sil::code {

// The output of GPU Coder and MATLAB Coder. It comes with helpers named MW*, and takes a bounded
// array as a pair `x_data[], x_size[2]`, of which `args` may name just the array.
//
// No key marks such code, so this kind claims every test that has such a helper or could have such
// a pair. It changes a build only where the sources show one, so hand-written code loses nothing.
class GpuCoder final : public Source {
 public:
  [[nodiscard]] bool claims(const suite::Test& test) const override;

 private:
  std::optional<Finding> amend(const suite::Test& test, Build& build,
                               SourceFiles& files) const override;
  [[nodiscard]] Convention convention_for(const suite::Test& test, const Build& build,
                                          SourceFiles& files) const override;
};

// A helper of GPU Coder's whose header is missing would meet our stand-in for that header, which
// defines the helper too.
void leave_out_replaced_helpers(Build& build, SourceFiles& files);

}  // namespace sil::code
