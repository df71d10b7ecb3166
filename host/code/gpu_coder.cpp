#include "host/code/gpu_coder.h"

#include <algorithm>
#include <regex>
#include <set>

#include "common/base/file_kinds.h"
#include "common/os/files.h"
#include "common/os/system.h"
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

// silpil/wrapped.h makes these, and describes each as a number.
void add_supplied(const std::vector<std::string>& written, Convention& convention) {
  const auto is_supplied = [](const std::string& parameter) {
    const cxx::Tokens tokens = cxx::tokenize(parameter);
    const std::string_view type = tokens[tokens.search({"*"}) - 1].text;
    return type == "emlrtStack" || type.ends_with("StackData");
  };
  const auto count = std::ranges::find_if_not(written, is_supplied) - written.begin();
  convention.parameters.insert(convention.parameters.begin(), count,
                               one_number("supplied", Role::value, Scalar::u64, "size_t"));
}

// Code that only has OpenMP's pragmas runs on one thread, as it does with nvcc.
bool calls_openmp(const SourceFacts& facts) {
  return facts.includes("omp.h") && std::ranges::any_of(facts.texts(), [](std::string_view text) {
           return std::ranges::any_of(cxx::tokenize(text).code, [](const cxx::Token& token) {
             return token.text.starts_with("omp_");
           });
         });
}

// The entries of a MEX folder need interface/_coder_NAME_mex, and its mexFunction needs
// interface/_coder_NAME_api too.
void add_interface(const fs::path& home, Build& build, SourceFiles& files) {
  const fs::path interface = home / "interface";
  if (!fs::is_directory(interface)) return;
  build.include_folders.insert(build.include_folders.end(), {home, interface});
  for (const fs::path& file : os::entries_of(interface)) {
    const std::string stem = file.stem();
    const bool is_needed = stem.ends_with("_mex") ||
                           (stem.ends_with("_api") && build.exports[0].name == "mexFunction");
    const bool is_source = is_cuda(file) || file.extension() == ".cpp" || file.extension() == ".c";
    if (!is_needed || !is_source || !stem.starts_with("_coder_") || build.files.contains(file))
      continue;
    build.sources.push_back(file);
    build.files[file] = files.digest_of(file);
  }
}

void complete_mex_folder(Build& build, SourceFiles& files) {
  // The second has the agent add its stand-in for the generators' runtime.
  build.defines.insert(build.defines.end(), {"MATLAB_MEX_FILE=1", "SILPIL_EMLRT=1"});
  std::set<fs::path> homes;
  for (const fs::path& source : build.sources) homes.insert(source.parent_path());
  for (const fs::path& home : homes) add_interface(home, build, files);
  // These only describe the MEX file to MATLAB.
  const auto is_description = [](const fs::path& source) {
    const std::string stem = source.stem();
    return stem.ends_with("_mexapi_version") ||
           (stem.starts_with("_coder_") && stem.ends_with("_info"));
  };
  if (!std::ranges::all_of(build.sources, is_description))
    std::erase_if(build.sources, is_description);
}

}  // namespace

void complete_generated(Build& build, SourceFiles& files) {
  leave_out_replaced_helpers(build, files);
  if (build.product != Build::Product::entries) return;
  if (SourceFacts(build, files).includes("emlrt.h")) complete_mex_folder(build, files);
  if (calls_openmp(SourceFacts(build, files))) build.flags.emplace_back("-Xcompiler=-fopenmp");
}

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
  return may_have_sizes(test) || !test.init.empty() ||
         std::ranges::any_of(test.sources, is_named_as_helper);
}

std::optional<Finding> GpuCoder::amend(const suite::Test& /*test*/, Build& build,
                                       SourceFiles& files) const {
  complete_generated(build, files);
  return std::nullopt;
}

Convention GpuCoder::convention_for(const suite::Test& test, const Build& build,
                                    SourceFiles& files) const {
  Convention convention = as_declared(test);
  if (test.kind != suite::Test::Kind::entry) return convention;
  const auto prototype = SourceFacts(build, files).prototype_of(build.exports[0]);
  if (!prototype || prototype->parameters.size() <= convention.count()) return convention;
  add_supplied(prototype->parameters, convention);
  add_sizes(prototype->parameters, convention);
  return convention;
}

}  // namespace sil::code
