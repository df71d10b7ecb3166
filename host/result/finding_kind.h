#pragma once

#include <optional>
#include <string_view>

// Verdicts, the kinds of finding that lead to them, and their names.
namespace sil {

// From best to worst.
enum class Verdict { skip, pass, error, fail };

enum class FindingKind {
  mismatch,
  unwritten,
  out_of_bounds,
  input_modified,
  uninitialized,
  race,
  sync,
  nondeterministic,
  cuda_error,
  crash,
  timeout,
  build_error,
  reference_error,
  inconclusive,
  out_of_memory,
  target_lost,
  unsupported,
  tool_error,
  deadline,
  slower,
  leak,
};

// As reports spell them: "pass", "out-of-bounds".
std::string_view name_of(Verdict verdict);
std::string_view name_of(FindingKind kind);
Verdict verdict_of(FindingKind kind);
std::optional<Verdict> verdict_named(std::string_view name);
std::optional<FindingKind> finding_kind_named(std::string_view name);

}  // namespace sil
