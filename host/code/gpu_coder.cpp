#include "host/code/gpu_coder.h"

#include <algorithm>
#include <regex>

#include "common/os/files.h"
#include "host/code/source_facts.h"

namespace sil::code {
namespace {
namespace fs = std::filesystem;
using suite::Memory;
using suite::Role;
using Parameter = Convention::Parameter;

bool is_named_as_helper(const fs::path& source) { return source.stem().string().starts_with("MW"); }

bool may_have_sizes(const suite::Test& test) {
  return test.kind == suite::Test::Kind::entry &&
         std::ranges::any_of(test.declared, [](const suite::Declared& declared) {
           return is_array(declared.role) && declared.memory == Memory::host;
         });
}

// How many sizes `next` has, if it holds those of `array`.
std::size_t sizes_for(const std::string& array, const std::string& next) {
  static const std::regex kData(R"((\w+)_data\s*\[\d*\]$)");
  static const std::regex kSize(R"((\w+)_size\s*\[([1-9])\]$)");
  constexpr std::size_t kLongest = 256;
  std::smatch data;
  std::smatch size;
  const bool is_pair = array.size() + next.size() < kLongest &&
                       std::regex_search(array, data, kData) &&
                       std::regex_search(next, size, kSize) && data[1] == size[1];
  return is_pair ? std::stoul(size[2]) : 0;
}

void add_sizes(const std::vector<std::string>& written, Convention& convention) {
  std::vector<Parameter> all = convention.parameters;
  for (std::size_t i = 0; i + 1 < written.size() && i < all.size(); ++i) {
    const std::size_t sizes = sizes_for(written[i], written[i + 1]);
    const bool is_named = i + 1 < all.size() && all[i + 1].name.ends_with("_size");
    if (sizes == 0 || is_named || !is_array(all[i].role) || all[i].memory != Memory::host) continue;
    Parameter size = one_number(all[i].name + "_size", Role::size, Scalar::i32, "int");
    size.rank = sizes;
    all.insert(all.begin() + static_cast<std::ptrdiff_t>(++i), size);
  }
  if (Convention{all}.count() == written.size()) convention.parameters = std::move(all);
}

}  // namespace

void leave_out_replaced_helpers(Build& build, SourceFiles& files) {
  if (build.sources.size() < 2) return;
  const fs::path stand_ins = os::installation_root() / "share/silpil/include/matlab";
  const SourceFacts facts(build, files);
  Paths kept;
  for (const fs::path& source : build.sources) {
    const std::string stem = source.stem();
    const auto is_its_own = [&](const fs::path& header) { return header.stem() == stem; };
    if (!is_named_as_helper(source) || !fs::exists(stand_ins / (stem + ".hpp")) ||
        std::ranges::any_of(facts.headers_of(source), is_its_own))
      kept.push_back(source);
  }
  if (!kept.empty()) build.sources = std::move(kept);
}

bool GpuCoder::claims(const suite::Test& test) const {
  return may_have_sizes(test) || std::ranges::any_of(test.sources, is_named_as_helper);
}

std::optional<Finding> GpuCoder::amend(const suite::Test& /*test*/, Build& build,
                                       SourceFiles& files) const {
  leave_out_replaced_helpers(build, files);
  return std::nullopt;
}

Convention GpuCoder::convention_for(const suite::Test& test, const Build& build,
                                    SourceFiles& files) const {
  Convention convention = as_declared(test);
  if (!may_have_sizes(test)) return convention;
  const auto prototype = SourceFacts(build, files).prototype_of(build.exports[0]);
  if (prototype && prototype->parameters.size() > convention.count())
    add_sizes(prototype->parameters, convention);
  return convention;
}

}  // namespace sil::code
