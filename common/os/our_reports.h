#pragma once

#include <cstdint>
#include <filesystem>

// Tells the reports that we write from users' files, by their contents.
namespace sil::os {

enum class ReportKind : std::uint8_t {
  results,
  merged,
  mutants,
  checkup,
  junit,
  page,
  summary,
  trace,
  gitlab,
  coverage
};

bool is_report(const std::filesystem::path& file, ReportKind kind);

// Of any kind, under an extension that is usual for one.
bool is_report(const std::filesystem::path& file);

bool is_report_of_a_shard(const std::filesystem::path& file);

}  // namespace sil::os
