#pragma once

#include "host/code/source.h"

namespace sil::code {

// The output of GPU Coder and MATLAB Coder. It comes with helpers named MW*, and takes a bounded
// array as a pair `x_data[], x_size[2]`, of which `args` may name just the array. An entry of a
// MEX folder may first take MATLAB's call stack and room for its locals, which `args` leaves out.
//
// No key marks such code, so this kind claims every test that has such a helper, could have such
// a pair, or has an `init`. It changes a build only where the sources show one, so hand-written
// code loses nothing.
class GpuCoder final : public Source {
 public:
  [[nodiscard]] bool claims(const suite::Test& test) const override;

 private:
  std::optional<Finding> amend(const suite::Test& test, Build& build,
                               SourceFiles& files) const override;
  [[nodiscard]] Convention convention_for(const suite::Test& test, const Build& build,
                                          SourceFiles& files) const override;
};

// Adds what the generator's own makefile would: OpenMP, and for a MEX folder its interface and our
// stand-in for MATLAB's runtime. It also calls leave_out_replaced_helpers().
void complete_generated(Build& build, SourceFiles& files);

// A helper of GPU Coder's whose header is missing would meet our stand-in for that header, which
// defines the helper too.
void leave_out_replaced_helpers(Build& build, SourceFiles& files);

}  // namespace sil::code
