#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>

#include "common/os/file_in_pieces.h"
#include "host/result/checkup.h"
#include "host/result/result.h"

namespace sil::report {

constexpr int kJsonFormat = 1;

// The numbers among the conditions, by their names in JSON.
constexpr auto kMeasurements =
    std::to_array<std::pair<const char*, std::optional<double> Conditions::*>>({
        {"gpu_mhz", &Conditions::gpu_mhz},
        {"gpu_min_mhz", &Conditions::gpu_min_mhz},
        {"gpu_max_mhz", &Conditions::gpu_max_mhz},
        {"memory_mhz", &Conditions::memory_mhz},
        {"cpu_mhz", &Conditions::cpu_mhz},
        {"gpu_celsius", &Conditions::gpu_celsius},
        {"watts", &Conditions::watts},
        {"watts_limit", &Conditions::watts_limit},
    });

// The document that docs/results.md describes, for one run on each of at least one target. Always
// valid UTF-8.
void write_json(std::span<const RunResult> runs, const os::Sink& sink);
std::string to_json(std::span<const RunResult> runs);
inline std::string to_json(const RunResult& run) { return to_json({&run, 1}); }

struct ListedTest {
  std::string suite;
  unsigned line = 0;
  std::string name;
  std::size_t cases = 0;
  std::function<CaseResult(std::size_t)> case_at;
};

// Only what names the tests and their cases.
void write_listing(std::span<const ListedTest> tests, const os::Sink& sink);

// The one that docs/doctor.md describes.
std::string to_json(const Checkup& checkup);

}  // namespace sil::report
