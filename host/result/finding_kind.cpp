#include "host/result/finding_kind.h"

namespace sil {
namespace {

// The values count from 0, and the one after the last has no name.
template <class Enum>
std::optional<Enum> named(std::string_view name) {
  for (int value = 0; !name_of(static_cast<Enum>(value)).empty(); ++value) {
    if (name_of(static_cast<Enum>(value)) == name) return static_cast<Enum>(value);
  }
  return std::nullopt;
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::skip: return "skip";
    case Verdict::pass: return "pass";
    case Verdict::error: return "error";
    case Verdict::fail: return "fail";
  }
  return {};
}

std::string_view name_of(FindingKind kind) {
  switch (kind) {
    case FindingKind::mismatch: return "mismatch";
    case FindingKind::unwritten: return "unwritten";
    case FindingKind::out_of_bounds: return "out-of-bounds";
    case FindingKind::input_modified: return "input-modified";
    case FindingKind::uninitialized: return "uninitialized";
    case FindingKind::race: return "race";
    case FindingKind::sync: return "sync";
    case FindingKind::nondeterministic: return "nondeterministic";
    case FindingKind::cuda_error: return "cuda-error";
    case FindingKind::crash: return "crash";
    case FindingKind::timeout: return "timeout";
    case FindingKind::build_error: return "build-error";
    case FindingKind::reference_error: return "reference-error";
    case FindingKind::inconclusive: return "inconclusive";
    case FindingKind::out_of_memory: return "out-of-memory";
    case FindingKind::target_lost: return "target-lost";
    case FindingKind::unsupported: return "unsupported";
    case FindingKind::tool_error: return "tool-error";
    case FindingKind::deadline: return "deadline";
    case FindingKind::slower: return "slower";
    case FindingKind::leak: return "leak";
  }
  return {};
}

std::optional<Verdict> verdict_named(std::string_view name) { return named<Verdict>(name); }

std::optional<FindingKind> finding_kind_named(std::string_view name) {
  return named<FindingKind>(name);
}

Verdict verdict_of(FindingKind kind) {
  switch (kind) {
    case FindingKind::build_error:
    case FindingKind::reference_error:
    case FindingKind::inconclusive:
    case FindingKind::out_of_memory:
    case FindingKind::tool_error:
    case FindingKind::target_lost: return Verdict::error;
    case FindingKind::unsupported: return Verdict::skip;
    default: return Verdict::fail;
  }
}

}  // namespace sil
