#pragma once

#include <optional>

#include "host/target/subject.h"
#include "host/verdict/output_judge.h"

// More runs of a case that has failed, to tell why.
namespace sil::explain {

// Or an error that may stand for one.
bool is_illegal_address(const target::Fault& fault);

bool is_misaligned(const target::Fault& fault);

// Error 719. Some Jetsons report an illegal address so, but it may be any fault of a kernel.
bool is_unspecified_failure(const target::Fault& fault);

// One of the job's runs, with mapped memory around every array.
target::Run without_guard_pages(const target::Job& job, std::size_t run);

// A GPU does not say which address was illegal. This guards one array at a time, and names the one
// that the run strays from, if that is the cause.
std::optional<Finding> locate_illegal_address(target::Subject& subject,
                                              const verdict::Question& question,
                                              const target::Job& job, std::size_t run);

// Runs 0 and `other` of `job` disagree in an output. This changes their conditions one at a time,
// to tell uninitialised memory from a race from chance.
Finding explain_disagreement(target::Subject& subject, const verdict::Question& question,
                             const verdict::OutputJudge& judge, std::size_t output,
                             const target::Job& job, std::size_t other);

}  // namespace sil::explain
