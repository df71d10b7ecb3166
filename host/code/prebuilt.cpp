#include "host/code/prebuilt.h"

#include "common/base/file_kinds.h"
#include "host/suite/words.h"

namespace sil::code {

void Prebuilt::read_keys(const suite::Keys& keys, suite::Test& test) const {
  const suite::Node& list = keys.require("source");
  const bool is_kernel = test.kind == suite::Test::Kind::kernel;
  for (const std::filesystem::path& source : test.sources) {
    const std::string name = suite::in_quotes(source.filename().string());
    if (is_library(source) && is_kernel)
      list.fail(name + R"( is a library, so the test needs an "entry")");
    if (!is_device_image(source)) continue;
    if (!is_kernel) list.fail(name + R"( holds only device code, so the test needs a "kernel")");
    if (test.sources.size() > 1) list.fail(name + " must be the only source");
  }
}

}  // namespace sil::code
