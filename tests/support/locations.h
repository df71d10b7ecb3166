#pragma once

#include <filesystem>

namespace sil::testing {

// The checkout. SIL_TEST_SOURCE overrides it, for tests that were carried to another machine.
std::filesystem::path source_root();

// The tree with bin/, libexec/ and share/. SIL_TEST_INSTALLATION overrides it.
std::filesystem::path installation();

}  // namespace sil::testing
