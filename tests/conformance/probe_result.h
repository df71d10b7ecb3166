#pragma once

#include <cstdint>
#include <istream>
#include <map>
#include <string>
#include <vector>

namespace sil::conformance {

// One line that a program of probes wrote.
struct ProbeResult {
  std::string kind;
  double ulps = 0;
  double absolute = 0;
  std::vector<std::uint64_t> bits;
};

// By name. Skips comments. Throws std::runtime_error for a malformed line or a repeated name.
std::map<std::string, ProbeResult> read_results(std::istream& text);

// A sentence for each probe that only one side has, or whose results differ by more than the
// tolerance that `cpu` states.
std::vector<std::string> differences(const std::map<std::string, ProbeResult>& gpu,
                                     const std::map<std::string, ProbeResult>& cpu);

}  // namespace sil::conformance
