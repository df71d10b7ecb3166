#include "host/reference/callee.h"

#include <fmt/core.h>

#include "common/base/bug.h"
#include "host/target/errors.h"

namespace sil::reference {
using namespace std::chrono_literals;

std::vector<Callee::Pending> Callee::start(std::span<const plan::Case> cases,
                                           const std::vector<Tensors>& inputs) {
  std::vector<Pending> pending;
  pending.reserve(cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i) {
    pending.emplace_back(
        [this, planned = &cases[i], given = inputs[i]] { return call(*planned, given); });
  }
  return pending;
}

std::unique_ptr<Callee::Stepper> Callee::begin(const plan::Case& /*planned*/,
                                               const Tensors& /*inputs*/) {
  fail_assertion("only a plant is run step by step");
}

verdict::Model* Callee::retyped(verdict::Retyping retyping) {
  const auto [known, is_new] = retyped_.try_emplace(retyping);
  try {
    if (is_new && retyper_) known->second = retyper_(retyping);
  } catch (const target::TestStopped&) {
    return nullptr;
  }
  return known->second.get();
}

Finding blame(const suite::Test& test, suite::Purpose purpose, Finding finding) {
  if (finding.kind == FindingKind::timeout) {
    finding.hints.emplace_back("If it is only slow, a longer `timeout` gives it more time.");
  }
  const bool is_sentence = verdict_of(finding.kind) == Verdict::fail;
  finding.message =
      fmt::format("{}:{}: the {} {}{}{}", test.suite, test.line_of(key_of(purpose)),
                  purpose == suite::Purpose::prepare ? "`prepare` function" : key_of(purpose),
                  test.helpers.at(purpose).function, is_sentence ? " " : ": ", finding.message);
  if (finding.kind != FindingKind::out_of_memory && finding.kind != FindingKind::build_error) {
    finding.kind = FindingKind::reference_error;
  }
  return finding;
}

std::chrono::milliseconds time_limit_for(const suite::Test& test, const plan::Case& planned) {
  const auto by_size = std::min<std::chrono::milliseconds>(
      10s + std::chrono::milliseconds(planned.total_bytes / 64), 10min);
  const auto limit = test.key_lines.contains("timeout") ? std::max(by_size, test.timeout) : by_size;
  return planned.patience > 0ms ? std::min(limit, planned.patience) : limit;
}

std::chrono::milliseconds probe_limit_for(double seconds) {
  return 2s + std::chrono::milliseconds(static_cast<std::int64_t>(50'000 * seconds));
}

}  // namespace sil::reference
