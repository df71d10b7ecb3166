// The list of the kinds of code.
#include <algorithm>

#include "host/code/gpu_coder.h"
#include "host/code/helper_build.h"
#include "host/code/kind.h"
#include "host/code/matlab.h"
#include "host/code/mex.h"
#include "host/code/prebuilt.h"
#include "host/code/project_build.h"
#include "host/code/source.h"

namespace sil::code {
namespace {

template <class Concrete>
const Kind* the() {
  static const Concrete kind;
  return &kind;
}

// The first that claims a test is its kind. A test that none claims is plain source.
const std::vector<const Kind*>& special_kinds() {
  static const std::vector<const Kind*> kinds = {the<Matlab>(), the<Mex>(), the<GpuCoder>(),
                                                 the<Prebuilt>()};
  return kinds;
}

template <class Work>
auto reading_code(const Work& work) -> decltype(work()) try {
  return work();
} catch (const std::system_error& error) {
  throw suite::Mistake(error.what());
}

class AllKinds final : public suite::CodeRules {
 public:
  AllKinds() : extensions_(the<Source>()->extensions()) {
    for (const Kind* kind : special_kinds()) {
      for (const std::string& extension : kind->extensions()) {
        if (std::ranges::count(extensions_, extension) == 0) extensions_.push_back(extension);
      }
    }
  }

  [[nodiscard]] const std::vector<std::string>& extensions() const override { return extensions_; }

  [[nodiscard]] std::vector<suite::Node> implied_keys(const suite::Test& test) const override {
    return kind_of(test).implied_keys(test);
  }

  // The most general kind is asked first.
  void read_keys(const suite::Keys& keys, suite::Test& test) const override {
    for (auto kind = special_kinds().rbegin(); kind != special_kinds().rend(); ++kind) {
      if ((*kind)->claims(test)) (*kind)->read_keys(keys, test);
    }
  }

  void check_arguments(const suite::Test& test) const override {
    for (const Kind* kind : special_kinds()) {
      if (kind->claims(test)) kind->check_arguments(test);
    }
  }

  void follow_build(const std::filesystem::path& compile_commands,
                    suite::Test& test) const override {
    reading_code([&] { follow_compile_commands(compile_commands, test); });
  }

  [[nodiscard]] std::optional<cxx::Enumeration> enumeration_in(
      const suite::Test& test, const std::vector<std::string>& defines,
      const std::string& name) const override {
    return reading_code([&] { return code::enumeration_in(test, defines, name); });
  }

  [[nodiscard]] std::vector<cxx::Overload> overloads_of(
      const suite::HostFunction& function) const override {
    return overloads_of_helper(function);
  }

 private:
  std::vector<std::string> extensions_;
};

}  // namespace

bool Kind::claims(const suite::Test& test) const {
  const std::vector<std::string> own = extensions();
  return std::ranges::any_of(test.sources, [&](const std::filesystem::path& source) {
    return suite::has_extension_among(source, own);
  });
}

const Kind& kind_of(const suite::Test& test) {
  for (const Kind* kind : special_kinds()) {
    if (kind->claims(test)) return *kind;
  }
  return *the<Source>();
}

const suite::CodeRules& rules() {
  static const AllKinds all;
  return all;
}

}  // namespace sil::code
