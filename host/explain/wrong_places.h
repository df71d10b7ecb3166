#pragma once

#include "host/target/job.h"
#include "host/verdict/output_judge.h"

// Findings that say where an output is wrong, and what that suggests.
namespace sil::explain {

struct UnwrittenOutput {
  Finding finding;
  // It was written, but from memory that was not.
  bool is_copy = false;
};

// For an `out` array, from the first two runs of `job`, which have completed. Only its own extent
// must be written. Throws verdict::BadExtent.
std::optional<UnwrittenOutput> find_unwritten_in(const verdict::Question& question,
                                                 const target::Job& job, std::size_t output);

// `mismatch` is the judge's, for `got`. It gets hints from the pattern of what is wrong.
Finding with_patterns(Finding mismatch, const plan::Case& planned,
                      const verdict::OutputJudge& judge, const Tensor& got);

}  // namespace sil::explain
