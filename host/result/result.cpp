#include "host/result/result.h"

namespace sil {

const CaseResult* TestResult::find_case(std::string_view id) const {
  const auto found = std::find_if(cases.begin(), cases.end(),
                                  [&](const CaseResult& each) { return each.id == id; });
  return found == cases.end() ? nullptr : &*found;
}

void TestResult::add(Finding finding) {
  verdict = std::max(verdict, verdict_of(finding.kind));
  findings.push_back(std::move(finding));
}

void TestResult::add(const KernelUse& kernel) {
  constexpr std::size_t kMost = 64;
  if (kernels.size() < kMost && std::find(kernels.begin(), kernels.end(), kernel) == kernels.end())
    kernels.push_back(kernel);
}

}  // namespace sil
