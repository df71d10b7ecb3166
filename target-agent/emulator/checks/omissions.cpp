#include "target-agent/emulator/checks/omissions.h"

#include <set>
#include <utility>

namespace sil::emulator {
namespace {

// Never destroyed: the user's static destructors may free memory.
std::set<std::string>& omissions() {
  static auto& admitted = *new std::set<std::string>;
  return admitted;
}

}  // namespace

void admit_omission(std::string sentence) { omissions().insert(std::move(sentence)); }

void report_omissions(v1::RunResult& result) {
  for (const std::string& sentence : std::exchange(omissions(), {})) result.add_unchecked(sentence);
}

}  // namespace sil::emulator
