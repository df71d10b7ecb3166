#include "tests/support/locations.h"

#include <cstdlib>

namespace sil::testing {
namespace {

std::filesystem::path from_environment(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return std::filesystem::absolute(value != nullptr ? value : otherwise);
}

}  // namespace

std::filesystem::path source_root() { return from_environment("SIL_TEST_SOURCE", SIL_SOURCE_ROOT); }

std::filesystem::path installation() {
  return from_environment("SIL_TEST_INSTALLATION", SIL_BUILD_ROOT);
}

}  // namespace sil::testing
